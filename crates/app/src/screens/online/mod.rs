//! Online play: finding a room, and being in one as a player or a spectator.

mod connection;
mod doctor;
mod duel;
mod failure;
#[cfg(not(target_family = "wasm"))]
mod host;
mod lobby;
mod menu;
mod spectating;

pub(crate) use doctor::DoctorScreen;
pub(crate) use duel::OnlineDuel;
pub(crate) use menu::OnlineMenu;
pub(crate) use spectating::Spectating;
