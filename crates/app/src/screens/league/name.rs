//! Choosing the name that a league knows the player by, which nobody else there may have.

use twinwell_league_api::http::Player;
use twinwell_league_client::{Account, Pending};
use twinwell_render::theme;
use twinwell_settings::Name;

use super::remote::sentence;
use crate::{
    services::Services,
    ui::{EMPTY_NAME, Menu, Rows, View},
};

const WHO_SEES_IT: &str = "It stands on the ladder and in your ranked replays.";

/// A card that other screens show in their own place.
#[derive(Default)]
pub(super) struct NameCard {
    menu: Menu,
    typed: String,
    problem: Option<String>,
    asking: Option<Pending<Player>>,
}

pub(super) enum Answer {
    /// The league has accepted it, and it is in the settings.
    Named(String),
    Back,
}

impl NameCard {
    pub(super) const TITLE: &str = "Choose a name";

    /// For when the name in the settings will not do.
    pub(super) fn because(problem: &twinwell_league_client::Error) -> Self {
        Self {
            problem: Some(sentence(problem)),
            ..Self::default()
        }
    }

    pub(super) fn problem(&self) -> Option<String> {
        self.problem.clone()
    }

    pub(super) fn draw(&mut self, view: &mut View, account: &Account) -> Option<Answer> {
        if let Some(name) = self.take_accepted_name(view.services) {
            return Some(Answer::Named(name));
        }
        let (text, menu) = view.dialog("RANKED", "What should we call you?", 100.0, 3);
        view.paragraph(text, WHO_SEES_IT, theme::MUTED);
        let below = text.with_min_y(text.top() + 34.0);
        if self.asking.is_some() {
            view.paragraph(below, "Asking the league…", theme::TIDE);
        } else if let Some(problem) = &self.problem {
            view.paragraph(below, problem, theme::DANGER);
        }

        let mut rows = Rows::new(&mut self.menu, view, menu);
        let is_entered = rows.field(
            "Your name",
            &mut self.typed,
            "Type it here",
            Name::MAX_CHARACTERS,
        );
        if rows.button("Continue") || is_entered {
            let name = self.typed.trim();
            if Name::is_blank(name) {
                self.problem = Some(format!("{EMPTY_NAME}."));
            } else if name == Name::DEFAULT {
                self.problem = Some("Everyone starts with that name, so choose another.".into());
            } else {
                self.asking = Some(account.rename(name));
            }
        }
        rows.back_button("Back").then_some(Answer::Back)
    }

    fn take_accepted_name(&mut self, services: &mut Services) -> Option<String> {
        let result = self.asking.as_mut()?.take()?;
        self.asking = None;
        match result {
            Ok(player) => {
                services.settings.name.0 = self.typed.trim().into();
                services.save_settings();
                Some(player.name)
            }
            Err(error) => {
                self.problem = Some(sentence(&error));
                self.menu = Menu::default();
                None
            }
        }
    }
}
