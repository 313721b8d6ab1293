//! What travels on the unreliable channel, apart from ticks.

use serde::{Deserialize, Serialize};

use super::ids::MatchId;

/// The order of the variants is part of the protocol. There is room for 128 below a tick's first byte.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Datagram {
    Heartbeat(Stamps),
    Waiting(Waiting),
    /// A copy of `Message::Decided`, whose sender may not stay to send it again.
    Decided {
        match_id: MatchId,
    },
    Signed(Signed),
}

/// The sender's signature of a match.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Signed {
    pub(crate) match_id: MatchId,
    /// An encoded list, with an `Endorsement` and perhaps a `Secret` for each of the sender's seats.
    #[serde(with = "serde_bytes")]
    pub(crate) seats: Vec<u8>,
}

/// Sent once a frame before a match starts, and before it resumes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Waiting {
    pub(crate) match_id: MatchId,
    /// How long the sender has been ready.
    pub(crate) waited_ms: u32,
    pub(crate) timing: Timing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamps {
    /// The sender's clock, wrapping.
    pub(crate) sent_ms: u16,
    /// The last `sent_ms` that the sender heard, plus how long ago it heard it.
    pub(crate) echo_ms: Option<u16>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timing {
    pub(crate) stamps: Stamps,
    /// How far the sender runs ahead of the inputs that it has from the receiver, in sixteenths of
    /// a frame.
    pub(crate) lead_sixteenths: i16,
}
