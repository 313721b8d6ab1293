//! What clients and the relay say to each other.
//!
//! A *plain* client speaks matchbox's protocol. A *keyed* client gives a secret key when it connects,
//! and gets more: an id that lasts, answers to pings, and packets carried to other keyed clients.

use axum::extract::ws::Utf8Bytes;
use matchbox_protocol::PeerId;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::Value;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::refusal::Refusal;

/// An offer is about 2 kB.
const MAX_TEXT_BYTES: usize = 16 << 10;
/// Netplay's largest message, with room for the id and headers.
pub(crate) const MAX_PACKET_BYTES: usize = 66_000;
const ID_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Identity {
    pub(crate) id: PeerId,
    pub(crate) is_keyed: bool,
}

impl Identity {
    /// A keyed client's id is a hash of its key. So it outlives a restart of the relay, and seeing
    /// it does not let anyone take it. Returns `None` if the key is malformed.
    pub(crate) fn from_key(key: Option<&str>) -> Option<Self> {
        let Some(key) = key else {
            return Some(Self {
                id: PeerId(Uuid::new_v4()),
                is_keyed: false,
            });
        };
        let mut bytes = [0; 16];
        hex::decode_to_slice(key, &mut bytes).ok()?;
        let hash = Sha256::digest(bytes);
        Some(Self {
            id: PeerId(Uuid::from_bytes(*hash.first_chunk()?)),
            is_keyed: true,
        })
    }

    pub(crate) fn max_message_bytes(self) -> usize {
        if self.is_keyed {
            MAX_PACKET_BYTES
        } else {
            MAX_TEXT_BYTES
        }
    }
}

/// A text message from a client.
#[derive(Deserialize)]
pub(crate) enum Request {
    Signal {
        receiver: PeerId,
        data: Value,
    },
    KeepAlive,
    /// Only from keyed clients.
    Ping,
}

impl Request {
    /// Returns `None` for JSON that a keyed client may have learnt from a later protocol.
    pub(crate) fn parse(text: &str, sender: Identity) -> Result<Option<Self>, Refusal> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Refusal::BadMessage);
        }
        match serde_json::from_str(text) {
            Ok(Self::Ping) if !sender.is_keyed => Err(Refusal::NotMatchbox),
            Ok(request) => Ok(Some(request)),
            Err(_) if sender.is_keyed && serde_json::from_str::<IgnoredAny>(text).is_ok() => {
                Ok(None)
            }
            Err(_) => Err(Refusal::NotMatchbox),
        }
    }
}

/// A text message to a client. The first four are matchbox's, and the rest are for keyed clients.
#[derive(Serialize)]
pub(crate) enum Event {
    IdAssigned(PeerId),
    NewPeer(PeerId),
    PeerLeft(PeerId),
    Signal {
        sender: PeerId,
        data: Value,
    },
    /// In place of `IdAssigned`.
    Welcome {
        id: PeerId,
        carries: bool,
        /// Those who came before, in that order.
        peers: Vec<PeerId>,
        /// The rest, for a client that has taken its own old place.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        later: Vec<PeerId>,
        waiting: usize,
    },
    Pong {
        waiting: usize,
    },
    /// A plain client was turned away from this room.
    OlderPeer,
}

impl Event {
    pub(crate) fn to_text(&self) -> Utf8Bytes {
        let text = serde_json::to_string(self).expect("an event is ids and JSON");
        text.into()
    }
}

/// A binary message: 16 bytes of an id, and then the payload.
pub(crate) struct Packet<'a> {
    /// The receiver on the way to the relay, and the sender on the way from it.
    pub(crate) peer: PeerId,
    pub(crate) payload: &'a [u8],
}

impl<'a> Packet<'a> {
    pub(crate) fn parse(message: &'a [u8]) -> Result<Self, Refusal> {
        let (id, payload) = message
            .split_first_chunk::<ID_BYTES>()
            .ok_or(Refusal::BadPacket)?;
        Ok(Self {
            peer: PeerId(Uuid::from_bytes(*id)),
            payload,
        })
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [self.peer.0.as_bytes(), self.payload].concat()
    }
}
