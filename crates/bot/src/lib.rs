//! CPU players. They see what a player sees, and play by pressing keys.
//!
//! - `movegen` finds where a piece can lock, and the keys that take it there.
//! - `search` chooses among those places.
//! - [`tbp`] speaks the Tetris Bot Protocol with other programs.
//! - `cpu` seats any of these in a game, and presses the keys at a steady pace.
//! - [`arena`] plays bots against each other.
//!
//! Internal to Twinwell; it may change in any release.

// Every machine must choose the same placements.
#![deny(clippy::float_arithmetic)]

pub mod arena;
mod bot;
mod check;
mod cpu;
mod effort;
mod movegen;
mod search;
pub mod tbp;
#[cfg(test)]
mod test_setups;
mod view;

pub use bot::{Bot, PacedBot};
pub use check::self_check;
pub use cpu::Cpu;
pub use effort::Effort;
pub use movegen::perft;
pub use search::{Style, Weights};
