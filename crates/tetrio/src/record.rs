//! What a TETR.IO file said about its games. It travels in an extra section of the replay, where
//! the simulation cannot see it, so that the replay can be checked long after the file is gone.

use std::fmt;

use serde::{Deserialize, Serialize};
use twinwell_replay::{Replay, SectionTag};
use twinwell_sim::Piece;
use twinwell_text::printable_start;

use crate::{Error, Game, Grid, Stats, falling::Position};

const SECTION: SectionTag = SectionTag::game(0);

/// A statistic that files record.
pub(crate) struct Statistic {
    /// What messages call it.
    pub(crate) name: &'static str,
    pub(crate) simulated: fn(&Stats) -> u64,
}

const fn statistic(name: &'static str, simulated: fn(&Stats) -> u64) -> Statistic {
    Statistic { name, simulated }
}

/// In the order of [`Recorded::statistics`].
pub(crate) const STATISTICS: [Statistic; 11] = [
    statistic("pieces", |stats| stats.pieces.into()),
    statistic("lines", |stats| stats.lines.into()),
    statistic("score", |stats| stats.score),
    statistic("holds", |stats| stats.holds.into()),
    statistic("top combo", |stats| stats.top_combo.into()),
    statistic("top back-to-back", |stats| stats.top_back_to_back.into()),
    statistic("all-clears", |stats| stats.all_clears.into()),
    statistic("attack", |stats| stats.attack.into()),
    statistic("garbage sent", |stats| stats.sent.into()),
    statistic("garbage received", |stats| stats.received.into()),
    statistic("garbage cleared", |stats| stats.garbage_cleared.into()),
];

/// What the file said besides its options and events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// TETR.IO's name for the mode, such as `league`, `40l` or `blitz`. It is a stranger's text.
    pub mode: Option<String>,
    pub refused: Vec<Refused>,
    /// For each of the setup's rounds, and each seat.
    pub(crate) rounds: Vec<Vec<Recorded>>,
}

/// A round of the file that is not simulated.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refused {
    /// Its place in the file, from 1.
    pub round: u32,
    /// It is a stranger's text.
    pub reason: String,
}

/// One player's results in one round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recorded {
    pub(crate) statistics: [Option<u64>; STATISTICS.len()],
    /// TETR.IO's word for why the game ended.
    pub(crate) reason: Option<String>,
    pub(crate) final_state: Option<FinalState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FinalState {
    pub(crate) grid: Grid,
    pub(crate) hold: Option<Piece>,
    pub(crate) gravity: Option<f64>,
    pub(crate) falling: Option<Position>,
}

impl Record {
    /// The record that [`import`](crate::import) stored in this replay.
    pub fn of(replay: &Replay<Game>) -> Result<Self, Error> {
        let section = replay.section(SECTION).ok_or(Error::NoRecord)?;
        let record: Self = twinwell_codec::decode(section).ok_or(Error::NoRecord)?;
        let rounds = &replay.header().setup.rounds;
        let seats = rounds.iter().map(|round| round.seats.len());
        if !record.rounds.iter().map(Vec::len).eq(seats) {
            return Err(Error::NoRecord);
        }
        Ok(record)
    }

    pub(crate) fn store_in(&self, replay: &mut Replay<Game>) -> Result<(), Error> {
        let section = twinwell_codec::encode(self).expect("plain data can be encoded");
        Ok(replay.set_section(SECTION, section)?)
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = printable_start(&self.reason);
        write!(out, "round {} is refused: {reason}", self.round)
    }
}
