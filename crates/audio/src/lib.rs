//! Twinwell's sound, all of it generated: events in, samples out.
//!
//! A [`Speaker`] plays a live game, and [`write_wav`] renders a replay. Both drive the same mixer,
//! which knows no device.
//!
//! Internal to Twinwell; it may change in any release.

#[cfg(not(target_family = "wasm"))]
mod device;
mod effects;
mod feed;
mod mixer;
mod music;
mod speaker;
mod synth;
#[cfg(test)]
mod tests;
mod wav;

pub use effects::Sound;
pub use music::Mood;
pub use speaker::{Speaker, Tap};
pub use wav::write_wav;
