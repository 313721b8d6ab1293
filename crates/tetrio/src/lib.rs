//! TETR.IO's replays, played by TETR.IO's rules.
//!
//! [`import`] turns a `.ttr` or `.ttrm` file into an ordinary replay of [`Game`], a second
//! `Simulation`, which can be saved, linked, sought in and verified like any other. Its inputs are
//! the players' keys and the garbage that reached them. Every figure is simulated from those, and
//! [`check`] compares them with the [`Record`] of what the file said.
//!
//! TETR.IO counts in floats, and real games depend on how they round. That is why these rules are
//! not in `twinwell-sim`, from which they take only the pieces and their kicks.
//!
//! Internal to Twinwell; it may change in any release.

mod action;
mod attack;
mod check;
mod control;
mod dealer;
mod error;
mod event;
mod falling;
mod game;
mod garbage;
mod grid;
mod import;
mod input;
mod keys;
mod locking;
mod player;
mod record;
mod rules;
mod setup;
#[cfg(test)]
mod tests;

pub use action::{Action, Incoming, Key};
pub use attack::{Attack, AttackRules, Charging, Clear, Streaks};
pub use check::{Difference, check};
pub use error::Error;
pub use event::{Event, Happening, Lock, Reason};
pub use game::Game;
pub use garbage::Batch;
pub use grid::Grid;
pub use import::{MAX_FILE_BYTES, import, is_tetrio_file};
pub use input::Input;
pub use player::{Player, Stats};
pub use record::{Record, Refused};
pub use rules::{Continuous, Engine, GarbageRules, Goal, Handling, Levels, Rising, Rules};
pub use setup::{Round, Seat, Setup, Stop};
