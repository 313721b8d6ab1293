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
mod link;
mod plan;
mod rejoin;
mod room_plan;

pub use claimant::Claimant;
pub use doctor::start_doctor;
pub use entry::Entry;
#[cfg(not(target_family = "wasm"))]
pub use hosting::Hosting;
pub use link::{CODE_BASE, Link, RoomLink, page_of, relay_of};
pub use plan::{Plan, Rival};
pub use rejoin::RejoinOffer;
pub use room_plan::RoomPlan;
