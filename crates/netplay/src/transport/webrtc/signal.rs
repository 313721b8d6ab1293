//! What peers tell each other through a relay, in matchbox's terms whichever relay that is.

pub(super) use matchbox_protocol::PeerId as RelayId;
use serde::{Deserialize, Serialize};

pub(super) type Event = matchbox_protocol::PeerEvent<Signal>;
pub(super) type Request = matchbox_protocol::PeerRequest<Signal>;

/// Each end's description must arrive before its candidates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Signal {
    /// An `RTCIceCandidateInit`, as JSON.
    IceCandidate(String),
    Offer(String),
    Answer(String),
}
