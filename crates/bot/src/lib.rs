//! CPU players. They see what a player sees, and play by pressing keys.
//!
//! Internal to Twinwell; it may change in any release.

// Every machine must choose the same placements.
#![deny(clippy::float_arithmetic)]

pub mod arena;
mod beam;
mod bot;
mod check;
mod classic;
mod cpu;
mod descent;
mod evaluate;
mod expand;
mod flood;
mod grid;
mod keys;
mod kicks;
mod landing;
mod lanes;
mod mind;
mod moves;
mod perft;
mod plan;
mod position;
mod search;
mod shapes;
mod slots;
mod spins;
pub mod tbp;
#[cfg(test)]
mod tests;
mod turns;
mod view;
mod weights;

pub use bot::{Bot, PacedBot, Style};
pub use check::self_check;
pub use cpu::Cpu;
pub use mind::Effort;
pub use perft::perft;
pub use weights::Weights;
