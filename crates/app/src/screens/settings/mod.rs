//! The settings screens.

mod handling;
mod keys;
mod menu;

pub(crate) use handling::HandlingScreen;
pub(crate) use keys::KeysScreen;
pub(crate) use menu::SettingsMenu;
