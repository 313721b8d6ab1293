//! How a game went, in the words that head its results.

use egui::Color32;
use twinwell_analysis::{Ended, Summary};
use twinwell_render::theme;
use twinwell_sim::Mode;
use twinwell_text::{capitalized, printable};

/// A longer name would push the word "wins" off the card.
const LONGEST_NAME_IN_HEADLINE: usize = 10;

pub(super) struct Headline {
    pub(super) text: String,
    pub(super) color: Color32,
}

impl Headline {
    /// `own_seat` is `None` unless exactly one person played at this machine.
    pub(super) fn of(summary: &Summary, own_seat: Option<usize>) -> Self {
        let left_seat = own_seat.unwrap_or(0);
        if let Some(winner) = summary.winner {
            if own_seat == Some(winner) {
                return Self::new("You win", theme::EMBER);
            }
            let name_of = |seat: usize| summary.players[seat].name.trim().to_lowercase();
            let name = printable(&summary.players[winner].name);
            let is_too_long = name.chars().count() > LONGEST_NAME_IN_HEADLINE;
            if own_seat.is_some_and(|own_seat| is_too_long || name_of(own_seat) == name_of(winner))
            {
                return Self::new("You lose", theme::TIDE);
            }
            return Self::new(format!("{name} wins"), theme::SIDES[winner ^ left_seat]);
        }
        if let Some(time) = summary.time() {
            return Self::new(time, theme::EMBER);
        }
        if summary.ended == Ended::FrameLimit {
            return Self::of_recorded_round(summary, left_seat);
        }
        match summary.mode {
            Mode::Duel => Self::new("No winner", theme::TEXT),
            Mode::Sprint => Self::new("Topped out", theme::DANGER),
            _ => Self::new(format!("{} points", summary.players[0].score), theme::EMBER),
        }
    }

    /// A takeover against recorded attacks lasts only as long as that round's recording.
    fn of_recorded_round(summary: &Summary, own_seat: usize) -> Self {
        let last_round = summary.rounds.iter().rfind(|round| round.frames > 0);
        match last_round.and_then(|round| round.winner) {
            Some(winner) if winner == own_seat => Self::new("You win the round", theme::EMBER),
            Some(_) => Self::new("You lose the round", theme::TIDE),
            None => Self::new("You held out", theme::EMBER),
        }
    }

    fn new(text: impl Into<String>, color: Color32) -> Self {
        Self {
            text: text.into(),
            color,
        }
    }
}

/// The line under the headline.
pub(super) fn detail(summary: &Summary, is_best: bool) -> String {
    let mode = capitalized(summary.mode.name());
    let remark = match summary.ended {
        _ if is_best => "New personal best",
        Ended::Forfeit => "By forfeit",
        Ended::Interrupted => "The connection was lost",
        Ended::Desync => "The two games diverged",
        Ended::FrameLimit => "The recorded round is over",
        _ => &mode,
    };
    let chosen = if summary.seed_chosen { " (chosen)" } else { "" };
    format!("{remark}  ·  Seed {}{chosen}", summary.seed)
}

/// Whether the game deserves the winning sound.
pub(super) fn went_well(summary: &Summary, own_seat: Option<usize>) -> bool {
    match (summary.winner, own_seat) {
        (Some(winner), Some(own_seat)) => winner == own_seat,
        (Some(_), None) => true,
        (None, _) => summary.ended == Ended::Finished,
    }
}
