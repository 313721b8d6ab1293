//! The card that tells a spectator why the match on screen has stopped.

use egui::vec2;
use twinwell_analysis::Summary;
use twinwell_netplay::Stage;
use twinwell_play::Online;
use twinwell_render::{Text, theme};
use twinwell_replay::Ending;
use twinwell_text::printable;

use crate::ui::{Menu, Rows, View};

/// Why there is nothing more to see for now.
pub(super) struct Trouble {
    pub(super) headline: &'static str,
    detail: &'static str,
    /// The card covers the wells' banners.
    winner: Option<String>,
}

impl Trouble {
    pub(super) fn of(online: &Online) -> Option<Self> {
        let (replay, game) = online.confirmed()?;
        let has_ended = replay.ending().is_some();
        let has_no_players = online.room.members().is_empty();
        let has_no_relay = online.room.stage() == Stage::Reconnecting;

        let (headline, detail) = if online.room.is_cut_off() && has_no_relay {
            (
                "The relay has stopped",
                "Trying again. You will miss nothing if it comes back.",
            )
        } else if online.room.is_cut_off() {
            (
                "No player can be heard",
                "Trying again. You will miss nothing if they come back.",
            )
        } else if has_ended && has_no_players && has_no_relay {
            (
                "The relay has stopped",
                "Trying again, in case another match is played here.",
            )
        } else if has_ended && has_no_players {
            (
                "The players have left",
                "You will see the next match that is played here.",
            )
        } else if replay.ending() == Some(Ending::Interrupted) {
            ("The match was interrupted", "Nobody wins.")
        } else if replay.ending() == Some(Ending::Desync) {
            ("The two games diverged", "Nobody wins.")
        } else {
            return None;
        };
        let winner = Summary::winner(replay, game);
        Some(Self {
            headline,
            detail,
            winner: winner.map(|seat| printable(&replay.header().names[seat])),
        })
    }

    /// Returns whether the spectator chose to leave.
    pub(super) fn draw(&self, view: &mut View, menu: &mut Menu) -> bool {
        let card = view.card(600.0, if self.winner.is_some() { 256.0 } else { 220.0 });
        let top = card.center_top();
        if let Some(winner) = &self.winner {
            let style = Text::bold(22.0, theme::EMBER)
                .centered()
                .within(card.width(), 1);
            view.canvas.text(
                top + vec2(0.0, 102.0),
                &format!("{winner} won the match"),
                &style,
            );
        }
        let style = Text::bold(32.0, theme::TEXT).centered();
        view.canvas
            .text(top + vec2(0.0, 18.0), self.headline, &style);
        let style = Text::regular(19.0, theme::MUTED).centered();
        view.canvas.text(top + vec2(0.0, 64.0), self.detail, &style);
        Rows::new(menu, view, card.with_min_y(card.bottom() - 50.0)).button("Leave")
    }
}
