//! The menu over an online match, which asks whether to give it up.

use egui::vec2;
use twinwell_input::Key;
use twinwell_play::Seat;
use twinwell_render::{Text, theme};

use crate::ui::{Menu, Rows, View};

pub(crate) enum Answer {
    KeepPlaying,
    Forfeit,
}

/// The menu takes the keys, so the game would never hear them go up.
pub(crate) fn release_keys(seat: &mut Seat) {
    if let Some(keyboard) = seat.keyboard() {
        for key in Key::ALL {
            keyboard.assume(key, false);
        }
    }
}

pub(crate) fn draw_forfeit_question(menu: &mut Menu, view: &mut View) -> Option<Answer> {
    let card = view.card(460.0, 234.0);
    let style = Text::bold(28.0, theme::TEXT).centered();
    view.canvas.text(
        card.center_top() + vec2(0.0, 18.0),
        "The match is still running",
        &style,
    );

    let mut rows = Rows::new(menu, view, card.with_min_y(card.top() + 70.0));
    let mut answer = None;
    if rows.back_button("Keep playing") {
        answer = Some(Answer::KeepPlaying);
    }
    if rows.button("Forfeit") {
        answer = Some(Answer::Forfeit);
    }
    answer
}
