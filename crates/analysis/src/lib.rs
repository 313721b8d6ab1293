//! What a replay shows when it is played through: its rounds, rates, finesse and result, and who signed it.
//!
//! Internal to Twinwell; it may change in any release.

mod bots;
mod clock;
mod ended;
mod finesse;
mod hole_check;
mod holes;
mod provenance;
mod rates;
mod round;
mod summary;
mod summary_text;
mod timeline;

pub use bots::declare_bots;
pub use clock::{clock_time, format_ms};
pub use ended::Ended;
pub use finesse::finesse_faults;
pub use hole_check::HoleCheck;
pub use holes::{has_right_hole, next_hole};
pub use provenance::{Provenance, ReplayKind};
pub use rates::Rates;
pub use round::Round;
pub use summary::Summary;
pub use timeline::{Analysis, Mark, MarkKind};

type Replay = twinwell_replay::Replay<twinwell_sim::Game>;
