//! What we know about one other peer in the room.

use std::time::Duration;

use super::{feed::Feed, meeting::Meeting};
use crate::{
    PeerId, Route,
    timer::{Deadline, Timer},
    wire::{Greeting, MatchId, Reveal, Status, Token},
};

pub(super) struct Peer {
    pub(super) id: PeerId,
    /// Whether it was in the room before us.
    pub(super) is_earlier: bool,
    /// The same, as the transport said it.
    pub(super) was_found_earlier: bool,
    /// Its messages can arrive before it is reported as connected, so these two are independent.
    pub(super) connection: Connection,
    pub(super) identity: Identity,
    pub(super) last_heard: Duration,
    /// Whether the relay has lost it.
    pub(super) is_unlisted: bool,
    /// Whether the transport has been told that it has a seat.
    pub(super) is_seated: bool,
    pub(super) route: Route,
    /// Zeros, unless the transport has a name for the connection.
    pub(super) binding: [u8; 32],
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
    Player(Box<RemotePlayer>),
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
    pub(super) commitment: Option<SeedCommitment>,
    pub(super) reveal: Option<Reveal>,
}

/// The hash of a player's share of one match's seed.
#[derive(Clone, Copy)]
pub(super) struct SeedCommitment {
    pub(super) match_id: MatchId,
    pub(super) hash: [u8; 32],
}

impl Identity {
    pub(super) fn of(greeting: &Greeting) -> Self {
        let token = greeting.token;
        if !greeting.is_player {
            let feed = Feed::new();
            return Self::Spectator { token, feed };
        }
        Self::Player(Box::new(RemotePlayer {
            token,
            status: None,
            commitment: None,
            reveal: None,
        }))
    }
}

impl Peer {
    pub(super) fn new(id: PeerId, is_earlier: bool, now: Duration) -> Self {
        Self {
            id,
            is_earlier,
            was_found_earlier: is_earlier,
            connection: Connection::Opening,
            identity: Identity::Unknown,
            last_heard: now,
            is_unlisted: false,
            is_seated: false,
            route: Route::Direct,
            binding: [0; 32],
        }
    }

    pub(super) fn is_connected(&self) -> bool {
        self.connection != Connection::Opening
    }

    pub(super) fn is_spectator(&self) -> bool {
        matches!(self.identity, Identity::Spectator { .. })
    }

    /// Whether each of us has sent its greeting.
    pub(super) fn is_greeted(&self) -> bool {
        self.is_connected() && self.token().is_some()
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

    /// How long it may be silent, when no match needs it.
    pub(super) fn silence_timer(&self, meeting: &Meeting) -> Timer {
        if self.is_unlisted {
            Timer::UnlistedSilence
        } else if meeting.is_quick_match() {
            Timer::StrangerSilence
        } else {
            Timer::Silence
        }
    }

    pub(super) fn has_been_silent_for(&self, timer: Timer, now: Duration) -> bool {
        self.is_connected() && timer.start(self.last_heard).has_passed(now)
    }
}
