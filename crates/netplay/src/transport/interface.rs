//! What a room needs from a network, so that the same room runs over WebRTC and in tests.

use std::{fmt, time::Duration};

use crate::Error;

/// A transport's own name for another peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PeerId(pub u64);

/// How a message is delivered. Every transport carries both kinds, and there will be no third.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// It arrives once and in order, however long that takes.
    Reliable,
    /// It may be lost, repeated or overtaken.
    Unreliable,
}

/// An event that a transport reports.
#[derive(Debug)]
#[non_exhaustive]
pub enum Incoming {
    /// Another peer is in the room, and a connection to it is being made.
    Found {
        /// The peer that was found.
        peer: PeerId,
        /// Whether it was in the room first. All peers must agree on one order of arrival.
        earlier: bool,
    },
    /// Messages can now be sent to this peer. A message from it can arrive before this event.
    Connected(PeerId),
    /// A message.
    Packet(PeerId, Channel, Vec<u8>),
    /// No connection to this peer could be made.
    Unreachable(PeerId),
    /// The relay no longer lists this peer, though its connection may still work.
    Unlisted(PeerId),
    /// This id is finished with. Its player may yet rejoin under another, so a match waits for them.
    Left(PeerId),
    /// No more peers will be found. Those already connected stay so.
    DiscoveryEnded(Error),
    #[doc(hidden)]
    Detail(Detail),
}

/// What our own transports tell a room besides. No other transport needs to.
#[doc(hidden)]
#[derive(Debug)]
pub enum Detail {
    /// We do not know yet who is in the room.
    FindingRelays,
    /// Now we do.
    RelayReached,
    /// It is being tried again.
    RelayLost(Error),
    /// We are in the quick match queue, with this many in all if the relay says.
    Queued(Option<u32>),
    /// We have left the queue for the room with this code.
    Paired(String),
    /// Someone could not join, and never became a peer.
    Notice(Error),
    /// Undoes `Incoming::Unlisted`.
    Listed(PeerId),
    Routed(PeerId, Route),
    /// A name for the connection that is the same at both ends, and that no other connection has.
    Bound(PeerId, [u8; 32]),
    /// This peer cannot be played with. It is reported as left next.
    Refused(PeerId, Error),
}

/// The way that packets take between two peers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Route {
    /// From peer to peer, though WebRTC may use a TURN server.
    #[default]
    Direct,
    /// Through the Twinwell relay that introduced them.
    Relay,
}

impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Direct => "direct",
            Self::Relay => "relay",
        })
    }
}

/// What a room knows that can help its transport.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// This peer is a player with a seat beside ours, so it may learn our address.
    Seated(PeerId),
    /// This peer was lost with no goodbye, and we are short of players. Find it again, if it is still there.
    Missing(PeerId),
    /// We are ready, and short of the players whom a queue gave us.
    WantsOpponent,
}

/// Connects one peer to all the others in a room. No method may block.
pub trait Transport {
    /// The next event, if any. `now` never decreases.
    fn poll(&mut self, now: Duration) -> Option<Incoming>;

    /// Sends a message of up to 65,000 bytes. One for an unknown peer is dropped.
    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>);

    /// Closes the connection to a peer, in both directions. The peer is told [`Incoming::Left`].
    ///
    /// Messages that are still on their way may be lost.
    fn disconnect(&mut self, peer: PeerId);

    /// A transport may ignore this. One that wraps [`WebRtc`](crate::WebRtc) should pass it on.
    /// Otherwise a match stays on a relay that carries it, and a broken pairing is not queued again.
    fn advise(&mut self, _advice: Advice) {}
}

macro_rules! transport_for_box {
    ($boxed:ty) => {
        impl Transport for $boxed {
            fn poll(&mut self, now: Duration) -> Option<Incoming> {
                (**self).poll(now)
            }

            fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
                (**self).send(peer, channel, bytes);
            }

            fn disconnect(&mut self, peer: PeerId) {
                (**self).disconnect(peer);
            }

            fn advise(&mut self, advice: Advice) {
                (**self).advise(advice);
            }
        }
    };
}

// Not for every `Box<T>`, which would clash with a game's own `impl Transport for Box<ItsType>`.
transport_for_box!(Box<dyn Transport>);
transport_for_box!(Box<dyn Transport + Send>);
