//! What travels on the reliable channel, after the greeting.

use serde::{Deserialize, Serialize};
use twinwell_replay::Ending;

use super::greeting::Token;

/// The most that every WebRTC implementation carries in one message.
pub(crate) const MAX_MESSAGE_BYTES: usize = 65_000;
pub(crate) const MAX_SEATS: usize = 8;
/// A [`Start`] with one of these for each seat must fit in one message.
pub(crate) const MAX_SETUP_BYTES: usize = 7_500;

/// A random number that the creator gives each match, so that a late message is not taken for one
/// about the next match.
pub(crate) type MatchId = u32;

/// The order of the variants is part of the protocol. Add a new one at the end.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Message {
    /// From a player, whenever it changes.
    Status(Status),
    /// To a player for whom there is no seat.
    Full,
    /// From the creator, to those who have a seat.
    Start(Start),
    /// From a guest who declines a `Start`, and then from the creator to the other guests.
    Cancel { match_id: MatchId },
    /// The hash of the sender's share of the seed.
    Commit { match_id: MatchId, hash: [u8; 32] },
    /// Once every seat has committed.
    Reveal(Reveal),
    /// The sender is leaving the room for good.
    Goodbye,
    /// From a spectator: it has the last part, and may be sent another.
    More,
    /// To a spectator.
    Part(Part),
    /// The sender has stopped playing.
    Close(Close),
    /// The sender has played the last inputs.
    Checkpoint(Checkpoint),
    /// One frame of a desync report. It is JSON, which any build can read.
    Moment { match_id: MatchId, json: String },
    /// The sender knows of a desync, and has sent all its `Moment`s.
    Desync { match_id: MatchId, frame: u32 },
    /// The sender has its verdict, so the receiver may leave.
    Decided { match_id: MatchId },
    /// The sender's page is being left. This counts as its `Close` unless it rejoins in time.
    Away(Close),
    /// To each player whom the sender meets during or after a match, ahead of its `Status`.
    Claim(Claim),
    /// To a player who is rejoining: the next bytes of the match's replay file.
    ReplayBytes(Vec<u8>),
    /// The file is complete, and this is the rest of the match.
    Handover(Handover),
}

impl Message {
    /// The match that this is about, if it is one of those that close a match.
    pub(crate) fn closing_match(&self) -> Option<MatchId> {
        match self {
            Self::Close(close) => Some(close.match_id),
            Self::Checkpoint(checkpoint) => Some(checkpoint.match_id),
            Self::Moment { match_id, .. }
            | Self::Desync { match_id, .. }
            | Self::Decided { match_id } => Some(*match_id),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Reveal {
    pub(crate) match_id: MatchId,
    /// The sender's share of the seed.
    pub(crate) share: [u8; 32],
    /// Its half of the key that only it and the receiver will know.
    pub(crate) key_half: [u8; 32],
}

/// The sender's proof that a seat is its own.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub(crate) match_id: MatchId,
    pub(crate) seat: u8,
    /// False after a crash, and true if only the connection is new.
    pub(crate) has_match: bool,
    /// One for each seat, since the sender does not know yet which is the receiver's.
    pub(crate) proofs: Vec<[u8; 32]>,
}

/// What a match holds beyond its confirmed frames. Inputs are encoded as lists.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Handover {
    /// How many frames the sender has played, predicted ones included.
    pub(crate) played_frames: u32,
    pub(crate) senders_inputs: Vec<u8>,
    /// Those that reached the sender before the receiver crashed.
    pub(crate) receivers_inputs: Vec<u8>,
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
    pub(crate) token: Token,
    pub(crate) name: String,
    /// An encoded `Simulation::Setup`.
    pub(crate) setup: Vec<u8>,
}

/// A proposed match. The creator has the first seat.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Start {
    pub(crate) match_id: MatchId,
    pub(crate) seats: Vec<Entry>,
    pub(crate) chosen_seed: Option<u32>,
    pub(crate) date: Option<u64>,
}

/// Why a player stopped, and its last inputs. With everyone's, all peers reach the same verdict.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Close {
    pub(crate) match_id: MatchId,
    pub(crate) reason: Reason,
    /// This lets the others check the sender's game even if it leaves at once.
    pub(crate) checkpoint: Checkpoint,
    /// An encoded `Tick`, which reaches the sender's last input.
    pub(crate) tick: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reason {
    /// The game is over, the connection is lost, or another peer closed first.
    Stopping,
    Resigning,
    /// Checksums differed after this many frames.
    Desync(u32),
}

/// The sender's latest confirmed state.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(crate) match_id: MatchId,
    pub(crate) frames: u32,
    pub(crate) checksum: u64,
    pub(crate) is_over: bool,
    /// Whether the sender will confirm no more frames.
    pub(crate) is_last: bool,
}

/// The next stretch of a match, for a spectator.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Part {
    pub(crate) match_id: MatchId,
    /// In the first part only: the match as a replay file with no frames.
    pub(crate) header: Option<Vec<u8>>,
    pub(crate) first_frame: u32,
    /// Every seat's input for each frame in turn, encoded as one list.
    pub(crate) inputs: Vec<u8>,
    /// In the last part only.
    pub(crate) end: Option<End>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct End {
    pub(crate) ending: Ending,
    /// Of the last state.
    pub(crate) checksum: u64,
}
