//! Whole matches through real rooms and ggrs sessions, over a seeded, simulated network and on a
//! simulated clock. The same trial gives the same match, at full speed.

mod chaos;
mod internet;
mod outcome;
mod planted;
mod trial;
mod weather;

#[cfg(test)]
pub(crate) use self::internet::Internet;
#[doc(hidden)]
pub use self::{
    chaos::{Chaos, ChaosOutcome},
    weather::Incidents,
};
pub use self::{
    outcome::{Fault, Outcome, fault},
    trial::Trial,
};
