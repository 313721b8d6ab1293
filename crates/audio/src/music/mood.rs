//! How intense the music should be, from the state of the game.

use twinwell_core::Simulation;
use twinwell_sim::{Game, Mode, Player, Setup};

/// The music climbs no further than this.
const TOP_LEVEL: u8 = 15;
/// Races and duels are short, so they skip the sparsest arrangements.
const BRISK_LEVEL: u32 = 4;
const DUEL_LEVEL_SECONDS: u32 = 15;
/// Time alone stops short of the top, to leave room for danger.
const DUEL_TIME_LEVELS: u32 = 7;
const SAFE_ROWS: u32 = 10;

/// What the music should express.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mood {
    pub(crate) section: Section,
    pub(crate) is_duel: bool,
}

/// Which part of the soundtrack plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Menu,
    Countdown,
    /// A game, at a level from 1 to `TOP_LEVEL`.
    Play(u8),
}

impl Mood {
    /// The calm of the menus.
    pub fn menu() -> Self {
        Self {
            section: Section::Menu,
            is_duel: false,
        }
    }

    /// The mood of a game, for the user in this seat. With no seat, either well's danger counts.
    pub fn of(setup: &Setup, game: &Game, listener: Option<usize>) -> Self {
        let section = if game.countdown_frames() > 0 {
            Section::Countdown
        } else {
            Section::Play(level(setup, game, listener).min(TOP_LEVEL.into()) as u8)
        };
        Self {
            section,
            is_duel: setup.mode == Mode::Duel,
        }
    }
}

fn level(setup: &Setup, game: &Game, listener: Option<usize>) -> u32 {
    let seconds = game.round_frames() / Game::FRAMES_PER_SECOND;
    let lines = game.player(0).stats().lines;
    let race = |done: u32, goal: u16| BRISK_LEVEL + done.saturating_mul(8) / u32::from(goal.max(1));
    match setup.mode {
        Mode::Duel => {
            let danger = match listener.and_then(|seat| game.players().get(seat)) {
                Some(player) => danger(player),
                None => game.players().iter().map(danger).max().unwrap_or(0),
            };
            BRISK_LEVEL + (seconds / DUEL_LEVEL_SECONDS).min(DUEL_TIME_LEVELS) + danger
        }
        Mode::Sprint => race(lines, setup.rules.sprint_lines),
        Mode::Ultra => race(seconds, setup.rules.ultra_seconds),
        // Practice has no levels and no end, so its music fills out and then stays easy.
        Mode::Practice => (2 + lines / 10).min(6),
        mode => game.player(0).level(mode),
    }
}

/// A level for every two rows by which the stack and its waiting garbage pass half the well.
fn danger(player: &Player) -> u32 {
    let waiting: u32 = player
        .garbage()
        .iter()
        .map(|garbage| u32::from(garbage.lines))
        .sum();
    ((player.board().height() as u32 + waiting).saturating_sub(SAFE_ROWS) / 2).min(5)
}
