//! A scene in, pixels out, to a window or an image. Drawing only reads the game.
//!
//! Shapes go on a [`Canvas`] and are drawn in one instanced call; text and menus go through egui.
//! Internal to Twinwell; it may change in any release.

mod canvas;
mod direction;
mod effects;
mod fallback_glyphs;
mod gpu;
mod offscreen;
mod panels;
mod stage;
pub mod theme;
mod well;

pub use canvas::{Canvas, Look, Picture, Text};
pub use effects::Effects;
pub use gpu::Renderer;
pub use offscreen::{Image, Offscreen};
pub use stage::{Scoreboard, Stage, WellView};
