//! A script as it is parsed. `write.rs` writes these same fields.
//!
//! A player's times count from the first spawn, so those in the countdown are negative.

use serde::Deserialize;
use twinwell_input::Key;
use twinwell_sim::{Action, Kicks, Mode, Rules};

use super::{
    any_case::AnyCase,
    limits::{List, MAX_ENTRIES, MAX_KEYS},
    values::{Column, Direction, Queue, Row, SoftDrop, Tenths},
};

const MAX_PLAYERS: usize = 2;
const MAX_BOARD_ROWS: usize = 40;

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a script: an object with mode, seed, frames and players"
)]
pub(super) struct Script {
    /// The version of the rules.
    pub(super) version: Option<u32>,
    pub(super) mode: AnyCase<Mode>,
    #[serde(default)]
    pub(super) seed: u32,
    /// By default, up to and including the last key's.
    pub(super) frames: Option<u32>,
    /// The seat that gives up once those frames are played.
    pub(super) forfeit: Option<u8>,
    #[serde(default)]
    pub(super) kicks: AnyCase<Kicks>,
    #[serde(default)]
    pub(super) countdown: u16,
    pub(super) first_to: Option<u8>,
    #[serde(default)]
    pub(super) rules: AnyCase<Rules>,
    #[serde(default)]
    pub(super) queue: Queue,
    /// From the top row down.
    #[serde(default)]
    pub(super) board: List<Row, MAX_BOARD_ROWS>,
    pub(super) players: List<AnyCase<ScriptPlayer>, MAX_PLAYERS>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a player: an object with keys")]
pub(super) struct ScriptPlayer {
    pub(super) name: Option<String>,
    #[serde(default)]
    pub(super) handling: AnyCase<ScriptHandling>,
    /// Keys that are down at the start, in the order pressed.
    #[serde(default)]
    pub(super) held: List<HeldKey, MAX_ENTRIES>,
    #[serde(default)]
    pub(super) keys: List<KeyEvent, MAX_KEYS>,
    #[serde(default)]
    pub(super) holes: List<Hole, MAX_ENTRIES>,
    /// From this frame the player's garbage is what `receives` lists.
    pub(super) recorded_from: Option<i32>,
    #[serde(default)]
    pub(super) receives: List<ReceivedGarbage, MAX_ENTRIES>,
}

#[derive(Default, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "handling: an object with das, arr, dcd, sdf and guard"
)]
pub(super) struct ScriptHandling {
    pub(super) das: Option<Tenths>,
    pub(super) arr: Option<Tenths>,
    pub(super) dcd: Option<Tenths>,
    pub(super) sdf: Option<SoftDrop>,
    pub(super) guard: Option<Tenths>,
}

#[derive(Deserialize)]
#[serde(from = "(AnyCase<Key>, Tenths)")]
pub(super) struct HeldKey {
    pub(super) key: Key,
    /// How long it has been down.
    pub(super) charge: Tenths,
}

impl From<(AnyCase<Key>, Tenths)> for HeldKey {
    fn from((AnyCase(key), charge): (AnyCase<Key>, Tenths)) -> Self {
        Self { key, charge }
    }
}

#[derive(Deserialize)]
#[serde(from = "WrittenKeyEvent")]
pub(super) struct KeyEvent {
    /// A tick is a tenth of a frame.
    pub(super) tick: i32,
    /// `None` for a release that does nothing.
    pub(super) action: Option<Action>,
}

type WrittenKeyEvent = (Tenths, AnyCase<Key>, AnyCase<Direction>);

impl From<WrittenKeyEvent> for KeyEvent {
    fn from((Tenths(tick), AnyCase(key), AnyCase(direction)): WrittenKeyEvent) -> Self {
        let action = key.action(direction == Direction::Down);
        Self { tick, action }
    }
}

/// The gap in the garbage that a frame sends.
#[derive(Deserialize)]
#[serde(from = "(i32, Column)")]
pub(super) struct Hole {
    pub(super) frame: i32,
    pub(super) column: u8,
}

impl From<(i32, Column)> for Hole {
    fn from((frame, Column(column)): (i32, Column)) -> Self {
        Self { frame, column }
    }
}

#[derive(Deserialize)]
#[serde(from = "(i32, u8, Column)")]
pub(super) struct ReceivedGarbage {
    pub(super) frame: i32,
    pub(super) lines: u8,
    pub(super) hole: u8,
}

impl From<(i32, u8, Column)> for ReceivedGarbage {
    fn from((frame, lines, Column(hole)): (i32, u8, Column)) -> Self {
        Self { frame, lines, hole }
    }
}
