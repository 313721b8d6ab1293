//! The match loop, which the window and headless play share. It asks each seat for its input,
//! steps the game, and saves the replay.
//!
//! [`LocalMatch`] runs it on one machine, [`Online`] in a netplay room, and [`Ranked`] in a league.
//! None reads a clock: the caller passes the time to each update.
//!
//! Internal to Twinwell; it may change in any release.

mod clock;
mod entrant;
mod holes;
mod local;
mod online;
mod preview;
mod ranked;
mod recording;
mod seat;
mod session;
mod starting_hold;
mod takeover;
mod ticket_file;
mod ticket_keeper;

pub use entrant::Entrant;
pub use holes::Holes;
pub use local::{LocalMatch, Pause};
pub use online::{DesyncFile, Online};
pub use ranked::{FinalFile, Ranked, RankedSpectator};
pub use seat::Seat;
pub use starting_hold::started_with_hold;
pub use takeover::Opponent;
pub use ticket_file::{PlayedBy, TicketFile, Venue};
use twinwell_sim::Game;

pub type Replay = twinwell_replay::Replay<Game>;
pub type Header = twinwell_replay::Header<Game>;

/// A number from the operating system, which nobody can foresee.
pub fn random() -> u32 {
    getrandom::u32().expect("the operating system provides randomness")
}
