//! Starts a game from a menu's choices, a command line or a link. The window and headless play
//! both begin here.
//!
//! Internal to Twinwell; it may change in any release.

mod authority;
mod claimant;
mod doctor;
mod entry;
#[cfg(not(target_family = "wasm"))]
mod hosting;
mod lagging;
mod league;
mod link;
mod plan;
mod ranked_marker;
mod ranked_plan;
mod rejoin;
mod room_plan;

pub use claimant::Claimant;
pub use doctor::start_doctor;
pub use entry::Entry;
#[cfg(not(target_family = "wasm"))]
pub use hosting::Hosting;
pub use league::{
    joined_league, league_network, league_with_key, remember_league_key, usual_relays,
};
pub use link::{CODE_BASE, Link, RoomLink, page_of, relay_of};
pub use plan::{Plan, Rival};
pub use ranked_marker::RankedMarker;
pub use ranked_plan::{Admission, RankedPlan};
pub use rejoin::RejoinOffer;
pub use room_plan::RoomPlan;
