//! How bytes reach other peers.

mod address;
mod impaired;
mod loopback;
mod memory;
mod relays;
mod webrtc;

use std::time::Duration;

pub use address::Address;
pub use impaired::{Conditions, Impaired};
pub use loopback::Loopback;
pub(crate) use memory::Memory;
pub use webrtc::WebRtc;

use crate::Error;

/// A transport's own name for another peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PeerId(pub u64);

/// What a message may suffer on its way. Every transport carries both, so there will be no third.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// It arrives once and in order, however long that takes.
    Reliable,
    /// It may be lost, repeated or overtaken.
    Unreliable,
}

/// News from a transport.
#[derive(Debug)]
#[non_exhaustive]
pub enum Incoming {
    /// Another peer is in the room, and a connection to it is being made.
    Found {
        /// Who.
        peer: PeerId,
        /// Whether it was in the room first. All peers must agree on one order of arrival.
        earlier: bool,
    },
    /// Messages can now be sent to this peer. Its own may have come just before.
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
    /// The next piece of news, if any. `now` never decreases.
    fn poll(&mut self, now: Duration) -> Option<Incoming>;

    /// Sends a message of up to 65,000 bytes. One for an unknown peer is dropped.
    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>);

    /// Ends the connection to a peer.
    fn disconnect(&mut self, peer: PeerId);
}
