//! Fonts and styles of text. egui shapes and draws it.

mod direction;
pub(crate) mod fallback_glyphs;
pub(crate) mod fonts;
mod style;

pub use style::Text;
