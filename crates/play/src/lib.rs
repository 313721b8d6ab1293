//! The match loop that the window and headless play share, and what can be made of its replays.
//!
//! Internal to Twinwell; it may change in any release.

mod analysis;
mod dates;
mod finesse;
pub mod fumen;
mod keyboard;
mod local;
mod online;
mod saving;
pub mod script;
mod seat;
pub mod storage;
mod summary;
mod takeover;

pub use analysis::{Analysis, Mark, MarkKind, Rates, Round};
pub use dates::{local_date, now_date};
pub use finesse::finesse_faults;
pub use keyboard::{Key, Keyboard};
pub use local::LocalMatch;
pub use online::{Entrant, Online};
pub use saving::{Destination, Saver, file_stem};
pub use seat::{Holes, Seat};
pub use summary::{Summary, clock_time};
pub use takeover::Opponent;
use twinwell_sim::Game;

pub type Replay = twinwell_replay::Replay<Game>;
pub type Header = twinwell_replay::Header<Game>;

/// A number from the operating system, which nobody can foresee.
pub fn random() -> u32 {
    getrandom::u32().expect("the operating system provides randomness")
}
