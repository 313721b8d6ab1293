//! The messages of a league's websocket, which carries the queue, ranked duels and runs, and spectating.
//!
//! Each is one binary message in bincode. The order of the variants is part of the protocol: add a new
//! one at the end. A client skips a reply that it does not know.

use std::mem;

use serde::{Deserialize, Serialize};
use twinwell_replay::signing::{Endorsement, Secret};
use twinwell_sim::{Handling, Input, Mode};

use crate::http::{LivePlayer, Match, Problem, Run};

/// Where the websocket is, after the league's address.
pub const SOCKET_PATH: &str = "/api/socket";
/// The longest request. A tick with a full window of keys takes under 300 bytes.
pub const MAX_REQUEST_BYTES: usize = 8_192;
/// The most inputs in one [`Request::RunInputs`].
pub const MAX_RUN_INPUTS: usize = 600;
/// A longer reply is sent in fragments of this length.
const FRAGMENT_BYTES: usize = 32_000;
/// A whole replay file, and a little more.
const MAX_REPLY_BYTES: usize = 17 << 20;

/// From a client.
#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    /// First on every connection. A spectator needs no token.
    Hello {
        protocol: u32,
        rules_version: u32,
        token: Option<String>,
    },
    Pong(u64),
    /// Asks for an opponent. A player who has a match is told where it is.
    Queue {
        entry: Entry,
        /// On earlier connections.
        waited_seconds: u32,
    },
    /// Takes one's seat. Without `has_match`, the league hands the match over.
    Enter {
        match_id: String,
        has_match: bool,
    },
    Tick(#[serde(with = "serde_bytes")] Vec<u8>),
    Endorse(Endorsement),
    Resign,
    /// Asks for a ticket for a sprint or an ultra. It ends any earlier run on this connection.
    StartRun {
        /// The client's own count, which the replies repeat.
        number: u32,
        mode: Mode,
        entry: Entry,
    },
    /// The run's next frames. The last come with the player's signature.
    RunInputs {
        inputs: Vec<Input>,
        endorsement: Option<Endorsement>,
    },
    Watch {
        match_id: String,
    },
}

/// What a player brings to a ranked game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub handling: Handling,
    pub is_bot: bool,
}

/// From the league.
#[derive(Clone, Serialize, Deserialize)]
pub enum Reply {
    /// The next piece of a long reply.
    Fragment {
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
        is_last: bool,
    },
    /// Once a second. Answer it with the same number.
    Ping(u64),
    /// The connection then ends. Trying again will not help.
    Refused(Problem),
    Queued(QueueStatus),
    /// The match is on this node, or with `None` on the one that says so. Enter or watch it there.
    GoTo {
        match_id: String,
        node: Option<String>,
    },
    /// The match never began, and counts for nothing.
    Cancelled,
    /// Only now is the seed told, and leaving is losing.
    Seated(Seated),
    Tick(#[serde(with = "serde_bytes")] Vec<u8>),
    Hold(Option<Hold>),
    /// The match has ended as this replay does. The league waits a moment for the player's signature.
    SignEnding(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The result, which is stored, and the countersigned replay.
    Verdict {
        record: Match,
        #[serde(with = "serde_bytes")]
        replay: Vec<u8>,
    },
    RunTicket {
        number: u32,
        /// With no frames. Its header is the run's.
        #[serde(with = "serde_bytes")]
        replay: Vec<u8>,
    },
    /// The run is stored, or this is why it does not count.
    RunVerdict {
        number: u32,
        verdict: Result<RunResult, String>,
    },
    /// For a spectator: the match so far.
    Snapshot {
        #[serde(with = "serde_bytes")]
        replay: Vec<u8>,
        players: Vec<LivePlayer>,
    },
    /// For a spectator: both seats' inputs in the next frames.
    Frames(Vec<[Input; 2]>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QueueStatus {
    /// How many are waiting, this player included.
    pub players: u32,
    /// How far an opponent's rating may be from this player's. `None` is any distance.
    pub rating_range: Option<u32>,
    pub ping_ms: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Seated {
    /// For `twinwell_netplay::Witnessed`.
    #[serde(with = "serde_bytes")]
    pub handover: Vec<u8>,
    /// What the player's holes must follow from.
    pub secret: Secret,
    pub players: Vec<LivePlayer>,
    pub round_trip_ms: u32,
}

/// The match is waiting for the player in this seat, who forfeits when their grace runs out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub seat: usize,
    pub grace_left_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    pub run: Run,
    pub is_personal_best: bool,
    /// The place of the player's best run on the leaderboard.
    pub rank: Option<u32>,
    /// Countersigned.
    #[serde(with = "serde_bytes")]
    pub replay: Vec<u8>,
}

impl Request {
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        read(bytes)
    }
}

impl Reply {
    /// The websocket messages that carry it.
    pub fn to_messages(&self) -> Vec<Vec<u8>> {
        let bytes = encode(self);
        if bytes.len() <= FRAGMENT_BYTES {
            return vec![bytes];
        }
        let count = bytes.len().div_ceil(FRAGMENT_BYTES);
        let mut messages = Vec::new();
        for (index, piece) in bytes.chunks(FRAGMENT_BYTES).enumerate() {
            messages.push(encode(&Self::Fragment {
                bytes: piece.to_vec(),
                is_last: index + 1 == count,
            }));
        }
        messages
    }
}

/// Turns one connection's messages back into replies.
#[derive(Default)]
pub struct ReplyReader {
    fragments: Vec<u8>,
}

impl ReplyReader {
    /// `None` for a fragment that is not the last, and for a reply that this version does not know.
    pub fn read(&mut self, message: &[u8]) -> Option<Reply> {
        match read(message)? {
            Reply::Fragment { bytes, is_last } => {
                if self.fragments.len() < MAX_REPLY_BYTES {
                    self.fragments.extend(bytes);
                }
                if is_last {
                    read(&mem::take(&mut self.fragments))
                } else {
                    None
                }
            }
            reply => Some(reply),
        }
    }
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    twinwell_codec::encode(message).expect("bincode takes every message")
}

/// A later version may add to the end of a message.
fn read<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    twinwell_codec::decode_prefix(bytes).map(|(message, _)| message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_of_any_length_arrives_whole_in_short_messages() {
        let mut reader = ReplyReader::default();
        for length in [0, 31_995, 31_996, 31_997, 63_996, 200_000] {
            let sent: Vec<u8> = (0..length).map(|index| (index % 251) as u8).collect();
            let messages = Reply::SignEnding(sent.clone()).to_messages();
            assert!(messages.iter().all(|message| message.len() < 33_000));

            let replies: Vec<_> = messages.iter().filter_map(|it| reader.read(it)).collect();
            assert!(matches!(&replies[..], [Reply::SignEnding(bytes)] if *bytes == sent));
        }
    }

    #[test]
    fn an_unknown_reply_is_skipped() {
        assert!(ReplyReader::default().read(&[200, 1, 2]).is_none());
    }
}
