//! What the plugin tells the app, besides effects.

use std::path::PathBuf;

use bevy_ecs::{message::Message, world::World};
use twinwell_replay::{Replay, SeatChange};

use crate::Game;

/// A match or a replay has begun, and the [`View`](crate::View) now shows it.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct MatchStarted;

/// The match that was being played or spectated has ended. A [`Playback`](crate::Playback) sends none.
#[derive(Message, Clone)]
#[non_exhaustive]
pub struct MatchEnded<G: Game> {
    /// The whole match. Its [ending](Replay::ending) says why it stopped.
    pub replay: Replay<G>,
    /// The replay's file, if one was asked for and could be written.
    pub file: Option<PathBuf>,
}

/// A player has joined or left in mid-match. Online, it comes when no rollback can undo it.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeatChanged {
    /// How many frames had been played.
    pub frame: u32,
    /// The seat.
    pub seat: usize,
    /// The name of the player who took it, or `None` if its player left.
    pub joiner: Option<String>,
}

/// A message of your game's own, which a peer sent with
/// [`Room::send_to`](twinwell_netplay::Room::send_to) or
/// [`send_to_all`](twinwell_netplay::Room::send_to_all).
#[derive(Message, Clone, Debug)]
pub struct PeerMessage(pub twinwell_netplay::GameMessage);

/// Something to show the player.
#[derive(Message, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The room has failed, and has been left. Insert a new [`Online`](crate::Online) to try again.
    #[error(transparent)]
    RoomFailed(twinwell_netplay::Error),
    /// One of the room's [notices](twinwell_netplay::Room::take_notice), such as why a newcomer
    /// could not get in. The room carries on.
    #[error(transparent)]
    Notice(twinwell_netplay::Error),
    /// A local match has ended early, because a frame could not be recorded.
    #[error("the match cannot go on: {0}")]
    CannotRecord(twinwell_replay::Error),
    /// A file could not be written. Play goes on, and [`MatchEnded`] will have the replay.
    #[error("cannot save in {}: {cause}", folder.display())]
    #[non_exhaustive]
    CannotSave {
        /// Where it should have gone.
        folder: PathBuf,
        /// What went wrong.
        cause: twinwell_replay::Error,
    },
}

impl SeatChanged {
    pub(crate) fn report(world: &mut World, changes: &[SeatChange]) {
        for change in changes {
            world.write_message(Self {
                frame: change.frame,
                seat: change.seat,
                joiner: change.joiner.clone(),
            });
        }
    }
}
