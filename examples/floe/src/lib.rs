//! Floe: shove the other pucks off the ice. Two to four players come and go as they like.
//!
//! `game` and `physics` are the simulation, and know nothing of Bevy. `controls`, `notices` and
//! `picture` are the Bevy systems around it, and are the same for every way of playing.

mod canvas;
mod controls;
pub mod cpu;
mod game;
mod notices;
mod physics;
mod picture;

use bevy_app::{App, TaskPoolPlugin};
use bevy_time::TimePlugin;

pub use self::{
    canvas::Canvas,
    controls::{Humans, Keys},
    game::{Event, Floe, Rules, SEATS, Stick},
    notices::Notice,
};

/// The whole game but its window. It shows nothing until it is given something to play.
pub fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin));
    app.add_plugins((controls::plugin, notices::plugin, picture::plugin));
    app
}

/// Compiles the manual's example.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
