//! CPU players. They see what a player sees, and play by pressing keys.
//!
//! Internal to Twinwell; it may change in any release.

// Every machine must choose the same placements.
#![deny(clippy::float_arithmetic)]

pub mod arena;
mod bot;
mod classic;
mod cpu;
mod evaluate;
mod flood;
mod grid;
mod keys;
mod kicks;
mod landing;
mod moves;
mod plan;
mod position;
mod search;
#[cfg(test)]
mod tests;
mod weights;

pub use bot::{Bot, Style};
pub use cpu::Cpu;
pub use weights::Weights;
