//! All that a room asks of its transport, kept until the room passes it on.
//!
//! So only the room touches the transport, and the rest need not know its type.
//!
//! A long reliable message, such as a setup or a snapshot, would swamp the link and hold up the
//! ticks. It goes in fragments, of which only a few may be unacknowledged. The messages after it wait
//! their turn, so that all still arrive in order. A game's own messages always go that way, since we
//! cannot know how many it will send.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use crate::{
    Advice, Channel, PeerId, Route, Transport,
    wire::{FRAGMENT_BYTES, Fragment, Message, to_bytes},
};

/// For each peer. It gives 640 kB a second at a round trip of 100 ms.
const MAX_UNACKNOWLEDGED_BYTES: usize = 4 * FRAGMENT_BYTES;
/// A relay counts no packet as less than this.
const MIN_COUNTED_BYTES: usize = 128;
/// For all peers together. With spectators' feeds, this stays within what a relay will carry.
const RELAY_BYTES_PER_SECOND: u32 = 96_000;
/// How far fragments may run ahead of that rate: about 2 MB.
const RELAY_BURST: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(crate) struct Outbox {
    commands: VecDeque<Command>,
    backlogs: BTreeMap<PeerId, Backlog>,
    relayed_peers: Vec<PeerId>,
    /// When the fragments so far would all have left, at the relay's rate.
    relay_busy_until: Duration,
}

enum Command {
    Send(PeerId, Channel, Vec<u8>),
    Disconnect(PeerId),
    Advise(Advice),
}

/// The reliable messages that wait to go to one peer.
#[derive(Default)]
struct Backlog {
    messages: VecDeque<Vec<u8>>,
    /// How much of the first has gone.
    sent_bytes: usize,
    /// How much has yet to go, with each message counted as at least `MIN_COUNTED_BYTES`.
    waiting_bytes: usize,
    /// The counted size of each fragment that has not been acknowledged.
    unacknowledged: VecDeque<usize>,
}

impl Outbox {
    /// Sends a message reliably, after all those before it.
    pub(crate) fn tell(&mut self, peer: PeerId, message: &Message) {
        let bytes = to_bytes(message);
        let is_games = matches!(message, Message::Game(_));
        if is_games || bytes.len() > FRAGMENT_BYTES || self.waiting_bytes(peer) > 0 {
            let backlog = self.backlogs.entry(peer).or_default();
            backlog.waiting_bytes += bytes.len().max(MIN_COUNTED_BYTES);
            backlog.messages.push_back(bytes);
        } else {
            self.send(peer, Channel::Reliable, bytes);
        }
    }

    /// Sends a packet at once, ahead of any message that waits.
    pub(crate) fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        self.commands.push_back(Command::Send(peer, channel, bytes));
    }

    pub(crate) fn disconnect(&mut self, peer: PeerId) {
        self.backlogs.remove(&peer);
        self.set_route(peer, Route::Direct);
        self.commands.push_back(Command::Disconnect(peer));
    }

    pub(crate) fn advise(&mut self, advice: Advice) {
        self.commands.push_back(Command::Advise(advice));
    }

    pub(crate) fn set_route(&mut self, peer: PeerId, route: Route) {
        self.relayed_peers.retain(|&other| other != peer);
        if route == Route::Relay {
            self.relayed_peers.push(peer);
        }
    }

    pub(crate) fn on_fragment_received(&mut self, peer: PeerId) {
        if let Some(backlog) = self.backlogs.get_mut(&peer) {
            backlog.unacknowledged.pop_front();
        }
    }

    pub(crate) fn waiting_bytes(&self, peer: PeerId) -> usize {
        self.backlogs
            .get(&peer)
            .map_or(0, |backlog| backlog.waiting_bytes)
    }

    /// Passes on all that may go now.
    pub(crate) fn flush(&mut self, transport: &mut dyn Transport, now: Duration) {
        for command in self.commands.drain(..) {
            match command {
                Command::Send(peer, channel, bytes) => transport.send(peer, channel, bytes),
                Command::Disconnect(peer) => transport.disconnect(peer),
                Command::Advise(advice) => transport.advise(advice),
            }
        }

        for (&peer, backlog) in &mut self.backlogs {
            let is_relayed = self.relayed_peers.contains(&peer);
            while (!is_relayed || self.relay_busy_until <= now + RELAY_BURST)
                && let Some(fragment) = backlog.take_fragment()
            {
                if is_relayed {
                    let bytes = fragment.bytes.len().max(MIN_COUNTED_BYTES);
                    let time = Duration::from_secs(bytes as u64) / RELAY_BYTES_PER_SECOND;
                    self.relay_busy_until = self.relay_busy_until.max(now) + time;
                }
                transport.send(
                    peer,
                    Channel::Reliable,
                    to_bytes(&Message::Fragment(fragment)),
                );
            }
        }
    }
}

impl Backlog {
    /// `None` if nothing waits, or if enough is on its way.
    fn take_fragment(&mut self) -> Option<Fragment> {
        let message = self.messages.front()?;
        if self.unacknowledged.iter().sum::<usize>() >= MAX_UNACKNOWLEDGED_BYTES {
            return None;
        }
        let end = message.len().min(self.sent_bytes + FRAGMENT_BYTES);
        let fragment = Fragment {
            bytes: message[self.sent_bytes..end].to_vec(),
            is_last: end == message.len(),
        };
        self.unacknowledged
            .push_back(fragment.bytes.len().max(MIN_COUNTED_BYTES));
        self.waiting_bytes -=
            fragment.bytes.len() + MIN_COUNTED_BYTES.saturating_sub(message.len());
        self.sent_bytes = end;
        if fragment.is_last {
            self.messages.pop_front();
            self.sent_bytes = 0;
        }
        Some(fragment)
    }
}
