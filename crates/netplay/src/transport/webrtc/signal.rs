//! Signalling: what we and a relay tell each other, and what peers tell each other through it.
//!
//! The JSON is matchbox's, with the additions of a Twinwell relay. `nostr` produces the same types, so
//! that the rest of the code does not know which kind of relay it has.

use serde::{Deserialize, Serialize};

use crate::Via;

/// Marks a [`Control`]. It travels as a candidate, which any relay or older peer can decode.
const CONTROL_PREFIX: &str = "twinwell ";

/// A peer's name in signalling. Unlike a `PeerId`, it is the same for everyone in the room.
pub(super) type SignallingId = matchbox_protocol::PeerId;

/// What a relay tells us.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub(super) enum RelayEvent {
    /// We are in the room. Those who were there first will each send an offer.
    IdAssigned(SignallingId),
    /// A Twinwell relay says this in place of that.
    Welcome {
        id: SignallingId,
        carries: bool,
        /// Those who came before us, in that order.
        peers: Vec<SignallingId>,
        /// The rest, if we have taken our own old place.
        #[serde(default)]
        later: Vec<SignallingId>,
        waiting: u32,
    },
    NewPeer(SignallingId),
    PeerLeft(SignallingId),
    Signal {
        sender: SignallingId,
        data: Signal,
    },
    Pong {
        waiting: u32,
    },
    /// A client of protocol 1 was turned away.
    OlderPeer,
    /// It comes as a binary message.
    #[serde(skip)]
    Packet {
        sender: SignallingId,
        bytes: Vec<u8>,
    },
}

/// What we ask of a relay.
#[derive(Debug, Serialize)]
pub(super) enum RelayRequest {
    Signal {
        receiver: SignallingId,
        data: Signal,
    },
    Ping,
    /// It goes as a binary message.
    #[serde(skip)]
    Packet {
        receiver: SignallingId,
        bytes: Vec<u8>,
    },
}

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

/// All that one peer tells another through a relay.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Control {
    Handshake {
        /// Counts from 0. A higher one replaces the connection that it is for.
        attempt: u32,
        is_spare: bool,
        signal: Signal,
    },
    /// The sender has given the receiver a seat, and would play it by this route.
    Via(Via),
    /// The sender found no route, and will make no more offers.
    GiveUp,
    /// In a quick match: the group is complete, and meets in the room with this code.
    Move { code: String },
    /// To ourselves, to see whether a relay that knows no `Ping` is alive.
    Echo,
}

impl Control {
    /// The first handshake is sent bare, so that a peer of any version gets as far as the greeting.
    pub(super) fn to(self, receiver: SignallingId) -> RelayRequest {
        let data = match self {
            Self::Handshake {
                attempt: 0,
                is_spare: false,
                signal,
            } => signal,
            control => {
                let json = serde_json::to_string(&control).expect("a control is plain data");
                Signal::IceCandidate(format!("{CONTROL_PREFIX}{json}"))
            }
        };
        RelayRequest::Signal { receiver, data }
    }

    /// `None` for one that this version does not know.
    pub(super) fn read(signal: Signal) -> Option<Self> {
        if let Signal::IceCandidate(text) = &signal
            && let Some(json) = text.strip_prefix(CONTROL_PREFIX)
        {
            return serde_json::from_str(json).ok();
        }
        Some(Self::Handshake {
            attempt: 0,
            is_spare: false,
            signal,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(control: Control) -> serde_json::Value {
        let request = control.to(matchbox_protocol::PeerId(uuid::Uuid::nil()));
        serde_json::to_value(request).unwrap()["Signal"]["data"].take()
    }

    #[test]
    fn controls_have_the_documented_form() {
        let offer = |attempt| Control::Handshake {
            attempt,
            is_spare: false,
            signal: Signal::Offer("v=0".into()),
        };
        assert_eq!(json(offer(0))["Offer"], "v=0");
        assert_eq!(
            json(offer(2))["IceCandidate"],
            r#"twinwell {"Handshake":{"attempt":2,"is_spare":false,"signal":{"Offer":"v=0"}}}"#
        );
        assert_eq!(
            json(Control::Via(Via::Auto))["IceCandidate"],
            r#"twinwell {"Via":"auto"}"#
        );
    }

    #[test]
    fn an_unknown_control_is_skipped() {
        let signal = Signal::IceCandidate(r#"twinwell {"Later":1}"#.into());
        assert_eq!(Control::read(signal), None);
    }
}
