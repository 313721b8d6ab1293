//! What a replay shows when it is played through: its rounds, rates, finesse and result.
//!
//! Internal to Twinwell; it may change in any release.

mod clock;
mod ended;
mod finesse;
mod holes;
mod rates;
mod round;
mod summary;
mod summary_text;
mod timeline;

pub use clock::clock_time;
pub use ended::Ended;
pub use finesse::finesse_faults;
pub use holes::{has_right_hole, next_hole};
pub use rates::Rates;
pub use round::Round;
pub use summary::Summary;
pub use timeline::{Analysis, Mark, MarkKind};

type Replay = twinwell_replay::Replay<twinwell_sim::Game>;
