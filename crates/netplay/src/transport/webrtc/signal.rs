//! Signalling: what peers tell each other through a relay, in order to connect directly.
//!
//! These are the types of matchbox's protocol. `nostr` produces the same, so that the rest of the
//! code does not know which kind of relay it has.

use serde::{Deserialize, Serialize};

/// A peer's name in signalling. Unlike a `PeerId`, it is the same for everyone in the room.
pub(super) type SignallingId = matchbox_protocol::PeerId;
/// What a relay tells us.
pub(super) type RelayEvent = matchbox_protocol::PeerEvent<Signal>;
/// What we ask of a relay.
pub(super) type RelayRequest = matchbox_protocol::PeerRequest<Signal>;

/// One step of a WebRTC handshake. Each end's offer or answer must arrive before its candidates.
///
/// The variants' names and order are part of the protocol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Signal {
    /// An address at which the sender may be reachable: an `RTCIceCandidateInit`, as JSON.
    IceCandidate(String),
    /// The session description (SDP) of the end that starts the handshake.
    Offer(String),
    /// The session description of the other end.
    Answer(String),
}
