//! Lengths of play, written as a stopwatch shows them.

use twinwell_core::Simulation;
use twinwell_sim::{Game, TICKS_PER_FRAME};

const TICKS_PER_SECOND: u32 = TICKS_PER_FRAME * Game::FRAMES_PER_SECOND;

/// Ticks as `1:02.345`.
pub fn clock_time(ticks: u32) -> String {
    format_ms(ticks_to_ms(ticks))
}

pub(crate) fn ticks_to_ms(ticks: u32) -> u64 {
    u64::from(ticks) * 1000 / u64::from(TICKS_PER_SECOND)
}

/// Milliseconds as `1:02.345`.
pub fn format_ms(ms: u64) -> String {
    let seconds = ms / 1000;
    format!("{}:{:02}.{:03}", seconds / 60, seconds % 60, ms % 1000)
}
