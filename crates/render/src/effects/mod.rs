//! Short-lived decoration. Each effect is a pure function of its event and its age, so a replay
//! looks the same at any frame rate, and none of it touches the game.
//!
//! Lengths in this module are in cells, as `well_grid.rs` describes.

mod callout;
mod effect;
mod flashes;
mod particles;
mod recent;

pub use recent::Effects;
