//! The game as players see it: screens, key bindings and settings, in a window or a page.
//!
//! Internal to Twinwell; it may change in any release.

mod app;
mod controls;
mod film;
#[cfg(test)]
mod frozen;
#[cfg(not(target_family = "wasm"))]
mod hosting;
mod link;
mod menu;
mod menu_input;
mod pad_keyboard;
mod plan;
mod records;
mod scene;
mod screen;
mod screens;
mod services;
mod settings;
mod shell;

pub use app::{App, Start};
pub use controls::{Button, PadButton};
pub use film::Film;
#[cfg(not(target_family = "wasm"))]
pub use hosting::Hosting;
pub use link::{CODE_BASE, Link, RoomLink, page_of};
pub use plan::{Plan, Rival, RoomPlan};
pub use services::{FileRequest, Page};
pub use settings::Settings;
pub use shell::*;
