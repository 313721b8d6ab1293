//! A fast display draws several times in one frame. To show a press at once, it draws a copy of the
//! game in which the frame has been played with the presses so far.

use twinwell_core::Simulation;
use twinwell_sim::{Game, Input, Setup};

/// `pending` has each seat's presses so far in the coming frame.
pub(crate) fn preview(setup: &Setup, game: &Game, pending: &[Input]) -> Game {
    if pending.iter().all(|input| input.edges().is_empty()) {
        return *game;
    }
    let mut ahead = *game;
    ahead.step(setup, pending, &mut |_| {});
    // The frame may yet turn out otherwise, so it is not allowed to announce an ending.
    if ahead.is_over() || ahead.round() != game.round() {
        return *game;
    }
    ahead
}
