//! The match loop, which the window and headless play share. It asks each seat for its input,
//! steps the game, and saves the replay, on this machine or online.
//!
//! Internal to Twinwell; it may change in any release.

mod local;
mod online;
mod seat;
mod takeover;

pub use local::LocalMatch;
pub use online::{Entrant, Online};
pub use seat::{Holes, Seat};
pub use takeover::Opponent;
use twinwell_sim::Game;

pub type Replay = twinwell_replay::Replay<Game>;
pub type Header = twinwell_replay::Header<Game>;

/// A number from the operating system, which nobody can foresee.
pub fn random() -> u32 {
    getrandom::u32().expect("the operating system provides randomness")
}
