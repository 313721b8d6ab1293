//! A player's side of a room: the lobby, the matches that it starts, and their spectators.

use std::time::Duration;

use tracing::debug;
use twinwell_core::Simulation;

use super::{
    lobby::Lobby,
    peer::Identity,
    peers::{PeerEvent, Peers},
    profile::Profile,
};
use crate::{
    Error, PeerId, Session, Turn,
    timer::{Deadline, Timer},
    wire::{Message, Token},
};

pub(super) struct Player<G: Simulation> {
    pub(super) lobby: Lobby<G>,
    /// `None` before the first match.
    matches: Option<Matches<G>>,
}

struct Matches<G: Simulation> {
    count: u32,
    /// Running or ended.
    latest: Session<G>,
    /// Kept for spectators who have yet to receive its end.
    previous: Option<Session<G>>,
    /// Starts again on each update of a match, so it runs out that long after the match's end.
    spectator_grace: Deadline,
}

impl<G: Simulation> Player<G> {
    pub(super) fn new(token: Token, profile: &Profile<G>) -> Result<Self, Error> {
        Ok(Self {
            lobby: Lobby::new(token, profile)?,
            matches: None,
        })
    }

    pub(super) fn session(&self) -> Option<&Session<G>> {
        self.matches.as_ref().map(|matches| &matches.latest)
    }

    pub(super) fn matches(&self) -> u32 {
        self.matches.as_ref().map_or(0, |matches| matches.count)
    }

    pub(super) fn is_in_match(&self) -> bool {
        self.session().is_some_and(|session| !session.has_ended())
    }

    pub(super) fn can_leave(&self, peers: &Peers, now: Duration) -> bool {
        let Some(matches) = &self.matches else {
            return true;
        };
        let spectators_have_it = peers.iter().all(|peer| match &peer.identity {
            Identity::Spectator { feed, .. } => feed.has_all_of(matches.latest.id()),
            Identity::Unknown | Identity::Player(_) => true,
        });
        matches.latest.is_settled()
            && (spectators_have_it || matches.spectator_grace.has_passed(now))
    }

    pub(super) fn resign(&mut self, peers: &mut Peers) {
        if let Some(session) = self.session_mut() {
            session.resign(peers.transport());
        }
    }

    pub(super) fn begin_update(&mut self, now: Duration) {
        if let Some(session) = self.session_mut() {
            session.begin_update(now);
        }
    }

    pub(super) fn on_event(
        &mut self,
        peers: &mut Peers,
        event: PeerEvent,
        now: Duration,
    ) -> Result<(), Error> {
        match event {
            PeerEvent::Connected(peer) => peers.tell(peer, &Message::Status(self.lobby.status())),
            PeerEvent::Datagram(peer, datagram) => {
                if let Some(session) = self.session_mut() {
                    session.on_datagram(peer, datagram);
                }
            }
            PeerEvent::Message(peer, message) => self.on_message(peers, peer, message, now)?,
            PeerEvent::Gone { peer, token } => {
                if let Some(token) = token {
                    self.lobby.on_player_gone(peers, token);
                }
                if let Some(session) = self.session_mut() {
                    session.on_peer_gone(peer, peers.transport());
                }
            }
        }
        Ok(())
    }

    pub(super) fn update(
        &mut self,
        peers: &mut Peers,
        now: Duration,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        if let Some(matches) = &mut self.matches {
            matches.latest.update(peers.transport(), input);
            if !matches.latest.has_ended() {
                matches.spectator_grace = Timer::SpectatorGrace.start(now);
            }
        }
        if let Some(session) = self.lobby.update(peers, now)? {
            self.begin_match(session);
        }
        if let Some(Matches {
            latest, previous, ..
        }) = &self.matches
        {
            peers.feed_spectators(|feed| {
                feed.next_part(previous.as_ref(), latest, now)
                    .map(Message::Part)
            });
        }
        Ok(())
    }

    fn on_message(
        &mut self,
        peers: &mut Peers,
        peer: PeerId,
        message: Message,
        now: Duration,
    ) -> Result<(), Error> {
        // The creator is the first player to have arrived, so nobody later can speak as one.
        let may_be_creator = peers.get(peer).is_some_and(|peer| peer.is_earlier);
        let is_accepted = may_be_creator && !self.is_in_match();
        match message {
            Message::Full if is_accepted => return Err(Error::RoomFull),
            Message::Start(start) if is_accepted => self.lobby.on_start(peers, peer, start, now)?,
            Message::Full | Message::Start(_) => {
                debug!(peer = peer.0, "ignoring a creator's message")
            }
            Message::Cancel { match_id } => self.lobby.on_cancel(peers, peer, match_id),
            message => match self.session_mut() {
                Some(session) => session.on_message(peer, message, peers.transport()),
                None => debug!(
                    peer = peer.0,
                    "ignoring a match's message before the first match"
                ),
            },
        }
        Ok(())
    }

    fn begin_match(&mut self, session: Session<G>) {
        debug_assert!(!self.is_in_match(), "nobody is ready during a match");
        self.matches = Some(Matches {
            count: self.matches() + 1,
            latest: session,
            previous: self.matches.take().map(|matches| matches.latest),
            spectator_grace: Deadline::default(),
        });
    }

    fn session_mut(&mut self) -> Option<&mut Session<G>> {
        self.matches.as_mut().map(|matches| &mut matches.latest)
    }
}
