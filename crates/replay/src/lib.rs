//! Replays of any [`Simulation`](twinwell_core::Simulation): a header plus confirmed inputs, with
//! checksums along the way.
//!
//! [`Replay`] records, stores, shares and verifies them. [`Journal`] keeps one on disk while it is
//! played, and [`Playhead`] seeks in one. With the default feature `tool`, the module of that name
//! gives a game its own `verify`, `diff`, `trace`, `info`, `fuzz` and `shrink` commands. With `signing`, which
//! `tool` turns on, a replay can prove who played it.
//!
//! The crate builds for `wasm32-unknown-unknown`, where every function that takes a path fails.

#![warn(missing_docs)]

mod container;
mod cut;
mod encoding;
mod error;
mod failure;
mod fields;
mod file;
mod format;
mod header;
mod journal;
mod link;
mod mispredictions;
mod new_file;
mod packing;
// Not public API. `twinwell-netplay` catches panics in `soak`.
#[doc(hidden)]
pub mod panics;
mod playhead;
mod range_coder;
mod replay;
mod rollback_check;
mod seat_change;
mod seats;
mod section;
mod sections;
#[cfg(feature = "signing")]
pub mod signing;
mod snapshots;
mod source;
#[cfg(feature = "tool")]
pub mod tool;
mod trace;
mod unchecked;
mod verify;

pub use error::Error;
pub use failure::{Failure, Pass};
pub use fields::Difference;
pub use header::{Ending, Header, Origin};
pub use journal::Journal;
pub use link::link_frame;
pub use playhead::Playhead;
pub use replay::Replay;
pub use seat_change::SeatChange;
pub use section::SectionTag;
pub use source::{Opened, Source};
#[doc(hidden)]
pub use {
    link::is_link,
    source::{Download, Downloader},
};
// Not public API. `twinwell-netplay` plays frames and writes desync reports, and `twinwell` guards its output files.
#[doc(hidden)]
pub use {
    file::holds_replay,
    new_file::save as save_as_new_file,
    seat_change::{play_frame, seat_changes_within},
    trace::{DesyncReport, Moment, PeerView},
};
