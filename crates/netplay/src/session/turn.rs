//! What a session hands to the game that it runs.

use std::{ops::Range, time::Duration};

use twinwell_core::Simulation;
#[cfg(feature = "signing")]
use twinwell_replay::signing::Secret;

/// What a player needs to choose a frame's input.
#[non_exhaustive]
pub struct Turn<'a, G: Simulation> {
    /// The match's setup.
    pub setup: &'a G::Setup,
    /// The state before the frame, as predicted.
    pub state: &'a G,
    /// The seat whose input is wanted. Each local player is asked in turn.
    pub seat: usize,
    /// Which local player that is: 0, or 1 and up for the [companions](crate::Profile::companions).
    pub player: usize,
    /// The time that the frame covers, on the clock given to [`Room::update`](crate::Room::update).
    pub span: Range<Duration>,
    /// The match's seed.
    pub seed: u32,
    /// In a signed match, this player's secret. [Draw](Secret::draw) from it whatever chance goes
    /// into their inputs, so that opponents cannot foresee it, and anyone can check it afterwards.
    #[cfg(feature = "signing")]
    pub secret: Option<&'a Secret>,
}

/// Each frame's events are reported once when it is first played, and once when it is confirmed.
/// Show each kind of event from one of the two, and a rollback never shows it twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// It came at once, but from predicted inputs.
    Predicted,
    /// It really happened.
    Confirmed,
}
