//! The things that happen to a player within a frame: their keys, and messages about garbage.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Key {
    Left,
    Right,
    SoftDrop,
    HardDrop,
    Clockwise,
    CounterClockwise,
    Flip,
    Hold,
}

impl Key {
    pub const ALL: [Self; 8] = [
        Self::Left,
        Self::Right,
        Self::SoftDrop,
        Self::HardDrop,
        Self::Clockwise,
        Self::CounterClockwise,
        Self::Flip,
        Self::Hold,
    ];
}

/// A `subframe` says when in its frame something happened, from 0 to 1. It is nearly always a
/// tenth, but sometimes one like 0.30000000000000004, and that error can change a game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Press {
        key: Key,
        subframe: f64,
        /// The key was down before the game began, so its auto-shift is already charged.
        is_hoisted: bool,
    },
    Release {
        key: Key,
        subframe: f64,
    },
    /// A key that does not play, such as chat. It still divides the frame into two steps.
    OtherKey {
        subframe: f64,
    },
    /// The opponent has sent garbage.
    Garbage(Incoming),
    /// The server has confirmed the garbage with this id, which starts its delay.
    Confirm {
        id: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incoming {
    pub id: u32,
    pub rows: u32,
    /// How many of this player's attacks the opponent had received. The rest crossed this one.
    pub acknowledged: Option<u32>,
    /// In engine version 15 the sender chooses the hole.
    pub hole: Option<u8>,
}
