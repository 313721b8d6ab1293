//! The figures by which players compare their speed and strength.

use serde::Serialize;
use twinwell_core::Simulation;
use twinwell_sim::{Game, Stats};

/// One player's pace over a stretch of play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rates {
    /// Pieces per second.
    pub pps: f64,
    /// Attack per minute.
    pub apm: f64,
    /// The versus score: 100 × (attack + garbage rows cleared) / seconds.
    pub vs: f64,
    /// Key presses per piece.
    pub kpp: f64,
}

impl Rates {
    /// From a player's totals at each end of a stretch that lasted `frames`.
    pub fn between(before: Stats, after: Stats, frames: u32) -> Self {
        let seconds = f64::from(frames) / f64::from(Game::FRAMES_PER_SECOND);
        let pieces = gain(before.pieces, after.pieces);
        let presses = gain(before.presses, after.presses);
        let attack = gain(before.attack, after.attack);
        let garbage_cleared = gain(before.garbage_cleared, after.garbage_cleared);
        Self {
            pps: ratio(pieces, seconds),
            apm: 60.0 * ratio(attack, seconds),
            vs: 100.0 * ratio(attack + garbage_cleared, seconds),
            kpp: ratio(presses, pieces),
        }
    }
}

fn gain(before: u32, after: u32) -> f64 {
    after.saturating_sub(before).into()
}

fn ratio(amount: f64, per: f64) -> f64 {
    if per > 0.0 { amount / per } else { 0.0 }
}
