//! The card over a paused game.

use egui::vec2;
use twinwell_render::{Text, theme};

use crate::ui::{Menu, Rows, View};

pub(super) struct PauseMenu {
    heading: &'static str,
    menu: Menu,
}

pub(super) enum PauseChoice {
    Play,
    Restart,
    Settings,
    Leave,
}

impl PauseMenu {
    pub(super) fn new(heading: &'static str) -> Self {
        Self {
            heading,
            menu: Menu::default(),
        }
    }

    /// The remark goes under the heading.
    pub(super) fn draw(&mut self, view: &mut View, remark: Option<&str>) -> Option<PauseChoice> {
        let remark_height = if remark.is_some() { 30.0 } else { 0.0 };
        let card = view.card(420.0, 334.0 + remark_height);
        let style = Text::bold(36.0, theme::TEXT).centered();
        view.canvas
            .text(card.center_top() + vec2(0.0, 20.0), self.heading, &style);
        if let Some(remark) = remark {
            let style = Text::regular(18.0, theme::EMBER).centered();
            view.canvas
                .text(card.center_top() + vec2(0.0, 62.0), remark, &style);
        }

        let area = card.with_min_y(card.top() + 70.0 + remark_height);
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut choice = None;
        if rows.back_button("Play") {
            choice = Some(PauseChoice::Play);
        }
        if rows.button("Restart") {
            choice = Some(PauseChoice::Restart);
        }
        if rows.button("Settings") {
            choice = Some(PauseChoice::Settings);
        }
        if rows.button("Leave") {
            choice = Some(PauseChoice::Leave);
        }
        choice
    }
}
