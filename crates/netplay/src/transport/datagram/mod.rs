//! A transport for any network that has only unreliable datagrams.
//!
//! Every peer has a `link` to every other, and none is special once the first two have met. A
//! newcomer dials any member. That is `dialling` at its end, and `answering` at the other. The two
//! then tell each other of the `members` whom they know, and each dials those that it has not met.
//!
//! A link's reliable messages go through a `stream`. `packet` is the layout of a datagram, `secret`
//! makes the handshake's cookies, and `network` is the trait that a game implements.

mod answering;
mod dial;
mod dialling;
mod link;
mod members;
mod network;
mod packet;
mod secret;
mod stream;
#[cfg(all(test, not(target_family = "wasm")))]
mod tests;

use std::{collections::VecDeque, time::Duration};

use tracing::{debug, trace};

pub use self::network::Datagrams;
use self::{
    dial::{Dial, Purpose},
    link::{Link, Received},
    packet::{Arrival, Body, Name, Parsed, Refusal, Token},
    secret::Secret,
};
use super::{Channel, Detail, Incoming, PeerId, Transport};
use crate::{Error, random::random_bytes, wire::MAX_PACKET_BYTES};

/// The most peers in a room, players and spectators together.
const MAX_MEMBERS: usize = 40;
/// After this many datagrams, `poll` returns `None` once, so that a flood cannot hold up the game.
const MAX_DATAGRAMS_PER_UPDATE: usize = 4096;

/// A [`Transport`] over any network of [`Datagrams`].
///
/// It adds reliable delivery, messages longer than a datagram, and an order of arrival. It also
/// introduces the peers to each other, so a newcomer needs the address of only one. A room holds
/// up to 40.
///
/// It adds no encryption. It has no thread, so it works only while it is polled.
pub struct DatagramTransport<D: Datagrams> {
    network: D,
    secret: Secret,
    name: Name,
    standing: Standing,
    /// Of all the peers that we have heard of, even those who have gone.
    highest_rank: u32,
    links: Vec<Link<D>>,
    dials: Vec<Dial<D::Address>>,
    /// The latest peers whom we are finished with. Others may still tell us of them.
    closed: VecDeque<Name>,
    next_peer: u64,
    /// Short, since no datagram is read until it is empty.
    events: VecDeque<Incoming>,
    datagrams_this_update: usize,
    now: Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// We are hosting, and have met nobody yet.
    Alone,
    /// Nobody has let us in.
    Outside,
    /// A member has let us in, but has not yet said who else is there.
    Admitted {
        rank: u32,
    },
    Member {
        rank: u32,
    },
}

impl<D: Datagrams> DatagramTransport<D> {
    /// Starts a room, and waits for others to join. They carry on if this peer leaves.
    pub fn host(network: D) -> Self {
        Self::new(network, Standing::Alone)
    }

    /// Joins a room, through the first of these members to answer. Any who is still there will do.
    ///
    /// If none answers in 10 seconds, the room fails with [`Error::NoAnswer`].
    pub fn join(network: D, members: impl IntoIterator<Item = D::Address>) -> Self {
        let mut transport = Self::new(network, Standing::Outside);
        // Until we know who is there, the room must not start a match alone.
        transport.report(Incoming::Detail(Detail::FindingRelays));
        for address in members.into_iter().take(MAX_MEMBERS) {
            transport.dials.push(Dial::new(address, Purpose::Join));
        }
        if transport.dials.is_empty() {
            transport.fail_to_join(Error::bad_address("there is no address to join"));
        }
        transport
    }

    /// The peers that are connected, and where each is.
    pub fn peers(&self) -> impl Iterator<Item = (PeerId, &D::Address)> {
        let links = self.links.iter();
        links.map(|link| (link.peer, &link.member.address))
    }

    fn new(network: D, standing: Standing) -> Self {
        Self {
            network,
            secret: Secret::new(),
            name: random_bytes(),
            standing,
            highest_rank: 0,
            links: Vec::new(),
            dials: Vec::new(),
            closed: VecDeque::new(),
            next_peer: 0,
            events: VecDeque::new(),
            datagrams_this_update: 0,
            now: Duration::ZERO,
        }
    }

    /// `None` while we are outside.
    fn arrival(&self) -> Option<Arrival> {
        let rank = match self.standing {
            Standing::Outside => return None,
            Standing::Alone => 0,
            Standing::Admitted { rank } | Standing::Member { rank } => rank,
        };
        let name = self.name;
        Some(Arrival { rank, name })
    }

    fn on_datagram(&mut self, from: D::Address, datagram: &[u8]) {
        match packet::parse(datagram) {
            Some(Parsed::Packet(token, body, payload)) => match body {
                Body::Hello(hello) => self.on_hello(from, token, hello),
                Body::Refusal(refusal) => self.on_refusal(token, refusal),
                Body::Challenge { name, cookie } => self.on_challenge(token, name, cookie),
                Body::Welcome(welcome) => self.on_welcome(token, welcome),
                _ => self.on_link_packet(token, body, payload),
            },
            Some(Parsed::HelloOfOtherVersion(token)) => {
                self.answer(&from, token, Body::Refusal(Refusal::OtherVersion));
            }
            Some(Parsed::AnswerOfOtherVersion(token, version)) => {
                self.on_other_version(token, version);
            }
            None => trace!("ignoring a stray datagram"),
        }
    }

    /// The token says who sent it. A machine with several addresses may send from any of them.
    fn on_link_packet(&mut self, token: Token, body: Body, payload: &[u8]) {
        let Some(index) = self.links.iter().position(|link| link.own_token == token) else {
            trace!("ignoring a datagram of no link");
            return;
        };
        let peer = self.links[index].peer;
        let was_silent = self.links[index].is_silent(self.now);
        for received in self.links[index].on_packet(body, payload, self.now) {
            match received {
                Received::Message(channel, bytes) => {
                    self.report(Incoming::Packet(peer, channel, bytes));
                }
                Received::Members(members) => self.on_members(index, members),
            }
        }
        // Those who joined meanwhile were not told of it.
        if was_silent {
            self.send_members(index);
        }
    }

    fn on_tick(&mut self) {
        // Backwards, since a link may be removed on the way.
        for index in (0..self.links.len()).rev() {
            match self.links[index].cause_of_end(self.now) {
                Some(why) => self.lose_link(index, why),
                None => self.links[index].on_tick(&mut self.network, self.now),
            }
        }
        self.check_silent_links();
        self.tick_dials();
    }

    fn fail_to_join(&mut self, error: Error) {
        self.standing = Standing::Outside;
        self.report(Incoming::DiscoveryEnded(error));
    }

    fn report(&mut self, event: Incoming) {
        self.events.push_back(event);
    }
}

impl<D: Datagrams> Transport for DatagramTransport<D> {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.now = now;
        while self.events.is_empty()
            && self.datagrams_this_update < MAX_DATAGRAMS_PER_UPDATE
            && let Some((from, datagram)) = self.network.receive()
        {
            self.datagrams_this_update += 1;
            self.on_datagram(from, &datagram);
        }
        // Timers come after all that has arrived, or our own pause would look like the peers' silence.
        if self.events.is_empty() {
            self.on_tick();
        }

        let event = self.events.pop_front();
        if event.is_none() {
            self.datagrams_this_update = 0;
        }
        event
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        if bytes.len() > MAX_PACKET_BYTES {
            tracing::warn!(bytes = bytes.len(), "dropping a message that is too long");
        } else if let Some(link) = self.links.iter_mut().find(|link| link.peer == peer) {
            link.send(&mut self.network, channel, &bytes);
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        debug!(peer = peer.0, "disconnecting a peer");
        if let Some(index) = self.links.iter().position(|link| link.peer == peer) {
            self.close_link(index);
        }
        self.stop_dialling(peer);
        self.events
            .retain(|event| !matches!(event, Incoming::Packet(from, ..) if *from == peer));
    }
}

impl<D: Datagrams> Drop for DatagramTransport<D> {
    fn drop(&mut self) {
        for link in &mut self.links {
            link.close(&mut self.network);
        }
    }
}
