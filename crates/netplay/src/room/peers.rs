//! Who else is in the room, and whether they are still there.

use std::time::Duration;

use super::spectating::Feed;
use crate::{
    Channel, PeerId, Transport,
    wire::{Greeting, Message, Status, to_bytes},
};

/// Longer than a match waits out a cut.
const SILENCE_LIMIT: Duration = Duration::from_secs(22);
/// A peer that the relay has lost too is almost surely gone.
const UNLISTED_SILENCE_LIMIT: Duration = Duration::from_secs(2);
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Peer {
    pub(super) id: PeerId,
    pub(super) earlier: bool,
    pub(super) connected_at: Option<Duration>,
    pub(super) last_heard: Duration,
    pub(super) unlisted: bool,
    pub(super) greeting: Option<Greeting>,
    pub(super) status: Option<Status>,
    /// Its latest commitment and share, with the match that each is for.
    pub(super) commit: Option<(u32, [u8; 32])>,
    pub(super) reveal: Option<(u32, [u8; 32])>,
    pub(super) told_full: bool,
    pub(super) feed: Feed,
}

impl Peer {
    pub(super) fn new(id: PeerId, earlier: bool, now: Duration) -> Self {
        Self {
            id,
            earlier,
            connected_at: None,
            last_heard: now,
            unlisted: false,
            greeting: None,
            status: None,
            commit: None,
            reveal: None,
            told_full: false,
            feed: Feed::default(),
        }
    }

    pub(super) fn is_spectator(&self) -> bool {
        self.greeting
            .as_ref()
            .is_some_and(|greeting| !greeting.is_player)
    }

    /// A peer may be a player until it says otherwise.
    pub(super) fn may_play(&self) -> bool {
        !self.is_spectator() && !self.told_full
    }

    pub(super) fn is_lost(&self, now: Duration, is_playing: bool) -> bool {
        let limit = if self.unlisted && !is_playing {
            UNLISTED_SILENCE_LIMIT
        } else {
            SILENCE_LIMIT
        };
        let introduced = self.is_spectator() || self.status.is_some();
        self.connected_at.is_some_and(|connected_at| {
            now > self.last_heard + limit || !introduced && now > connected_at + GREETING_TIMEOUT
        })
    }

    pub(super) fn tell(&self, message: &Message, transport: &mut dyn Transport) {
        if self.connected_at.is_some() {
            transport.send(self.id, Channel::Reliable, to_bytes(message));
        }
    }
}
