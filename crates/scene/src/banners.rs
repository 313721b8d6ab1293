//! The verdict that is written across a well when a round or a game has ended.

use egui::Color32;
use twinwell_analysis::Summary;
use twinwell_core::Simulation;
use twinwell_render::{Banner, theme};
use twinwell_sim::{Game, Outcome};

use crate::Replay;

const FORFEIT: Banner = banner("FORFEIT", theme::MUTED);
const TOPPED_OUT: Banner = banner("TOPPED OUT", theme::DANGER);
const FINISH: Banner = banner("FINISH", theme::GOOD);
const ROUND_LOST: Banner = banner("ROUND LOST", theme::MUTED);
const DRAW: Banner = banner("DRAW", theme::TEXT);

const fn banner(text: &'static str, color: Color32) -> Banner {
    Banner { text, color }
}

/// For the replay's `last` state. A game that was cut short with no winner has no verdict.
pub(crate) fn for_game(
    replay: &Replay,
    last: &Game,
    seat: usize,
    accent: Color32,
) -> Option<Banner> {
    match Summary::winner(replay, last) {
        Some(winner) if winner == seat => Some(banner("WINNER", accent)),
        Some(_) if last.outcome().is_none() => Some(FORFEIT),
        Some(_) => Some(TOPPED_OUT),
        None => match last.outcome()? {
            Outcome::ToppedOut => Some(TOPPED_OUT),
            _ => Some(FINISH),
        },
    }
}

/// Shown from a confirmed knockout until the last second of the next round's countdown.
pub(crate) fn for_round(
    game: &Game,
    confirmed: &Game,
    seat: usize,
    accent: Color32,
) -> Option<Banner> {
    match recent_outcome(game, confirmed)? {
        Outcome::Won(winner) if usize::from(winner) == seat => Some(banner("ROUND WON", accent)),
        Outcome::Won(_) => Some(ROUND_LOST),
        _ => Some(DRAW),
    }
}

fn recent_outcome(game: &Game, confirmed: &Game) -> Option<Outcome> {
    if confirmed.round() == game.round()
        && let Some(outcome) = confirmed.knockout()
    {
        return Some(outcome);
    }
    if u32::from(game.countdown_frames()) > Game::FRAMES_PER_SECOND {
        return game.last_round();
    }
    None
}
