//! The card that says why a league's match cannot be played or watched.

use std::fmt::Display;

use twinwell_render::theme;

use super::remote::sentence;
use crate::ui::{Menu, Rows, View};

pub(super) struct ProblemCard {
    heading: &'static str,
    cause: String,
    menu: Menu,
}

pub(super) enum Reaction {
    TryAgain,
    Back,
}

impl ProblemCard {
    pub(super) fn new(heading: &'static str, cause: impl Display) -> Self {
        tracing::warn!("{cause}");
        Self {
            heading,
            cause: sentence(&cause),
            menu: Menu::default(),
        }
    }

    pub(super) fn description(&self) -> String {
        self.cause.trim_end_matches('.').into()
    }

    pub(super) fn draw(&mut self, view: &mut View) -> Option<Reaction> {
        let (text, menu) = view.dialog("RANKED", self.heading, 100.0, 2);
        view.paragraph(text, &self.cause, theme::DANGER);
        let mut rows = Rows::new(&mut self.menu, view, menu);
        let is_trying = rows.button("Try again");
        if rows.back_button("Back") {
            return Some(Reaction::Back);
        }
        is_trying.then_some(Reaction::TryAgain)
    }
}
