//! The game in a web page.

mod clipboard;
mod event_loop;
mod files;
mod gamepads;
mod page;
mod sound;
mod status;
mod wake;

pub use event_loop::run_in_page;
