//! The game in a desktop window.

mod event_loop;
mod gamepads;
mod render_thread;
mod wake;

pub use event_loop::{NoWindow, run};
