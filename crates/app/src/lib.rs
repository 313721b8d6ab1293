//! The game as players see it: screens, key bindings and settings, in a window.
//!
//! Internal to Twinwell; it may change in any release.

mod app;
mod controls;
mod film;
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
pub use plan::{Plan, Rival, RoomPlan};
pub use settings::Settings;
pub use shell::{NoWindow, run};
