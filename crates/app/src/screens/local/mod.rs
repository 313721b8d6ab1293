//! Games whose players are all at this machine.

mod briefing;
mod game;
mod new_game;
mod pause_menu;
mod race;
mod ranking;
mod recipe;

pub(crate) use game::LocalGame;
pub(crate) use new_game::NewGame;
pub(super) use new_game::{motto, parse_seed};
