//! Rounds between CPUs with no clock or screen, for tuning and for measuring strength.

#![allow(clippy::float_arithmetic, reason = "statistics choose no placement")]

mod series;
mod standing;

pub use series::{Forfeit, Series, play_round};
pub use standing::{Standing, Tally};
