//! Who else is in the room. This owns the transport: it greets each peer, drops those that are
//! incompatible or silent, and turns the bytes of the rest into [`PeerEvent`]s.

use std::{collections::VecDeque, time::Duration};

use tracing::{debug, trace};

use super::{
    feed::Feed,
    meeting::{Meeting, Stage},
    peer::{Connection, Identity, Peer, SeedCommitment},
};
use crate::{
    Advice, Channel, Detail, Error, Incoming, PeerId, Transport,
    session::Ends,
    timer::{Deadline, Timer},
    wire::{
        Datagram, Greeting, MAX_MESSAGE_BYTES, Message, Status, Token, is_tick, read, to_bytes,
    },
};

/// As many as a room holds.
const MAX_LOST: usize = 40;

pub(super) enum PeerEvent {
    /// We and this peer have greeted each other, so we can send it messages.
    Greeted(PeerId),
    /// Only the match can decode it.
    Tick(PeerId, Vec<u8>),
    Datagram(PeerId, Datagram),
    /// Only a player's messages are passed on.
    Message(PeerId, Message),
    Gone {
        peer: PeerId,
        token: Option<Token>,
        departure: Departure,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Departure {
    SaidGoodbye,
    /// It fell silent or its connection ended, so it may come back.
    Lost,
    /// We would not, or could not, have it here.
    Dismissed,
}

pub(super) struct Peers {
    pub(super) meeting: Meeting,
    transport: Box<dyn Transport>,
    greeting: Greeting,
    /// In the order in which we found them.
    present: Vec<Peer>,
    refused: Vec<Refused>,
    /// Those who went with no goodbye, the latest first.
    lost: VecDeque<PeerId>,
    events: VecDeque<PeerEvent>,
    next_heartbeat: Deadline,
    now: Duration,
}

/// A peer who is no longer in the room, but stays connected while it reads why.
struct Refused {
    peer: PeerId,
    disconnect_at: Deadline,
}

// Reading and sending.
impl Peers {
    pub(super) fn new(transport: Box<dyn Transport>, greeting: Greeting) -> Self {
        Self {
            meeting: Meeting::default(),
            transport,
            greeting,
            present: Vec::new(),
            refused: Vec::new(),
            lost: VecDeque::new(),
            events: VecDeque::new(),
            next_heartbeat: Deadline::default(),
            now: Duration::ZERO,
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Peer> {
        self.present.iter()
    }

    /// A peer may be a player until it says otherwise.
    pub(super) fn players(&self) -> impl Iterator<Item = &Peer> {
        self.iter().filter(|peer| !peer.is_spectator())
    }

    pub(super) fn get(&self, id: PeerId) -> Option<&Peer> {
        self.iter().find(|peer| peer.id == id)
    }

    pub(super) fn transport(&mut self) -> &mut dyn Transport {
        &mut *self.transport
    }

    pub(super) fn stage(&self) -> Stage {
        let is_met = |peer: &&Peer| peer.status().is_some();
        let is_heard = |peer: &Peer| !peer.has_been_silent_for(Timer::SeatHold, self.now);
        match self.meeting.relay_stage() {
            _ if self.players().filter(is_met).any(is_heard) => Stage::Connected,
            Stage::Waiting if self.players().next().is_some() => Stage::Connecting,
            stage => stage,
        }
    }

    /// The connection from us to a player.
    pub(super) fn ends_towards(&self, id: PeerId) -> Option<Ends> {
        let peer = self.get(id)?;
        Some(Ends {
            sender: self.greeting.token,
            receiver: peer.player()?.token,
            binding: peer.binding,
        })
    }

    /// Fails if waiting is of no use. A peer whom we refused gets time to read our greeting first.
    pub(super) fn check_more_can_join(&self, wait: Duration) -> Result<(), Error> {
        match self.meeting.dead_end(wait, self.now) {
            Some(error) if self.refused.is_empty() => Err(error.clone()),
            _ => Ok(()),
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
        for peer in self.present.iter().filter(|peer| peer.is_greeted()) {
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

    /// Asks `has_seat` about each player in order of arrival, and tells the transport of new ones.
    pub(super) fn seat(&mut self, mut has_seat: impl FnMut(&Peer) -> bool) {
        for peer in self.present.iter_mut().filter(|peer| !peer.is_spectator()) {
            if has_seat(peer) && peer.status().is_some() && !peer.is_seated {
                peer.is_seated = true;
                self.transport.advise(Advice::Seated(peer.id));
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

    fn get_mut(&mut self, id: PeerId) -> Option<&mut Peer> {
        self.present.iter_mut().find(|peer| peer.id == id)
    }
}

// Dropping peers.
impl Peers {
    /// Sends heartbeats, and drops the peers whose time is up.
    ///
    /// A match decides for itself how long it waits for those who are `needed`. Those who `get_ticks`
    /// need no heartbeat.
    pub(super) fn handle_timers(
        &mut self,
        is_needed: impl Fn(PeerId) -> bool,
        gets_ticks: impl Fn(PeerId) -> bool,
    ) {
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
            let is_silent = peer.has_been_silent_for(peer.silence_timer(&self.meeting), now);
            if !is_needed(id) && (is_silent || peer.has_missed_greeting(now)) {
                self.on_silent(index);
            } else if peer.is_connected() && !gets_ticks(id) {
                self.transport
                    .send(id, Channel::Unreliable, to_bytes(&Datagram::Heartbeat));
            }
        }
    }

    /// Drops a peer whom we cannot play with, and keeps the reason for the user.
    pub(super) fn turn_away(&mut self, id: PeerId, error: Error) {
        self.report(id, error);
        self.dismiss(id, "we cannot play with it");
    }

    pub(super) fn refuse_as_full(&mut self, id: PeerId) {
        self.tell(id, &Message::Full);
        self.refuse(id, "there is no seat for it");
    }

    pub(super) fn dismiss(&mut self, id: PeerId, why: &str) {
        self.disconnect(id, Departure::Dismissed, why);
    }

    /// Call this while we are short of players. Any of the lost may be one, and may still be there.
    pub(super) fn look_for_lost_peers(&mut self) {
        for peer in self.lost.drain(..) {
            self.transport.advise(Advice::Missing(peer));
        }
    }

    /// Leaves with no goodbye, so that the others keep our seat.
    pub(super) fn forget_all(&mut self) {
        self.present.clear();
    }

    /// Takes a peer out of the room, but leaves it time to read our last message.
    fn refuse(&mut self, id: PeerId, why: &str) {
        if self.remove(id, Departure::Dismissed, why) {
            let disconnect_at = Timer::Refusal.start(self.now);
            self.refused.push(Refused {
                peer: id,
                disconnect_at,
            });
        }
    }

    fn disconnect(&mut self, id: PeerId, departure: Departure, why: &str) {
        if self.remove(id, departure, why) {
            self.transport.disconnect(id);
            if departure == Departure::Lost {
                self.lost.truncate(MAX_LOST - 1);
                self.lost.push_front(id);
            }
        }
    }

    /// Returns whether the peer was present.
    fn remove(&mut self, id: PeerId, departure: Departure, why: &str) -> bool {
        let Some(index) = self.present.iter().position(|peer| peer.id == id) else {
            return false;
        };
        debug!(peer = id.0, "a peer is out of the room: {why}");
        let token = self.present.remove(index).token();
        self.meeting.on_peer_gone();
        self.events.push_back(PeerEvent::Gone {
            peer: id,
            token,
            departure,
        });
        true
    }

    fn report(&mut self, id: PeerId, error: Error) {
        if let Some(peer) = self.get(id) {
            debug!(peer = id.0, peer.is_earlier, %error, "cannot meet a peer");
            self.meeting.on_peer_missed(peer.is_earlier, error);
        }
    }

    /// Even an earlier peer that never spoke is no reason to leave. It may be our own crashed self.
    fn on_silent(&mut self, index: usize) {
        let peer = &self.present[index];
        let id = peer.id;
        // A spectator cannot tell whether it has lost a player or only another spectator.
        if matches!(peer.identity, Identity::Unknown) && self.greeting.is_player {
            let problem = "stopped answering before it said who it is";
            self.meeting.on_notice(Error::Protocol(problem.into()));
        }
        self.disconnect(id, Departure::Lost, "it has been silent for too long");
    }
}

// Receiving.
impl Peers {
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
            Incoming::Packet(peer, channel, bytes) => self.on_packet(peer, channel, bytes),
            Incoming::Unreachable(peer) => self.turn_away(peer, Error::NoRoute),
            Incoming::Unlisted(peer) => self.change(peer, |peer| peer.is_unlisted = true),
            Incoming::Left(peer) => self.disconnect(peer, Departure::Lost, "its connection ended"),
            Incoming::DiscoveryEnded(error) => self.meeting.on_discovery_ended(error),
            Incoming::Detail(detail) => self.on_detail(detail),
        }
        true
    }

    pub(super) fn poll_event(&mut self) -> Option<PeerEvent> {
        self.events.pop_front()
    }

    fn on_detail(&mut self, detail: Detail) {
        match detail {
            Detail::FindingRelays => self.meeting.on_finding_relays(),
            Detail::RelayReached => self.meeting.on_relay_reached(),
            Detail::RelayLost(error) => self.meeting.on_relay_lost(error, self.now),
            Detail::Queued(waiting) => self.meeting.on_queued(waiting),
            Detail::Paired(code) => self.meeting.on_paired(code),
            Detail::Notice(error) => self.meeting.on_notice(error),
            Detail::Listed(peer) => self.change(peer, |peer| peer.is_unlisted = false),
            Detail::Routed(peer, route) => self.change(peer, |peer| peer.route = route),
            Detail::Bound(peer, binding) => self.change(peer, |peer| peer.binding = binding),
            Detail::Refused(peer, error) => self.turn_away(peer, error),
        }
    }

    fn change(&mut self, id: PeerId, change: impl FnOnce(&mut Peer)) {
        if let Some(peer) = self.get_mut(id) {
            change(peer);
        }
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
                if peer.is_greeted() {
                    self.events.push_back(PeerEvent::Greeted(id));
                }
            }
            // We have refused its greeting already. Ours will tell it why.
            None if is_refused => {}
            None => return,
        }
        debug!(peer = id.0, "greeting a peer");
        self.transport
            .send(id, Channel::Reliable, self.greeting.to_bytes());
    }

    fn on_packet(&mut self, id: PeerId, channel: Channel, bytes: Vec<u8>) {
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
            (Channel::Unreliable, _) if is_tick(&bytes) => {
                self.events.push_back(PeerEvent::Tick(id, bytes))
            }
            (Channel::Unreliable, _) => match read(&bytes) {
                Some(datagram) => self.events.push_back(PeerEvent::Datagram(id, datagram)),
                None => trace!(peer = id.0, "ignoring an unknown datagram"),
            },
            (Channel::Reliable, Identity::Unknown) => self.on_greeting(id, &bytes),
            (Channel::Reliable, _) => match read(&bytes) {
                Some(message) => self.on_message(id, message),
                None => debug!(peer = id.0, "ignoring an unknown message"),
            },
        }
    }

    fn on_greeting(&mut self, id: PeerId, bytes: &[u8]) {
        let theirs = match self.greeting.read_theirs(bytes) {
            Ok(greeting) => greeting,
            Err(error) => {
                self.report(id, error);
                self.refuse(id, "it is incompatible");
                return;
            }
        };
        if !theirs.is_player && !self.greeting.is_player {
            self.dismiss(id, "two spectators have nothing to say to each other");
            return;
        }
        // A peer whose connection has died may come again by another.
        let is_its_owner = |peer: &Peer| {
            peer.token() == Some(theirs.token)
                && !peer.has_been_silent_for(Timer::SeatHold, self.now)
        };
        if theirs.token == self.greeting.token || self.iter().any(is_its_owner) {
            self.dismiss(id, "it has another peer's token");
            return;
        }

        debug!(peer = id.0, theirs.is_player, "a peer has greeted us");
        let peer = self
            .get_mut(id)
            .expect("only a present peer's packets are read");
        peer.identity = Identity::of(&theirs);
        if peer.is_greeted() {
            self.events.push_back(PeerEvent::Greeted(id));
        }
    }

    fn on_message(&mut self, id: PeerId, message: Message) {
        let peer = self
            .get_mut(id)
            .expect("only a present peer's packets are read");
        match (&mut peer.identity, message) {
            (_, Message::Goodbye) => self.disconnect(id, Departure::SaidGoodbye, "it said goodbye"),
            (Identity::Spectator { feed, .. }, Message::More) => feed.on_more(),
            (Identity::Player(player), Message::Commit { match_id, hash }) => {
                player.commitment = Some(SeedCommitment { match_id, hash });
            }
            (Identity::Player(player), Message::Reveal(reveal)) => player.reveal = Some(reveal),
            (Identity::Player(_), message) => {
                self.events.push_back(PeerEvent::Message(id, message))
            }
            _ => debug!(peer = id.0, "ignoring a player's message from a spectator"),
        }
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        for peer in self.present.iter().filter(|peer| peer.is_connected()) {
            self.transport
                .send(peer.id, Channel::Reliable, to_bytes(&Message::Goodbye));
        }
    }
}
