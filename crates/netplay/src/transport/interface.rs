//! What a room needs from a network, so that the same room runs over WebRTC and in tests.

use std::time::Duration;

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
    /// This peer is gone for good.
    Left(PeerId),
    /// No more peers will be found. Those already connected stay so.
    DiscoveryEnded(Error),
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
}
