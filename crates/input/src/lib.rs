//! Turns a player's timed presses and releases into each frame's input.
//!
//! Internal to Twinwell; it may change in any release.

mod key;
mod keyboard;

pub use key::Key;
pub use keyboard::Keyboard;
