//! Plays a [`Simulation`](twinwell_core::Simulation) in a Bevy app.
//!
//! Add the [`TwinwellPlugin`] with a system that reads a player's input. Then insert one resource
//! to say what to play: a [`LocalMatch`], an [`Online`] room, or the [`Playback`] of a replay.
//! Whichever it is, draw from the [`View`], and start sounds from [`Effect`] messages.
//!
//! The game's state stays in the simulation. Entities only show it, so none is ever rolled back.

#![warn(missing_docs)]

mod clock;
mod effects;
mod game;
mod input;
mod local;
mod messages;
mod mode;
mod online;
mod playback;
mod playing;
mod plugin;
mod replay_file;
mod room_cell;
mod spectating;
mod view;
mod watcher;

pub use effects::Effect;
pub use game::Game;
pub use input::Turn;
pub use local::LocalMatch;
pub use messages::{MatchEnded, MatchStarted, PeerMessage, Problem, SeatChanged};
pub use online::Online;
pub use playback::Playback;
pub use plugin::{TwinwellPlugin, TwinwellSystems};
pub use room_cell::AnyTransport;
pub use twinwell_netplay::EffectStatus;
pub use view::View;
