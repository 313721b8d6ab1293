//! The layout of `ggrs::Message`, whose fields are private. The two convert through serde.

use serde::{Deserialize, Serialize};
use twinwell_codec::decode;

use crate::wire::to_bytes;

/// ggrs takes a peer's number from its first reply, and then drops messages that have another.
const MAGIC: u16 = 1;
const LAYOUT_IS_KNOWN: &str = "ggrs is pinned to a version whose messages have this layout";

#[derive(Serialize, Deserialize)]
struct Message {
    magic: u16,
    body: Body,
}

/// The variants and fields have ggrs's names and order. Frames count from 0, and -1 means none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Body {
    SyncRequest {
        random_request: u32,
    },
    SyncReply {
        random_reply: u32,
    },
    Input {
        peer_connect_status: Vec<ConnectionStatus>,
        disconnect_requested: bool,
        start_frame: i32,
        ack_frame: i32,
        bytes: Vec<u8>,
    },
    InputAck {
        ack_frame: i32,
    },
    QualityReport {
        frame_advantage: i16,
        ping: u128,
    },
    QualityReply {
        pong: u128,
    },
    ChecksumReport {
        checksum: u128,
        frame: i32,
    },
    KeepAlive,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ConnectionStatus {
    pub(super) disconnected: bool,
    pub(super) last_frame: i32,
}

impl Body {
    pub(super) fn from_ggrs(message: &ggrs::Message) -> Self {
        decode::<Message>(&to_bytes(message))
            .expect(LAYOUT_IS_KNOWN)
            .body
    }

    pub(super) fn into_ggrs(self) -> ggrs::Message {
        decode(&to_bytes(&Message {
            magic: MAGIC,
            body: self,
        }))
        .expect(LAYOUT_IS_KNOWN)
    }
}
