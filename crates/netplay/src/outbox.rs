//! All that a room asks of its transport, kept until the room passes it on.
//!
//! So only the room touches the transport, and the rest need not know its type.
//!
//! A long reliable message, such as a setup or a snapshot, would swamp the link and hold up the
//! ticks. It goes in fragments, of which only a few may be unacknowledged. The messages after it wait
//! their turn, so that all still arrive in order. A game's own messages always go in fragments, since we
//! cannot know how many it will send. They have a queue of their own, which never holds ours up.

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
    ours: Queue,
    games: Queue,
    /// The counted size of each fragment that has not been acknowledged.
    unacknowledged: VecDeque<usize>,
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Vec<u8>>,
    /// How much of the first has gone.
    sent_bytes: usize,
    /// How much has yet to go, with each message counted as at least `MIN_COUNTED_BYTES`.
    waiting_bytes: usize,
}

impl Outbox {
    /// Sends a message reliably, after all those before it.
    pub(crate) fn tell(&mut self, peer: PeerId, message: &Message) {
        let bytes = to_bytes(message);
        if bytes.len() > FRAGMENT_BYTES || self.is_busy_with(peer) {
            self.backlogs.entry(peer).or_default().ours.push(bytes);
        } else {
            self.send(peer, Channel::Reliable, bytes);
        }
    }

    pub(crate) fn send_game_message(&mut self, peer: PeerId, bytes: Vec<u8>) {
        self.backlogs.entry(peer).or_default().games.push(bytes);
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

    /// Whether a message of ours to this peer would have to wait behind another.
    pub(crate) fn is_busy_with(&self, peer: PeerId) -> bool {
        self.backlogs
            .get(&peer)
            .is_some_and(|backlog| !backlog.ours.messages.is_empty())
    }

    pub(crate) fn waiting_game_bytes(&self, peer: PeerId) -> usize {
        self.backlogs
            .get(&peer)
            .map_or(0, |backlog| backlog.games.waiting_bytes)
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
            while !self.relayed_peers.contains(&peer)
                && let Some(packet) = backlog.take_fragment()
            {
                transport.send(peer, Channel::Reliable, packet);
            }
        }
        while self.relay_busy_until <= now + RELAY_BURST
            && let Some((peer, packet)) = self.take_relayed_fragment()
        {
            let time = Duration::from_secs(counted_bytes(&packet) as u64) / RELAY_BYTES_PER_SECOND;
            self.relay_busy_until = self.relay_busy_until.max(now) + time;
            transport.send(peer, Channel::Reliable, packet);
        }
    }

    /// The relayed peers take turns, so that none goes long without a fragment.
    fn take_relayed_fragment(&mut self) -> Option<(PeerId, Vec<u8>)> {
        for _ in 0..self.relayed_peers.len() {
            let peer = self.relayed_peers[0];
            self.relayed_peers.rotate_left(1);
            if let Some(packet) = self
                .backlogs
                .get_mut(&peer)
                .and_then(Backlog::take_fragment)
            {
                return Some((peer, packet));
            }
        }
        None
    }
}

impl Backlog {
    /// The next packet. `None` if nothing waits, or if enough is on its way.
    fn take_fragment(&mut self) -> Option<Vec<u8>> {
        if self.unacknowledged.iter().sum::<usize>() >= MAX_UNACKNOWLEDGED_BYTES {
            return None;
        }
        let message = match self.ours.take_fragment() {
            Some(fragment) => Message::Fragment(fragment),
            None => Message::GameFragment(self.games.take_fragment()?),
        };
        let packet = to_bytes(&message);
        self.unacknowledged.push_back(counted_bytes(&packet));
        Some(packet)
    }
}

impl Queue {
    fn push(&mut self, message: Vec<u8>) {
        self.waiting_bytes += counted_bytes(&message);
        self.messages.push_back(message);
    }

    fn take_fragment(&mut self) -> Option<Fragment> {
        let message = self.messages.front()?;
        let end = message.len().min(self.sent_bytes + FRAGMENT_BYTES);
        let fragment = Fragment {
            bytes: message[self.sent_bytes..end].to_vec(),
            is_last: end == message.len(),
        };
        self.waiting_bytes -= fragment.bytes.len();
        self.sent_bytes = end;
        if fragment.is_last {
            self.waiting_bytes -= counted_bytes(message) - message.len();
            self.messages.pop_front();
            self.sent_bytes = 0;
        }
        Some(fragment)
    }
}

fn counted_bytes(bytes: &[u8]) -> usize {
    bytes.len().max(MIN_COUNTED_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Incoming, Memory};

    #[test]
    fn relayed_peers_share_the_relays_rate_evenly() {
        let mut mesh = Memory::mesh(3);
        let mut outbox = Outbox::default();
        for peer in [PeerId(1), PeerId(2)] {
            outbox.set_route(peer, Route::Relay);
            outbox.tell(peer, &Message::Setup(vec![0; 4_000_000]));
        }

        let mut bytes = [0; 3];
        for now in (0..1000).map(|step| Duration::from_millis(10) * step) {
            outbox.flush(&mut mesh[0], now);
            for index in [1, 2] {
                while let Some(event) = mesh[index].poll(now) {
                    if let Incoming::Packet(.., packet) = event {
                        bytes[index] += packet.len();
                        outbox.on_fragment_received(PeerId(index as u64));
                    }
                }
            }
        }
        // The burst, and then ten seconds at the rate.
        assert!(
            (2_850_000..2_910_000).contains(&(bytes[1] + bytes[2])),
            "{bytes:?}"
        );
        assert!(
            bytes[1].abs_diff(bytes[2]) < 2 * FRAGMENT_BYTES,
            "{bytes:?}"
        );
    }
}
