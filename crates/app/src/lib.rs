//! The game as players see it: its screens, in a desktop window or a web page.
//!
//! [`App`] is the whole game with no window. It holds a stack of `screens`. A screen asks for
//! another by returning a `route`, which the `router` builds, so screens never import each other.
//! Menus are made of the parts in `ui`. A `shell` connects the app to a window or a page, and tests
//! drive it directly.
//!
//! Internal to Twinwell; it may change in any release.

mod app;
mod controls;
#[cfg(test)]
mod frozen;
mod notices;
mod opening;
mod platform;
mod records;
mod route;
mod router;
mod screen;
mod screens;
mod services;
mod sharing;
mod shell;
mod takeover;
mod ui;

pub use app::{App, Start};
pub use controls::ButtonEvent;
pub use opening::Openable;
pub use platform::{Clipboard, FilePicker, OpenNetwork, Page, PageServer, Platform};
#[cfg(target_family = "wasm")]
pub use shell::run_in_page;
#[cfg(not(target_family = "wasm"))]
pub use shell::{NoWindow, run};
pub use ui::SelectedRow;
