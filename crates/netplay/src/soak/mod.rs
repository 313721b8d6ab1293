//! Whole matches through real rooms and ggrs sessions, over a seeded, simulated network and on a
//! simulated clock. The same trial gives the same match, at full speed.

mod chaos;
mod guard;
mod internet;
mod outcome;
mod panicked;
mod planted;
mod schedule;
mod table;
#[cfg(test)]
mod tests;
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
    panicked::Panicked,
    trial::Trial,
};
