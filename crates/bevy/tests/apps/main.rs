//! Headless apps on a manual clock, each with the plugin and a small game.

mod harness;
mod local;
mod online;
mod playback;
mod range;
