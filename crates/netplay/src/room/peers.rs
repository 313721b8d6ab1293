//! Who else is in the room. This owns the transport: it greets each peer, drops those that are
//! incompatible or silent, and turns the bytes of the rest into [`PeerEvent`]s.

use std::{collections::VecDeque, time::Duration};

use tracing::{debug, trace};
use twinwell_codec::decode;

use super::{
    feed::Feed,
    peer::{Connection, Identity, Peer, RemotePlayer, SeedPart},
};
use crate::{
    Channel, Error, Incoming, PeerId, Transport,
    timer::{Deadline, Timer},
    wire::{Datagram, Greeting, MAX_MESSAGE_BYTES, Message, Status, Token, to_bytes},
};

pub(super) enum PeerEvent {
    /// We have greeted this peer, and can now send it messages.
    Connected(PeerId),
    Datagram(PeerId, Datagram),
    /// Only a player's messages are passed on.
    Message(PeerId, Message),
    Gone {
        peer: PeerId,
        token: Option<Token>,
    },
}

pub(super) struct Peers {
    transport: Box<dyn Transport>,
    greeting: Greeting,
    /// In the order in which we found them.
    present: Vec<Peer>,
    refused: Vec<Refused>,
    events: VecDeque<PeerEvent>,
    next_heartbeat: Deadline,
    /// Why signalling has ended. It becomes the room's error whenever a seat is empty.
    discovery_error: Option<Error>,
    /// Why we could not meet someone who was here first. It becomes the room's error if we do not
    /// meet enough players without them.
    meeting_error: Option<Error>,
    /// Why the latest newcomer could not join.
    notice: Option<Error>,
    now: Duration,
}

/// A peer who is no longer in the room, but stays connected while it reads why.
struct Refused {
    peer: PeerId,
    disconnect_at: Deadline,
}

impl Peers {
    pub(super) fn new(transport: Box<dyn Transport>, greeting: Greeting) -> Self {
        Self {
            transport,
            greeting,
            present: Vec::new(),
            refused: Vec::new(),
            events: VecDeque::new(),
            next_heartbeat: Deadline::default(),
            discovery_error: None,
            meeting_error: None,
            notice: None,
            now: Duration::ZERO,
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Peer> {
        self.present.iter()
    }

    pub(super) fn get(&self, id: PeerId) -> Option<&Peer> {
        self.iter().find(|peer| peer.id == id)
    }

    pub(super) fn transport(&mut self) -> &mut dyn Transport {
        &mut *self.transport
    }

    pub(super) fn take_notice(&mut self) -> Option<Error> {
        self.notice.take()
    }

    /// Fails if waiting is of no use. A peer whom we refused gets time to read our greeting first.
    pub(super) fn check_more_can_join(&self) -> Result<(), Error> {
        match self
            .meeting_error
            .as_ref()
            .or(self.discovery_error.as_ref())
        {
            Some(error) if self.refused.is_empty() => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// Call this once we have met enough players. Whoever we could not meet was then not needed, and
    /// must not fail the room when one of those players leaves.
    pub(super) fn demote_meeting_error(&mut self) {
        if let Some(error) = self.meeting_error.take() {
            debug!(%error, "carrying on without a peer who was here first");
            self.notice = Some(error);
        }
    }

    /// A peer that is not connected yet gets nothing.
    pub(super) fn tell(&mut self, id: PeerId, message: &Message) {
        if self.get(id).is_some_and(Peer::is_connected) {
            self.transport
                .send(id, Channel::Reliable, to_bytes(message));
        }
    }

    pub(super) fn tell_all(&mut self, message: &Message) {
        for peer in self.present.iter().filter(|peer| peer.is_connected()) {
            self.transport
                .send(peer.id, Channel::Reliable, to_bytes(message));
        }
    }

    /// Sends each spectator the message that `next` takes from its feed, if there is one.
    pub(super) fn feed_spectators(&mut self, mut next: impl FnMut(&mut Feed) -> Option<Message>) {
        for peer in self.present.iter_mut().filter(|peer| peer.is_connected()) {
            if let Identity::Spectator { feed, .. } = &mut peer.identity
                && let Some(message) = next(feed)
            {
                self.transport
                    .send(peer.id, Channel::Reliable, to_bytes(&message));
            }
        }
    }

    pub(super) fn begin_update(&mut self, now: Duration) {
        self.now = now;
    }

    /// Handles the transport's next event. Returns whether there was one.
    pub(super) fn receive(&mut self) -> bool {
        let Some(incoming) = self.transport.poll(self.now) else {
            return false;
        };
        match incoming {
            Incoming::Found { peer, earlier } => self.on_found(peer, earlier),
            Incoming::Connected(peer) => self.on_connected(peer),
            Incoming::Packet(peer, channel, bytes) => self.on_packet(peer, channel, &bytes),
            Incoming::Unreachable(peer) => self.turn_away(peer, Error::NoRoute),
            Incoming::Unlisted(peer) => {
                if let Some(peer) = self.get_mut(peer) {
                    peer.is_unlisted = true;
                }
            }
            Incoming::Left(peer) => self.disconnect(peer, "its connection ended"),
            Incoming::DiscoveryEnded(error) => {
                debug!(error = error.for_log(), "no more peers can join");
                self.discovery_error = Some(error);
            }
        }
        true
    }

    pub(super) fn poll_event(&mut self) -> Option<PeerEvent> {
        self.events.pop_front()
    }

    /// Sends heartbeats, and drops the peers whose time is up. An opponent needs no heartbeat, since
    /// the match sends it a datagram every frame.
    pub(super) fn handle_timers(&mut self, is_opponent: impl Fn(PeerId) -> bool) {
        let now = self.now;
        if !self.next_heartbeat.has_passed(now) {
            return;
        }
        self.next_heartbeat = Timer::Heartbeat.start(now);

        for refused in self
            .refused
            .extract_if(.., |refused| refused.disconnect_at.has_passed(now))
        {
            self.transport.disconnect(refused.peer);
        }
        // Backwards, since a peer may be removed on the way.
        for index in (0..self.present.len()).rev() {
            let peer = &self.present[index];
            let id = peer.id;
            if peer.has_missed_greeting(now) || peer.has_been_silent_too_long(now, is_opponent(id))
            {
                self.on_silent(index);
            } else if peer.is_connected() && !is_opponent(id) {
                self.transport
                    .send(id, Channel::Unreliable, to_bytes(&Datagram::Heartbeat));
            }
        }
    }

    pub(super) fn set_status(&mut self, id: PeerId, status: Status) {
        let Some(Identity::Player(player)) = self.get_mut(id).map(|peer| &mut peer.identity) else {
            return;
        };
        if status.entry.token != player.token {
            self.turn_away(id, Error::Protocol("spoke for another player".into()));
            return;
        }
        debug!(
            peer = id.0,
            status.ready, status.is_creator, "a player's status has changed"
        );
        player.status = Some(status);
    }

    /// Drops a peer whom we cannot play with, and keeps the reason for the user.
    pub(super) fn turn_away(&mut self, id: PeerId, error: Error) {
        self.report(id, error);
        self.disconnect(id, "we cannot play with it");
    }

    /// Takes a peer out of the room, but leaves it time to read our last message.
    pub(super) fn refuse(&mut self, id: PeerId, why: &str) {
        if self.remove(id, why) {
            let disconnect_at = Timer::Refusal.start(self.now);
            self.refused.push(Refused {
                peer: id,
                disconnect_at,
            });
        }
    }

    fn disconnect(&mut self, id: PeerId, why: &str) {
        if self.remove(id, why) {
            self.transport.disconnect(id);
        }
    }

    /// Returns whether the peer was present.
    fn remove(&mut self, id: PeerId, why: &str) -> bool {
        let Some(index) = self.present.iter().position(|peer| peer.id == id) else {
            return false;
        };
        debug!(peer = id.0, "a peer is out of the room: {why}");
        let token = self.present.remove(index).token();
        self.events.push_back(PeerEvent::Gone { peer: id, token });
        true
    }

    /// Those already in the room carry on without a newcomer, but the newcomer has nobody to meet.
    fn report(&mut self, id: PeerId, error: Error) {
        let Some(peer) = self.get(id) else {
            return;
        };
        debug!(peer = id.0, peer.is_earlier, %error, "cannot meet a peer");
        if peer.is_earlier {
            self.meeting_error = Some(error);
        } else {
            self.notice = Some(error);
        }
    }

    fn get_mut(&mut self, id: PeerId) -> Option<&mut Peer> {
        self.present.iter_mut().find(|peer| peer.id == id)
    }

    fn on_found(&mut self, id: PeerId, is_earlier: bool) {
        if self.get(id).is_none() {
            self.present.push(Peer::new(id, is_earlier, self.now));
        }
    }

    fn on_connected(&mut self, id: PeerId) {
        let now = self.now;
        let is_refused = self.refused.iter().any(|refused| refused.peer == id);
        match self.get_mut(id) {
            Some(peer) if peer.is_connected() => return,
            Some(peer) => {
                peer.connection = Connection::Open {
                    greeting_deadline: Timer::Greeting.start(now),
                };
                peer.last_heard = now;
                self.events.push_back(PeerEvent::Connected(id));
            }
            // We have refused its greeting already. Ours will tell it why.
            None if is_refused => {}
            None => return,
        }
        debug!(peer = id.0, "greeting a peer");
        self.transport
            .send(id, Channel::Reliable, self.greeting.to_bytes());
    }

    fn on_silent(&mut self, index: usize) {
        let peer = &self.present[index];
        // A spectator cannot tell whether it has lost a player or only another spectator.
        if matches!(peer.identity, Identity::Unknown) && self.greeting.is_player {
            self.turn_away(
                peer.id,
                Error::Protocol("stopped answering before it said who it is".into()),
            );
        } else {
            self.disconnect(peer.id, "it has been silent for too long");
        }
    }

    fn on_packet(&mut self, id: PeerId, channel: Channel, bytes: &[u8]) {
        let now = self.now;
        let Some(peer) = self.get_mut(id) else {
            return;
        };
        if bytes.len() > MAX_MESSAGE_BYTES {
            trace!(
                peer = id.0,
                bytes = bytes.len(),
                "ignoring a packet that is too long"
            );
            return;
        }
        peer.last_heard = now;

        match (channel, &peer.identity) {
            (Channel::Unreliable, _) => match decode(bytes) {
                Some(datagram) => self.events.push_back(PeerEvent::Datagram(id, datagram)),
                None => trace!(peer = id.0, "ignoring an unknown datagram"),
            },
            (Channel::Reliable, Identity::Unknown) => self.on_greeting(id, bytes),
            (Channel::Reliable, _) => match decode(bytes) {
                Some(message) => self.on_message(id, message),
                None => debug!(peer = id.0, "ignoring an unknown message"),
            },
        }
    }

    fn on_greeting(&mut self, id: PeerId, bytes: &[u8]) {
        let Greeting {
            token, is_player, ..
        } = match self.greeting.read_theirs(bytes) {
            Ok(greeting) => greeting,
            Err(error) => {
                self.report(id, error);
                self.refuse(id, "it is incompatible");
                return;
            }
        };
        if !is_player && !self.greeting.is_player {
            self.disconnect(id, "two spectators have nothing to say to each other");
            return;
        }
        if token == self.greeting.token || self.iter().any(|peer| peer.token() == Some(token)) {
            self.disconnect(id, "it has another peer's token");
            return;
        }

        debug!(peer = id.0, is_player, "a peer has greeted us");
        let peer = self
            .get_mut(id)
            .expect("only a present peer's packets are read");
        peer.identity = if is_player {
            Identity::Player(RemotePlayer {
                token,
                status: None,
                commitment: None,
                share: None,
            })
        } else {
            Identity::Spectator {
                token,
                feed: Feed::new(),
            }
        };
    }

    fn on_message(&mut self, id: PeerId, message: Message) {
        let peer = self
            .get_mut(id)
            .expect("only a present peer's packets are read");
        match (&mut peer.identity, message) {
            (_, Message::Goodbye) => self.disconnect(id, "it said goodbye"),
            (Identity::Spectator { feed, .. }, Message::More) => feed.on_more(),
            (Identity::Player(player), Message::Commit { match_id, hash }) => {
                player.commitment = Some(SeedPart {
                    match_id,
                    bytes: hash,
                });
            }
            (Identity::Player(player), Message::Reveal { match_id, share }) => {
                player.share = Some(SeedPart {
                    match_id,
                    bytes: share,
                });
            }
            (Identity::Player(_), message) => {
                self.events.push_back(PeerEvent::Message(id, message))
            }
            _ => debug!(peer = id.0, "ignoring a player's message from a spectator"),
        }
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        self.tell_all(&Message::Goodbye);
    }
}
