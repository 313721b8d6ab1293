//! Turns what the transport reports into peers and their messages.

use std::time::Duration;

use tracing::{debug, trace};

use super::{Departure, PeerEvent, Peers};
use crate::{
    Channel, Detail, Error, Incoming, PeerId, Transport,
    room::{
        mailbox::GameMessage,
        peer::{Connection, Identity, Peer},
    },
    timer::Timer,
    wire::{
        Datagram, FRAGMENT_BYTES, Fragment, MAX_MESSAGE_BYTES, MAX_PACKET_BYTES, MAX_SEATS,
        Message, is_tick, read, to_bytes,
    },
};

/// For the unfinished messages of all peers together.
const MAX_PARTIAL_BYTES: usize = 96 << 20;

impl Peers {
    pub(in crate::room) fn begin_update(&mut self, now: Duration) {
        self.now = now;
    }

    /// Handles the transport's next event. Returns whether there was one.
    pub(in crate::room) fn receive(&mut self, transport: &mut dyn Transport) -> bool {
        self.outbox.flush(transport, self.now);
        let Some(incoming) = transport.poll(self.now) else {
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

    pub(in crate::room) fn poll_event(&mut self) -> Option<PeerEvent> {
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
            Detail::Routed(peer, route) => {
                self.change(peer, |peer| peer.route = route);
                self.outbox.set_route(peer, route);
            }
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
        let mut greeting = self.greeting.clone();
        greeting.is_later = self.get(id).is_some_and(|peer| peer.was_found_earlier);
        self.outbox.send(id, Channel::Reliable, greeting.to_bytes());
    }

    fn on_packet(&mut self, id: PeerId, channel: Channel, bytes: Vec<u8>) {
        let now = self.now;
        let Some(peer) = self.get_mut(id) else {
            return;
        };
        if bytes.len() > MAX_PACKET_BYTES {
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
                Some(Datagram::Heartbeat(stamps)) => {
                    peer.ping.on_stamps(stamps, now);
                }
                Some(datagram) => self.events.push_back(PeerEvent::Datagram(id, datagram)),
                None => trace!(peer = id.0, "ignoring an unknown datagram"),
            },
            (Channel::Reliable, Identity::Unknown) => self.on_greeting(id, &bytes),
            (Channel::Reliable, _) => match read(&bytes) {
                Some(Message::Fragment(fragment)) => self.on_fragment(id, fragment),
                Some(Message::GameFragment(fragment)) => self.on_game_fragment(id, fragment),
                Some(message) => self.on_message(id, message),
                None => debug!(peer = id.0, "ignoring an unknown message"),
            },
        }
    }

    fn on_greeting(&mut self, id: PeerId, bytes: &[u8]) {
        let theirs = match self.greeting.read_theirs(bytes) {
            Ok(greeting) => greeting,
            Err(error) => {
                self.turn_away_politely(id, error);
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
            self.disconnect(id, Departure::Lost, "it has another peer's token");
            return;
        }

        debug!(peer = id.0, theirs.is_player, "a peer has greeted us");
        let has_lower_token = theirs.token < self.greeting.token;
        let peer = self
            .get_mut(id)
            .expect("only a present peer's packets are read");
        peer.identity = Identity::of(&theirs);
        // After a relay's restart, each of two peers may think that the other came first. Then neither
        // would be the creator.
        if peer.is_earlier && theirs.is_later {
            peer.is_earlier = has_lower_token;
        }
        if peer.is_greeted() {
            self.events.push_back(PeerEvent::Greeted(id));
        }
    }

    fn on_fragment(&mut self, id: PeerId, fragment: Fragment) {
        let now = self.now;
        let from_all: usize = self.iter().map(|peer| peer.partial_message.len()).sum();
        let peer = self
            .get_mut(id)
            .expect("only a present peer's packets are read");
        if !fragment.is_last {
            peer.last_fragment = Some(now);
        }
        // A spectator has no long message to send.
        let may_send = !peer.is_spectator() && from_all <= MAX_PARTIAL_BYTES;
        let max_bytes = if may_send { MAX_MESSAGE_BYTES } else { 0 };
        let joined = join(&mut peer.partial_message, fragment, max_bytes);
        if let Some(bytes) = self.answer_fragment(id, joined) {
            match read(&bytes) {
                Some(message) => self.on_message(id, message),
                None => debug!(peer = id.0, "ignoring an unknown message"),
            }
        }
    }

    fn on_game_fragment(&mut self, id: PeerId, fragment: Fragment) {
        let peer = self
            .get_mut(id)
            .expect("only a present peer's packets are read");
        let joined = join(
            &mut peer.partial_game_message,
            fragment,
            GameMessage::MAX_BYTES,
        );
        if let Some(bytes) = self.answer_fragment(id, joined) {
            self.events.push_back(PeerEvent::GameMessage(id, bytes));
        }
    }

    fn answer_fragment(
        &mut self,
        id: PeerId,
        joined: Result<Option<Vec<u8>>, Error>,
    ) -> Option<Vec<u8>> {
        match joined {
            Ok(whole) => {
                self.outbox
                    .send(id, Channel::Reliable, to_bytes(&Message::FragmentReceived));
                whole
            }
            Err(error) => {
                self.turn_away(id, error);
                None
            }
        }
    }

    fn on_message(&mut self, id: PeerId, message: Message) {
        let peer = self
            .get_mut(id)
            .expect("only a present peer's packets are read");
        match (&mut peer.identity, message) {
            (_, Message::Goodbye) => self.disconnect(id, Departure::SaidGoodbye, "it said goodbye"),
            (_, Message::FragmentReceived) => self.outbox.on_fragment_received(id),
            (_, Message::WantSetup) => self.send_setup(id),
            (Identity::Spectator { feed, .. }, Message::More) => feed.on_more(),
            (Identity::Player(player), Message::Commit(commit))
                if commit.secrets.len() <= MAX_SEATS =>
            {
                player.commitment = Some(commit);
            }
            (Identity::Player(player), Message::Reveal(reveal)) => player.reveal = Some(reveal),
            (Identity::Player(_), message) => {
                self.events.push_back(PeerEvent::Message(id, message))
            }
            _ => debug!(peer = id.0, "ignoring a player's message from a spectator"),
        }
    }
}

/// Adds a fragment to those before it. Returns the whole message, if this was its last.
fn join(
    partial: &mut Vec<u8>,
    fragment: Fragment,
    max_bytes: usize,
) -> Result<Option<Vec<u8>>, Error> {
    // Small fragments would let a peer put off its deadlines for ever, at no cost.
    let is_short = !fragment.is_last && fragment.bytes.len() < FRAGMENT_BYTES;
    if is_short || partial.len() + fragment.bytes.len() > max_bytes {
        return Err(Error::Protocol(
            "sent a message that is too long, or badly cut".into(),
        ));
    }
    partial.extend(fragment.bytes);
    Ok(fragment.is_last.then(|| std::mem::take(partial)))
}
