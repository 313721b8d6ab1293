//! The player's settings, kept in a commented TOML file. `default.toml` is both the defaults and
//! the file that a new player gets.
//!
//! Internal to Twinwell; it may change in any release.

mod bindings;
mod file;
mod parse;
mod settings;
mod values;

pub use bindings::{Bindings, Button, Control, PadButton};
pub use file::SettingsFile;
pub use settings::{Display, HandlingSettings, Online, Settings, Sound};
pub use values::{Frames, Name, Servers, SoftDrop, Within};
