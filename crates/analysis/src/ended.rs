//! Why a game or a round stops. It joins the rules' `Outcome` and the replay's `Ending`.

use std::fmt;

use serde::{Serialize, Serializer};
use twinwell_replay::Ending;
use twinwell_sim::Outcome;

/// Why a game or a round stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ended {
    /// One player of a duel outlasted the other.
    Knockout,
    /// Both topped out in one frame.
    Draw,
    /// A solo player topped out.
    TopOut,
    /// A sprint reached its lines, or an ultra its time.
    Finished,
    Forfeit,
    FrameLimit,
    Desync,
    Interrupted,
    /// The replay stops with no reason given, as after a crash.
    Unfinished,
    /// It has not ended: the summary is of a frame before the end.
    Playing,
}

impl Ended {
    /// The word for it in JSON and in text.
    pub fn word(self) -> &'static str {
        match self {
            Self::Knockout => "knockout",
            Self::Draw => "draw",
            Self::TopOut => "top-out",
            Self::Finished => "finished",
            Self::Forfeit => "forfeit",
            Self::FrameLimit => "frame-limit",
            Self::Desync => "desync",
            Self::Interrupted => "interrupted",
            Self::Unfinished => "unfinished",
            Self::Playing => "playing",
        }
    }

    /// The rules decide if they can, and otherwise the replay's ending does.
    pub(crate) fn of(outcome: Option<Outcome>, ending: Option<Ending>) -> Self {
        match outcome {
            Some(Outcome::Won(_)) => Self::Knockout,
            Some(Outcome::Drawn) => Self::Draw,
            Some(Outcome::ToppedOut) => Self::TopOut,
            Some(_) => Self::Finished,
            None => match ending {
                Some(Ending::Forfeit(_)) => Self::Forfeit,
                Some(Ending::FrameLimit) => Self::FrameLimit,
                Some(Ending::Desync) => Self::Desync,
                Some(_) => Self::Interrupted,
                None => Self::Unfinished,
            },
        }
    }
}

impl fmt::Display for Ended {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.word())
    }
}

impl Serialize for Ended {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}
