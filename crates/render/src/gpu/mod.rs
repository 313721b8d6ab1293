//! Turns pictures into pixels with wgpu, for a window or in memory.

mod image;
mod offscreen;
mod renderer;
mod resources;

pub use image::Image;
pub use offscreen::Offscreen;
pub use renderer::Renderer;
