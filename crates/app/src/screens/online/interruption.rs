//! What a player sees while their match stands still: who is gone, how long it waits, and the
//! countdown once they are back.

use std::time::Duration;

use egui::vec2;
use twinwell_core::Simulation;
use twinwell_netplay::Session;
use twinwell_render::{Stage, Text, theme};
use twinwell_sim::Game;
use twinwell_text::printable;

use crate::ui::{Menu, Rows, View};

pub(crate) enum Interruption {
    Waiting {
        headline: String,
        consequence: &'static str,
        time_left: Duration,
        can_stop: bool,
    },
    Countdown,
}

impl Interruption {
    pub(super) fn of(session: &Session<Game>) -> Option<Self> {
        if session.resumes_in().is_some() {
            return Some(Self::Countdown);
        }
        let time_left = session.paused()?;
        let opponent = printable(&session.replay().header().names[1 - session.seat()]);
        let (headline, consequence) = if session.is_opponent_away() {
            (
                format!("{opponent} has left the page"),
                "You win by forfeit unless they are back in time.",
            )
        } else {
            (
                format!("Waiting for {opponent}"),
                "The link is cut. Unless it is back in time, nobody wins.",
            )
        };
        Some(Self::Waiting {
            headline,
            consequence,
            time_left,
            can_stop: session.can_stop_waiting() && !session.is_opponent_away(),
        })
    }

    /// Whether it has a menu, which then takes the keys.
    pub(super) fn has_menu(&self) -> bool {
        matches!(self, Self::Waiting { can_stop: true, .. })
    }

    /// For a screen reader, which would never finish a sentence that changed every second.
    pub(crate) fn description(&self) -> String {
        match self {
            Self::Waiting {
                headline,
                consequence,
                ..
            } => format!("{headline}. {}", consequence.trim_end_matches('.')),
            Self::Countdown => "The match is about to go on".into(),
        }
    }

    /// Returns whether the player chose to stop waiting.
    pub(crate) fn draw(&self, view: &mut View, menu: &mut Menu) -> bool {
        match self {
            Self::Countdown => false,
            Self::Waiting {
                headline,
                consequence,
                time_left,
                can_stop,
            } => {
                let card = view.card(600.0, if *can_stop { 330.0 } else { 262.0 });
                let top = card.center_top();
                let style = Text::bold(32.0, theme::TEXT)
                    .centered()
                    .within(card.width(), 1);
                view.canvas.text(top + vec2(0.0, 18.0), headline, &style);
                let style = Text::bold(72.0, theme::EMBER).centered();
                let seconds = whole_seconds(*time_left).to_string();
                view.canvas.figures(top + vec2(0.0, 88.0), &seconds, &style);
                let style = Text::caption(13.0, theme::MUTED).centered();
                view.canvas
                    .text(top + vec2(0.0, 136.0), "SECONDS LEFT", &style);
                let style = Text::regular(19.0, theme::MUTED).centered();
                view.canvas
                    .text(top + vec2(0.0, 180.0), consequence, &style);

                let area = card.with_min_y(card.bottom() - 50.0);
                *can_stop
                    && Rows::new(menu, view, area)
                        .button_with_note("Stop waiting", "Ends it with no winner")
            }
        }
    }
}

pub(super) fn whole_seconds(time_left: Duration) -> u64 {
    time_left.as_secs_f64().ceil() as u64
}

/// The countdown is a round's, in each well, so that the player can study their stack meanwhile.
pub(super) fn add_countdown(stage: &mut Stage, time_left: Duration) {
    let frames = (time_left * Game::FRAMES_PER_SECOND).as_secs() as u16;
    for well in &mut stage.wells {
        well.countdown_frames = frames.max(1);
    }
}
