//! What every Twinwell game shares: the [`Simulation`] trait, a seeded random generator and checksums.
//!
//! Implement [`Simulation`] and `twinwell-replay` records, seeks and verifies your game, while
//! `twinwell-netplay` plays it online with rollback.

#![no_std]
#![warn(missing_docs)]

mod checksum;
// Not public API. The rollback check encodes states with it too.
#[doc(hidden)]
pub mod encoder;
mod random;
mod simulation;

pub use checksum::Checksum;
pub use random::Mulberry32;
pub use simulation::{Prediction, Seating, Simulation};
