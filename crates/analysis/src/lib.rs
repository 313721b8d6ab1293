//! What a replay shows when it is played through: its rounds, rates, finesse and result.
//!
//! Internal to Twinwell; it may change in any release.

mod finesse;
mod summary;
mod timeline;

pub use finesse::finesse_faults;
pub use summary::{Summary, clock_time};
pub use timeline::{Analysis, Mark, MarkKind, Rates, Round};

type Replay = twinwell_replay::Replay<twinwell_sim::Game>;
