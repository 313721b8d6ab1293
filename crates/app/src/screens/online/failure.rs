//! The card that says why a room cannot be used.

use egui::vec2;
use twinwell_netplay::Error;
use twinwell_render::{Text, theme};
use twinwell_text::capitalized;

use crate::{
    route::Navigation,
    ui::{Menu, Rows, View},
};

pub(super) struct Failure {
    pub(super) error: Error,
    menu: Menu,
}

impl Failure {
    pub(super) fn new(error: Error) -> Self {
        Self {
            error,
            menu: Menu::default(),
        }
    }

    pub(super) fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let card = view.card(640.0, 330.0);
        let style = Text::bold(32.0, theme::DANGER);
        view.canvas
            .text(card.left_top() + vec2(0.0, 16.0), "Cannot go on", &style);
        let message = format!("{}.", capitalized(&self.error.to_string()));
        view.paragraph(card.with_min_y(card.top() + 56.0), &message, theme::TEXT);

        let mut rows = Rows::new(&mut self.menu, view, card.with_min_y(card.bottom() - 50.0));
        rows.back_button("Back").then_some(Navigation::Back)
    }
}
