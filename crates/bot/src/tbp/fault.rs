//! The ways that an outside bot can fail.

use std::fmt;

/// Why an outside bot has forfeited. Its text reads on from the bot's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    CannotStart(String),
    /// It crashed, hung or talked nonsense. The text reads on from "it".
    Broke(String),
    HasNoMove,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CannotStart(cause) => write!(out, "cannot be started: {cause}"),
            Self::Broke(how) => write!(out, "forfeits: it {how}"),
            Self::HasNoMove => write!(out, "forfeits: it has no move to suggest"),
        }
    }
}
