//! What peers send each other. All of it is bincode, and none of it is trusted.

use serde::{Deserialize, Serialize};
use twinwell_codec::{decode, encode};
use twinwell_core::Simulation;
use twinwell_replay::Ending;
use twinwell_text::printable;

use crate::Error;

/// Raise this with any change below, other than to the greeting's fixed start.
pub(crate) const PROTOCOL_VERSION: u32 = 1;
const GREETING_MAGIC: &[u8; 4] = b"TWNP";
/// The most that every WebRTC implementation carries in one message.
pub(crate) const MAX_MESSAGE_BYTES: usize = 65_000;
/// Eight of these must fit in one message.
pub(crate) const MAX_SETUP_BYTES: usize = 7_500;

/// The first reliable message in each direction.
#[derive(Serialize, Deserialize)]
pub(crate) struct Greeting {
    game: String,
    game_version: u32,
    /// Names this peer to third parties, who each know it by another `PeerId`.
    pub(crate) token: u64,
    pub(crate) is_player: bool,
}

impl Greeting {
    pub(crate) fn write<G: Simulation>(token: u64, is_player: bool) -> Vec<u8> {
        let greeting = Self {
            game: G::NAME.into(),
            game_version: G::VERSION,
            token,
            is_player,
        };
        [
            GREETING_MAGIC,
            &PROTOCOL_VERSION.to_le_bytes(),
            &to_bytes(&greeting)[..],
        ]
        .concat()
    }

    pub(crate) fn read<G: Simulation>(bytes: &[u8]) -> Result<Self, Error> {
        let stranger = || Error::Incompatible("another program".into());
        let versioned = bytes
            .strip_prefix(GREETING_MAGIC)
            .and_then(<[u8]>::split_first_chunk);
        let (protocol, rest) = versioned.ok_or_else(stranger)?;
        let other_version = |of, theirs, ours| {
            Error::Incompatible(format!(
                "another version ({of} {theirs}; this one has {ours})"
            ))
        };
        if u32::from_le_bytes(*protocol) != PROTOCOL_VERSION {
            return Err(other_version(
                "protocol",
                u32::from_le_bytes(*protocol),
                PROTOCOL_VERSION,
            ));
        }
        let greeting: Self = decode(rest).ok_or_else(stranger)?;
        if greeting.game != G::NAME {
            let name: String = printable(&greeting.game).chars().take(40).collect();
            Err(Error::Incompatible(format!("another game ({name})")))
        } else if greeting.game_version != G::VERSION {
            Err(other_version("rules", greeting.game_version, G::VERSION))
        } else {
            Ok(greeting)
        }
    }
}

/// Every later reliable message.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Message {
    Status(Status),
    /// From the room's creator, to a player for whom there is no seat.
    Full,
    Start(Start),
    Commit {
        match_id: u32,
        hash: [u8; 32],
    },
    Reveal {
        match_id: u32,
        share: [u8; 32],
    },
    /// One frame of a desync report, as JSON, which any build can read.
    Moment {
        match_id: u32,
        json: String,
    },
    Closing(Closing),
    /// The sender has this peer's `Closing`, so it may leave.
    Closed {
        match_id: u32,
    },
    /// From a spectator: it has the last part, and may be sent another.
    More,
    Part(Part),
    Goodbye,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Status {
    pub(crate) entry: Entry,
    pub(crate) chosen_seed: Option<u32>,
    pub(crate) ready: bool,
    pub(crate) is_creator: bool,
}

/// What a player brings to a match.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) token: u64,
    pub(crate) name: String,
    pub(crate) setup: Vec<u8>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Start {
    pub(crate) match_id: u32,
    pub(crate) seats: Vec<Entry>,
    pub(crate) chosen_seed: Option<u32>,
    pub(crate) date: Option<u64>,
}

/// A peer's last word on a match. With everyone's, all peers reach the same verdict.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Closing {
    pub(crate) match_id: u32,
    pub(crate) reason: Reason,
    pub(crate) first_frame: u32,
    /// The sender's own inputs from that frame to its last.
    pub(crate) inputs: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reason {
    /// The game is over, the link is lost, or another peer closed first.
    Stopping,
    Resigning,
    /// Checksums differed after this many frames.
    Desync(u32),
}

/// The next stretch of a match, for a spectator.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Part {
    pub(crate) match_id: u32,
    /// In the first part only: the match as a replay file with no frames.
    pub(crate) header: Option<Vec<u8>>,
    pub(crate) first_frame: u32,
    /// Every seat's input for each frame in turn.
    pub(crate) inputs: Vec<u8>,
    pub(crate) end: Option<(Ending, u64)>,
}

/// Every unreliable message.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Datagram {
    Heartbeat,
    /// Sent once a frame between agreeing on a match and starting it, with how long that has been.
    Waiting {
        match_id: u32,
        waited_ms: u16,
        timing: Timing,
    },
    Tick(Tick),
}

/// Sent once a frame. Each repeats all that is unacknowledged, so any may be lost.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tick {
    pub(crate) match_id: u32,
    /// How many of the receiver's inputs the sender has.
    pub(crate) received_frames: u32,
    pub(crate) first_frame: u32,
    /// The sender's inputs from that frame on, as `session::payload` packs them.
    pub(crate) inputs: Vec<u8>,
    pub(crate) checksum: Option<(u32, u64)>,
    pub(crate) timing: Timing,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Timing {
    /// The sender's clock, wrapping.
    pub(crate) sent_ms: u16,
    /// The last `sent_ms` that the sender heard, plus how long ago it heard it.
    pub(crate) echo_ms: Option<u16>,
    /// How far the sender runs ahead of the inputs that it has from the receiver.
    pub(crate) lead_sixteenths: i16,
}

/// For values that bincode cannot refuse: our own messages, and what has been encoded before.
pub(crate) fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    encode(value).unwrap_or_default()
}
