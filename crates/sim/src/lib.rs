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

mod attack;
mod board;
mod canonical;
mod control;
mod dealer;
mod event;
mod game;
mod garbage;
mod handling;
mod input;
mod invariant;
mod keys;
mod kicks;
mod locking;
mod piece;
mod player;
mod queue;
mod rows;
mod scoring;
mod setup;

// Shared with Twinwell's bots, and not part of the public API.
#[doc(hidden)]
pub use attack::{AttackTable, Clear};
pub use board::{Board, Cell};
pub use dealer::Bag;
pub use event::{Event, Happening, Lock};
pub use game::{Game, Outcome};
pub use garbage::Garbage;
pub use handling::Handling;
pub use input::{Action, Edge, Input, TICKS_PER_FRAME};
pub use keys::HeldKeys;
pub use kicks::{Kicks, Turn};
pub use piece::{Piece, Placement, Spin};
pub use player::{Player, Stats};
pub use setup::{Mode, Recorded, Rules, Setup};
