//! CPU players. They see what a player sees, and play by pressing keys.
//!
//! Internal to Twinwell; it may change in any release.

mod classic;
mod cpu;
mod moves;

pub use cpu::{Bot, Cpu};
pub use moves::{Move, Mover, Reach};
