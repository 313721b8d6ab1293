//! What a step reports, for drawing, sound and graphs.

use serde::{Deserialize, Serialize};
use twinwell_sim::{Outcome, Placement, Spin};

use crate::{Attack, Clear, Streaks};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// Something happened in this seat's well.
    Well(usize, Happening),
    /// The last player's recording of the round has stopped.
    RoundEnded(Outcome),
    /// The pause is over, and the state has the next round. The first has no such event.
    RoundStarted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    /// The piece moved one column.
    Shifted,
    /// The piece turned, into this spin.
    Turned(Spin),
    Held,
    Locked(Lock),
    /// This many rows of an attack were left after cancelling, and went to the opponent.
    Sent(u32),
    /// This many rows joined the garbage queue.
    Attacked(u32),
    /// This many rows of garbage rose.
    GarbageRose(u8),
    LevelUp(u32),
    /// The player's part of the round is over.
    Ended(Reason),
}

/// A locked piece, and what it earned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lock {
    pub placement: Placement,
    /// How many rows a hard drop took it down.
    pub dropped_rows: u8,
    /// Bit y is set if it cleared row y of the grid as it was.
    pub cleared_rows: u128,
    pub clear: Clear,
    /// As they are after this lock.
    pub streaks: Streaks,
    pub attack: Attack,
}

/// Why a player's part of a round is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    Won,
    /// A solo game reached its lines, or its time.
    Finished,
    ToppedOut,
    /// Topped out by garbage that had just risen.
    Smashed,
    /// Disconnected, or gave up.
    Left,
    /// The recording stops as if the rules had ended the game, but in the simulation they did not.
    Unexplained,
}

impl Reason {
    pub fn is_knockout(self) -> bool {
        matches!(self, Self::ToppedOut | Self::Smashed)
    }
}
