//! What we know about one other peer in the room.

use std::time::Duration;

use super::{feed::Feed, meeting::Meeting, setup::EncodedSetup};
use crate::{
    PeerId, Route,
    ping::Ping,
    timer::{Deadline, Timer},
    wire::{Activity, Commit, Greeting, Reveal, SetupHash, Status, Token},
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
    pub(super) ping: Ping,
    /// The last setup that we sent it.
    pub(super) sent_setup: Option<SetupHash>,
    /// The fragments so far of its next message.
    pub(super) partial_message: Vec<u8>,
    /// The same, of its game's next message.
    pub(super) partial_game_message: Vec<u8>,
    /// When it last sent a fragment that was not a message's last.
    pub(super) last_fragment: Option<Duration>,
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
    /// With the setup that it names. `None` only until the first has come.
    pub(super) status: Option<(Status, EncodedSetup)>,
    /// A newer status, whose setup we have yet to get.
    pub(super) pending_status: Option<Status>,
    /// The last that it sent.
    pub(super) received_setup: Option<EncodedSetup>,
    /// Another guest's can arrive before the creator's `Start`, so the latest of each is kept here.
    pub(super) commitment: Option<Commit>,
    pub(super) reveal: Option<Reveal>,
}

impl RemotePlayer {
    pub(super) fn setup(&self) -> Option<&EncodedSetup> {
        self.status.as_ref().map(|(_, setup)| setup)
    }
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
            pending_status: None,
            received_setup: None,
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
            ping: Ping::default(),
            sent_setup: None,
            partial_message: Vec::new(),
            partial_game_message: Vec::new(),
            last_fragment: None,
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
        self.player()?.status.as_ref().map(|(status, _)| status)
    }

    /// The last status that it sent, even if we are still waiting for its setup.
    pub(super) fn latest_status(&self) -> Option<&Status> {
        self.player()?.pending_status.as_ref().or(self.status())
    }

    pub(super) fn setup(&self) -> Option<&EncodedSetup> {
        self.player()?.setup()
    }

    /// Whether it is in a match whose players may change.
    pub(super) fn is_playing(&self) -> bool {
        self.status()
            .is_some_and(|status| status.activity != Activity::None)
    }

    /// How many seats it needs, if it is a player. Until it says, that is taken to be one.
    pub(super) fn seats(&self) -> usize {
        self.status().map_or(1, |status| status.entry.names.len())
    }

    /// Whether a long message of its own is on its way, and so may be holding up others.
    pub(super) fn is_sending_long_message(&self, now: Duration) -> bool {
        self.last_fragment
            .is_some_and(|at| !Timer::Greeting.start(at).has_passed(now))
    }

    /// Whether it has been connected for too long without saying who it is.
    pub(super) fn has_missed_greeting(&self, now: Duration) -> bool {
        let is_introduced = self.is_spectator() || self.status().is_some();
        match self.connection {
            Connection::Open { greeting_deadline } => {
                !is_introduced
                    && greeting_deadline.has_passed(now)
                    && !self.is_sending_long_message(now)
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
