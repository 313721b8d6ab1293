//! All that is drawn for a game: one or two wells, and what stands around them.
//!
//! Lengths in this module are in cells, as `well_grid.rs` describes, unless their names say points.

mod announcements;
mod layout;
mod panels;
mod view;
mod well;

pub use layout::{Scoreboard, Stage};
pub use view::{Banner, Figure, KeyLight, WellView};
