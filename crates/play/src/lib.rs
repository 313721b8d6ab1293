//! The match loop that the window and headless play share, and what can be made of its replays.
//!
//! Internal to Twinwell; it may change in any release.

mod analysis;
mod finesse;
pub mod folders;
pub mod fumen;
mod keyboard;
mod local;
mod online;
mod saving;
pub mod script;
mod seat;
mod summary;
mod takeover;

pub use analysis::{Analysis, Mark, MarkKind, Rates, Round};
pub use finesse::finesse_faults;
pub use keyboard::{Key, Keyboard};
pub use local::LocalMatch;
pub use online::{Entrant, Online};
pub use saving::{Destination, Saver};
pub use seat::{Holes, Seat};
pub use summary::{Summary, clock_time, local_date};
pub use takeover::Opponent;
use twinwell_sim::Game;

pub type Replay = twinwell_replay::Replay<Game>;
pub type Header = twinwell_replay::Header<Game>;

/// What links start with until a web address is set. The game itself accepts it.
pub const DEFAULT_LINK_BASE: &str = "twinwell://replay/";

/// A number from the operating system, which nobody can foresee.
pub fn random() -> u32 {
    getrandom::u32().expect("the operating system provides randomness")
}

/// Seconds since 1970.
pub fn now_date() -> Option<u64> {
    u64::try_from(jiff::Timestamp::now().as_second()).ok()
}
