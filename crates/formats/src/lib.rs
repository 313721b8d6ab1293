//! Games in the formats that other programs read and write: JSON scripts and fumen.
//!
//! Internal to Twinwell; it may change in any release.

pub mod fumen;
pub mod script;

type Replay = twinwell_replay::Replay<twinwell_sim::Game>;
type Header = twinwell_replay::Header<twinwell_sim::Game>;
