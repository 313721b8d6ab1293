//! What we know about one other peer in the room.

use std::time::Duration;

use super::feed::Feed;
use crate::{
    PeerId,
    timer::{Deadline, Timer},
    wire::{MatchId, Status, Token},
};

pub(super) struct Peer {
    pub(super) id: PeerId,
    /// Whether it was in the room before us.
    pub(super) is_earlier: bool,
    /// Its messages can arrive before it is reported as connected, so these two are independent.
    pub(super) connection: Connection,
    pub(super) identity: Identity,
    pub(super) last_heard: Duration,
    /// Whether the relay has lost it.
    pub(super) is_unlisted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Connection {
    /// The transport has its own time limit for this.
    Opening,
    Open {
        greeting_deadline: Deadline,
    },
}

pub(super) enum Identity {
    /// Its greeting has yet to come.
    Unknown,
    Player(RemotePlayer),
    Spectator {
        token: Token,
        feed: Feed,
    },
}

pub(super) struct RemotePlayer {
    pub(super) token: Token,
    /// `None` only between its greeting and its first message.
    pub(super) status: Option<Status>,
    /// Another guest's can arrive before the creator's `Start`, so the latest of each is kept here.
    pub(super) commitment: Option<SeedPart>,
    pub(super) share: Option<SeedPart>,
}

/// A player's share of one match's seed, or the hash of that share.
#[derive(Clone, Copy)]
pub(super) struct SeedPart {
    pub(super) match_id: MatchId,
    pub(super) bytes: [u8; 32],
}

impl Peer {
    pub(super) fn new(id: PeerId, is_earlier: bool, now: Duration) -> Self {
        Self {
            id,
            is_earlier,
            connection: Connection::Opening,
            identity: Identity::Unknown,
            last_heard: now,
            is_unlisted: false,
        }
    }

    pub(super) fn is_connected(&self) -> bool {
        self.connection != Connection::Opening
    }

    pub(super) fn is_spectator(&self) -> bool {
        matches!(self.identity, Identity::Spectator { .. })
    }

    /// A peer may be a player until it says otherwise.
    pub(super) fn may_play(&self) -> bool {
        !self.is_spectator()
    }

    pub(super) fn token(&self) -> Option<Token> {
        match &self.identity {
            Identity::Unknown => None,
            Identity::Player(player) => Some(player.token),
            Identity::Spectator { token, .. } => Some(*token),
        }
    }

    pub(super) fn player(&self) -> Option<&RemotePlayer> {
        match &self.identity {
            Identity::Player(player) => Some(player),
            Identity::Unknown | Identity::Spectator { .. } => None,
        }
    }

    pub(super) fn status(&self) -> Option<&Status> {
        self.player()?.status.as_ref()
    }

    /// Whether it has been connected for too long without saying who it is.
    pub(super) fn has_missed_greeting(&self, now: Duration) -> bool {
        let is_introduced = self.is_spectator() || self.status().is_some();
        match self.connection {
            Connection::Open { greeting_deadline } => {
                !is_introduced && greeting_deadline.has_passed(now)
            }
            Connection::Opening => false,
        }
    }

    /// An opponent gets the whole of `Timer::Silence`, since a cut also takes it off the relay.
    pub(super) fn has_been_silent_too_long(&self, now: Duration, is_opponent: bool) -> bool {
        let timer = if self.is_unlisted && !is_opponent {
            Timer::UnlistedSilence
        } else {
            Timer::Silence
        };
        self.is_connected() && timer.start(self.last_heard).has_passed(now)
    }
}
