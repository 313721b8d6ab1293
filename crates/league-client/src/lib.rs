//! The game's side of a league.
//!
//! Internal to Twinwell; it may change in any release.

pub mod live;
