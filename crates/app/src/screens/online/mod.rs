//! Online play: finding a room, and being in one as a player or a spectator.

mod address_bar;
mod broadcast;
mod connection;
mod doctor;
mod duel;
mod failure;
mod forfeit;
#[cfg(not(target_family = "wasm"))]
mod host;
mod interruption;
mod lobby;
mod menu;
mod name;
mod progress;
mod quick_match;
mod rules;
mod seats;
mod spectating;
mod trouble;
mod warm_up;
mod wells;

pub(crate) use doctor::DoctorScreen;
pub(crate) use duel::OnlineDuel;
pub(crate) use menu::OnlineMenu;
pub(crate) use name::NameQuestion;
pub(crate) use spectating::Spectating;

// A league's matches are shown with the same parts.
pub(super) use self::{
    broadcast::Broadcast,
    connection::draw as draw_connection,
    forfeit::{Answer, draw_forfeit_question, release_keys},
    interruption::Interruption,
    progress::Status,
    warm_up::WarmUp,
    wells::Wells,
};
