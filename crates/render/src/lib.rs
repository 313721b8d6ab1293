//! Draws games and menus, to a window or to an image. Drawing only reads the game.
//!
//! A frame is made in two steps, which may run on different threads:
//!
//! 1. [`Picture::draw`] records shapes and text on a [`Canvas`]. A [`Stage`] puts a game there.
//! 2. A [`Renderer`] sends the [`Picture`] to the GPU. All the shapes take one instanced draw
//!    call, and text and menus go through egui.
//!
//! Internal to Twinwell; it may change in any release.

mod canvas;
mod effects;
mod gpu;
mod picture;
mod quad;
mod stage;
mod text;
pub mod theme;
mod well_grid;

pub use canvas::{Canvas, Look};
pub use effects::Effects;
pub use gpu::{Image, Offscreen, Renderer};
pub use picture::Picture;
pub use stage::{Banner, Figure, KeyLight, Scoreboard, Stage, WellView};
pub use text::Text;
