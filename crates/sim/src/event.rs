//! What a step reports, for drawing and sound.

use crate::{Placement, Spin};

/// Something that happened in a step, for drawing and sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// Whose well it happened in.
    pub seat: usize,
    /// What happened.
    pub what: Happening,
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Happening {
    /// The countdown reached this many seconds; 0 starts the round.
    Countdown(u16),
    /// The piece moved sideways.
    Shifted,
    /// The piece turned, into this spin.
    Turned(Spin),
    /// The piece went into hold.
    Held,
    /// A piece locked.
    Locked(Lock),
    /// Garbage joined this seat's queue.
    #[non_exhaustive]
    Attacked {
        /// How many rows.
        lines: u8,
        /// The column that they leave open.
        hole: u8,
    },
    /// This many rows of garbage rose.
    GarbageRose(u8),
    /// Marathon reached this level.
    LevelUp(u32),
    /// The stack topped out.
    KnockedOut,
}

/// A locked piece, and what it earned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lock {
    /// Where it locked.
    pub placement: Placement,
    /// How many rows a hard drop took it down.
    pub dropped_rows: u8,
    /// The rows that it cleared, as a bitboard of the board before the clear.
    pub cleared_rows: u64,
    /// Whether it was a spin.
    pub spin: Spin,
    /// Whether the clear was back-to-back.
    pub back_to_back: bool,
    /// How many pieces in a row have cleared, this one included.
    pub combo: u8,
    /// Whether it emptied the board.
    pub perfect_clear: bool,
    /// Its attack, before any cancelling.
    pub attack: u8,
}
