//! Twinwell's WGSL, as a crate so that it is packaged with the renderer.
//!
//! Internal to Twinwell; it may change in any release.

/// Fills the screen behind everything else.
pub const BACKDROP: &str = concat!(
    include_str!("../screen.wgsl"),
    include_str!("../backdrop.wgsl")
);

/// Draws every shape but text.
pub const QUADS: &str = concat!(
    include_str!("../screen.wgsl"),
    include_str!("../quads.wgsl")
);
