//! Whole matches through real rooms and ggrs sessions, over a seeded, simulated network and on a
//! simulated clock. The same trial gives the same match, at full speed.

mod chaos;
mod internet;
mod outcome;
mod planted;
mod schedule;
mod trial;

#[cfg(test)]
pub(crate) use self::internet::Internet;
#[doc(hidden)]
pub use self::{
    chaos::{Chaos, ChaosOutcome},
    schedule::Incidents,
};
pub use self::{
    outcome::{Fault, Outcome, fault},
    trial::Trial,
};
