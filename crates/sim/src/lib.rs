//! The rules of Twinwell, as a pure simulation: no clock, float, heap or I/O.
//!
//! ```
//! use twinwell_core::Simulation;
//! use twinwell_sim::{Action, Edge, Game, Input, Mode, Setup};
//!
//! let setup = Setup::new(Mode::Practice);
//! let mut game = Game::start(&setup, 7);
//! let mut input = Input::default();
//! input.push(Edge::new(0, Action::HardDrop));
//! game.step(&setup, &[input], &mut |_event| {});
//! assert_eq!(game.player(0).stats().pieces, 1);
//! ```

#![no_std]
#![warn(missing_docs, missing_debug_implementations)]
#![deny(clippy::float_arithmetic, clippy::cast_precision_loss)]

mod board;
mod canonical;
mod control;
mod dealer;
mod event;
mod game;
mod garbage;
mod input;
mod keys;
mod locking;
mod piece;
mod player;
mod scoring;
mod setup;

pub use board::{Board, Cell};
pub use dealer::Bag;
pub use event::{Event, Happening, Lock};
pub use game::{Game, Outcome};
pub use garbage::Garbage;
pub use input::{Action, Edge, Input};
pub use keys::HeldKeys;
pub use piece::{Kicks, Piece, Placement, Spin, Turn};
pub use player::{Player, Stats};
pub use setup::{Handling, Mode, Recorded, Rules, Setup};

/// A frame is a sixtieth of a second, and has this many ticks.
pub const TICKS_PER_FRAME: u32 = 10;
