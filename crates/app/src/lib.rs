//! The game as players see it: screens, key bindings and settings, in a window or a page.
//!
//! Internal to Twinwell; it may change in any release.

mod app;
mod controls;
#[cfg(test)]
mod frozen;
mod menu;
mod menu_input;
mod pad_keyboard;
mod records;
mod screen;
mod screens;
mod services;
mod shell;

pub use app::{App, Start};
pub use services::{FileRequest, Page};
pub use shell::*;
