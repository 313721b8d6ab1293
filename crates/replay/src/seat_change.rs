//! A player's joining or leaving, and its place in a frame.

use serde::{Deserialize, Serialize};
use twinwell_core::Simulation;

/// A player joins or leaves in mid-match. See [`Simulation::seating`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeatChange {
    /// How many frames were played before it.
    pub frame: u32,
    /// The seat that is taken or left.
    pub seat: usize,
    /// The name of the player who joins, or `None` if the seat's player leaves. It is other people's
    /// text: escape it wherever it is shown.
    pub joiner: Option<String>,
}

impl SeatChange {
    #[doc(hidden)]
    pub fn new(frame: u32, seat: usize, joiner: Option<String>) -> Self {
        Self {
            frame,
            seat,
            joiner,
        }
    }

    /// Tells the game, unless it is over. A frame's changes are applied in order, before its step.
    /// If one ends the game, the frame has no step.
    pub fn apply<G: Simulation>(
        &self,
        state: &mut G,
        setup: &G::Setup,
        events: &mut dyn FnMut(G::Event),
    ) {
        if state.is_over() {
            return;
        }
        match self.joiner {
            Some(_) => state.on_join(setup, self.seat, events),
            None => state.on_leave(setup, self.seat, events),
        }
    }
}

/// Plays one whole frame. A game that is over is left alone, since `step` might panic then.
#[inline]
pub fn play_frame<G: Simulation>(
    state: &mut G,
    setup: &G::Setup,
    seat_changes: &[SeatChange],
    inputs: &[G::Input],
    events: &mut dyn FnMut(G::Event),
) {
    for change in seat_changes {
        change.apply(state, setup, events);
    }
    if !state.is_over() {
        state.step(setup, inputs, events);
    }
}

/// Those of a list in frame order that are within these frames.
#[inline]
pub fn seat_changes_within(changes: &[SeatChange], frames: std::ops::Range<u32>) -> &[SeatChange] {
    let index = |frame| changes.partition_point(|change| change.frame < frame);
    &changes[index(frames.start)..index(frames.end)]
}
