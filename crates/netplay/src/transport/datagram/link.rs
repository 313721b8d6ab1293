//! Our connection to one peer, from the end of the handshake on.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tracing::{debug, trace};

use super::{
    network::Datagrams,
    packet::{self, Arrival, Body, MAX_PAYLOAD_BYTES, Token},
    stream::{BacklogIsFull, MessageIsTooLong, Stream},
};
use crate::{
    Channel, PeerId,
    timer::{Deadline, Timer},
    wire::{read, to_bytes},
};

/// In segments: 9 MB of long messages, or this many short ones.
const MAX_RELIABLE_BACKLOG: usize = 8192;
/// Two of the longest messages. More would only be stale by the time that they arrived.
const MAX_LONG_UNRELIABLE_BACKLOG: usize = 112;
/// Nobody stays to send a bye again.
const BYE_COPIES: usize = 3;

/// The first byte of a message on the reliable stream.
const ROOM_MESSAGE: u8 = 0;
const MEMBERS_MESSAGE: u8 = 1;

pub(super) struct Link<D: Datagrams> {
    pub(super) peer: PeerId,
    pub(super) member: Member<D::Address>,
    /// What its datagrams carry.
    pub(super) own_token: Token,
    /// What ours carry.
    pub(super) their_token: Token,
    /// Whether it has told us whom it knows. Only then is it reported as connected.
    pub(super) has_listed_members: bool,
    reliable: Stream,
    /// Apart from `reliable`, so that these do not wait behind a long transfer.
    long_unreliable: Stream,
    last_heard: Duration,
    /// What its last ping said.
    hears_us: bool,
    next_ping: Deadline,
    last_tick: Duration,
    ending: Option<Ending>,
}

/// A peer, as one tells another of it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Member<A> {
    pub(super) arrival: Arrival,
    pub(super) address: A,
}

pub(super) enum Received<A> {
    Message(Channel, Vec<u8>),
    Members(Vec<Member<A>>),
}

struct Ending {
    at: Deadline,
    why: &'static str,
}

impl<D: Datagrams> Link<D> {
    pub(super) fn new(
        peer: PeerId,
        member: Member<D::Address>,
        own_token: Token,
        their_token: Token,
        now: Duration,
    ) -> Self {
        Self {
            peer,
            member,
            own_token,
            their_token,
            has_listed_members: false,
            reliable: Stream::new(MAX_RELIABLE_BACKLOG),
            long_unreliable: Stream::new(MAX_LONG_UNRELIABLE_BACKLOG),
            last_heard: now,
            hears_us: true,
            next_ping: Deadline::default(),
            last_tick: now,
            ending: None,
        }
    }

    pub(super) fn is_silent(&self, now: Duration) -> bool {
        Timer::LinkSilence.start(self.last_heard).has_passed(now)
    }

    pub(super) fn is_ending(&self) -> bool {
        self.ending.is_some()
    }

    /// Why the link is over, if it is.
    pub(super) fn cause_of_end(&self, now: Duration) -> Option<&'static str> {
        if Timer::LinkGiveUp.start(self.last_heard).has_passed(now) {
            return Some("it has been silent for too long");
        }
        let ending = self.ending.as_ref()?;
        ending.at.has_passed(now).then_some(ending.why)
    }

    pub(super) fn send(&mut self, network: &mut D, channel: Channel, message: &[u8]) {
        match channel {
            Channel::Reliable => self.send_reliably(network, ROOM_MESSAGE, message),
            Channel::Unreliable if message.len() <= MAX_PAYLOAD_BYTES => {
                self.send_packet(network, Body::Unreliable, message);
            }
            Channel::Unreliable => match self.long_unreliable.send(message) {
                Ok(()) => self.flush(network),
                Err(BacklogIsFull) => trace!(peer = self.peer.0, "dropping a long message"),
            },
        }
    }

    pub(super) fn send_members(&mut self, network: &mut D, members: &[Member<D::Address>]) {
        self.send_reliably(network, MEMBERS_MESSAGE, &to_bytes(&members));
    }

    /// Sends whatever has not been acknowledged one last time, and then a bye.
    pub(super) fn close(&mut self, network: &mut D) {
        self.reliable.on_time_passed(Timer::LinkGiveUp.duration());
        self.flush(network);
        for _ in 0..BYE_COPIES {
            self.send_packet(network, Body::Bye, &[]);
        }
    }

    /// Returns what the packet completes.
    pub(super) fn on_packet(
        &mut self,
        body: Body,
        payload: &[u8],
        now: Duration,
    ) -> Vec<Received<D::Address>> {
        self.last_heard = now;
        match body {
            Body::Unreliable => {
                return vec![Received::Message(Channel::Unreliable, payload.to_vec())];
            }
            Body::Reliable => self.reliable.on_payload(payload),
            Body::LongUnreliable => self.long_unreliable.on_payload(payload),
            Body::Ping { hears_you } => self.hears_us = hears_you,
            Body::Bye => self.end(Timer::LinkLinger.start(now), "it said bye"),
            Body::Hello(_) | Body::Refusal(_) | Body::Challenge { .. } | Body::Welcome(_) => {}
        }

        self.take_messages().unwrap_or_else(|MessageIsTooLong| {
            self.end(Deadline::default(), "it sent a message that is too long");
            Vec::new()
        })
    }

    pub(super) fn on_tick(&mut self, network: &mut D, now: Duration) {
        // KCP waits longer after each resend. Its time stands still while the path is cut, so that it
        // neither sends in vain nor is slow to go on afterwards.
        let hears_you = !Timer::LinkStall.start(self.last_heard).has_passed(now);
        if hears_you && self.hears_us {
            let time = now.saturating_sub(self.last_tick);
            self.reliable.on_time_passed(time);
            self.long_unreliable.on_time_passed(time);
        }
        self.last_tick = now;
        self.flush(network);

        if self.next_ping.has_passed(now) {
            self.next_ping = Timer::LinkPing.start(now);
            self.send_packet(network, Body::Ping { hears_you }, &[]);
        }
    }

    fn take_messages(&mut self) -> Result<Vec<Received<D::Address>>, MessageIsTooLong> {
        let mut received = Vec::new();
        while let Some(message) = self.reliable.poll_message()? {
            match message.split_first() {
                Some((&ROOM_MESSAGE, bytes)) => {
                    received.push(Received::Message(Channel::Reliable, bytes.to_vec()));
                }
                Some((&MEMBERS_MESSAGE, bytes)) => {
                    received.extend(read(bytes).map(Received::Members));
                }
                _ => debug!(peer = self.peer.0, "ignoring an unknown message"),
            }
        }
        while let Some(message) = self.long_unreliable.poll_message()? {
            received.push(Received::Message(Channel::Unreliable, message));
        }
        Ok(received)
    }

    fn send_reliably(&mut self, network: &mut D, kind: u8, message: &[u8]) {
        // Nothing may follow a message that was dropped.
        if self.is_ending() {
            return;
        }
        match self.reliable.send(&[&[kind], message].concat()) {
            Ok(()) => self.flush(network),
            Err(BacklogIsFull) => self.end(Deadline::default(), "it has fallen too far behind"),
        }
    }

    fn end(&mut self, at: Deadline, why: &'static str) {
        self.ending.get_or_insert(Ending { at, why });
    }

    fn flush(&mut self, network: &mut D) {
        for payload in self.reliable.take_payloads() {
            self.send_packet(network, Body::Reliable, &payload);
        }
        for payload in self.long_unreliable.take_payloads() {
            self.send_packet(network, Body::LongUnreliable, &payload);
        }
    }

    fn send_packet(&self, network: &mut D, body: Body, payload: &[u8]) {
        let datagram = packet::encode(self.their_token, body, payload);
        network.send(&self.member.address, &datagram);
    }
}
