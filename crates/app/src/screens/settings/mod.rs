//! The settings screens.

mod handling;
mod keys;
mod menu;
mod player_key;

pub(crate) use handling::HandlingScreen;
pub(crate) use keys::KeysScreen;
pub(crate) use menu::SettingsMenu;
pub(crate) use player_key::PlayerKeyScreen;
