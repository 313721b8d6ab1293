//! What travels on the reliable channel, after the greeting.

use serde::{Deserialize, Serialize};
use twinwell_replay::{Ending, SeatChange};

use super::{
    datagram::Signed,
    greeting::Token,
    ids::{MatchId, SetupHash},
    membership::{Admission, Rank, Snapshot, ViewChange},
};
use crate::Pacing;

/// The most that every WebRTC implementation carries in one message.
pub(crate) const MAX_PACKET_BYTES: usize = 65_000;
/// A longer message is sent in fragments of this length.
pub(crate) const FRAGMENT_BYTES: usize = 16_000;
/// An encoded state, in a snapshot or for a desync report.
pub(crate) const MAX_STATE_BYTES: usize = 8 << 20;
/// The longest is a snapshot, with a whole replay file and a state.
pub(crate) const MAX_MESSAGE_BYTES: usize = (17 << 20) + MAX_STATE_BYTES;
pub(crate) const MAX_SEATS: usize = 8;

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
    Cancel {
        match_id: MatchId,
    },
    Commit(Commit),
    /// Once every seat has committed.
    Reveal(Reveal),
    /// The sender is leaving the room for good.
    Goodbye,
    /// From a spectator: it has the last part, and may be sent another.
    More,
    /// To a spectator, or to a player who is about to join.
    Part(Part),
    /// The sender has stopped playing.
    Close(Close),
    /// The sender has played the last inputs.
    Checkpoint(Checkpoint),
    /// One frame of a desync report. It is JSON, which any build can read.
    Moment {
        match_id: MatchId,
        json: String,
    },
    /// The sender knows of a desync, and has sent all its `Moment`s.
    Desync {
        match_id: MatchId,
        frame: u32,
    },
    /// The sender has its verdict, so the receiver may leave.
    Decided {
        match_id: MatchId,
    },
    /// The sender's page is being left. This counts as its `Close` unless it rejoins in time.
    Away(Close),
    /// To each player whom the sender meets during or after a match, ahead of its `Status`.
    Claim(Claim),
    /// To a player who is rejoining.
    Handover(Handover),
    /// The next piece of a message.
    Fragment(Fragment),
    /// The sender has one more of the receiver's fragments.
    FragmentReceived,
    /// An encoded `Simulation::Setup`, which the sender's `Status` names by its hash.
    Setup(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The sender lacks the setup that the receiver's `Status` names.
    WantSetup,
    /// The next piece of one of the game's own messages.
    GameFragment(Fragment),
    /// The first state that differs in a desync, if it was too large for its `Moment`.
    State {
        match_id: MatchId,
        frame: u32,
        #[serde(with = "serde_bytes")]
        state: Vec<u8>,
    },
    /// The sender leaves a match that goes on. The tick reaches its last input.
    Leave {
        match_id: MatchId,
        rank: Rank,
        tick: Vec<u8>,
    },
    ViewChange(ViewChange),
    /// Ahead of a `Close`, unless two peers have fixed seats: the frames up to the game's end.
    LastFrames {
        match_id: MatchId,
        stretch: Stretch,
    },
    /// To the host of a running match: the sender wants to join it.
    Apply,
    /// The host's answer, or why it cannot give one. `Part`s follow it.
    Snapshot(Result<Snapshot, String>),
    /// The applicant has the snapshot, and is connected to these players.
    CanReach {
        match_id: MatchId,
        tokens: Vec<Token>,
    },
    Admit(Admission),
    /// In a signed match: ahead of a `Close`, and again for the ending.
    Signed(Signed),
}

impl Message {
    /// The match that this is about, if it is one of those that close a match.
    pub(crate) fn closing_match(&self) -> Option<MatchId> {
        match self {
            Self::Close(close) => Some(close.match_id),
            Self::Checkpoint(checkpoint) => Some(checkpoint.match_id),
            Self::Moment { match_id, .. }
            | Self::Leave { match_id, .. }
            | Self::State { match_id, .. }
            | Self::LastFrames { match_id, .. }
            | Self::Desync { match_id, .. }
            | Self::Decided { match_id } => Some(*match_id),
            _ => None,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Fragment {
    #[serde(with = "serde_bytes")]
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_last: bool,
}

/// What the sender binds itself to before anyone knows the seed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Commit {
    pub(crate) match_id: MatchId,
    /// Of its share of the seed.
    pub(crate) hash: [u8; 32],
    /// If it has a key: the commitment to each of its players' secrets.
    pub(crate) secrets: Vec<[u8; 32]>,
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
    /// The first, if it has several.
    pub(crate) seat: u8,
    /// False after a crash, and true if only the connection is new.
    pub(crate) has_match: bool,
    /// One for each seat, since the sender does not know yet which is the receiver's.
    pub(crate) proofs: Vec<[u8; 32]>,
}

/// A match's replay file, and what it holds beyond that. Inputs are encoded as a list for each seat.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Handover {
    #[serde(with = "serde_bytes")]
    pub(crate) replay: Vec<u8>,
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
    pub(crate) activity: Activity,
}

/// Whether a player is in a match that others may be outside of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Activity {
    /// In the lobby, or in a match whose seats are fixed.
    None,
    Playing,
    /// Playing, and the one to whom newcomers apply.
    Hosting,
}

/// What a peer brings to a match.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) token: Token,
    /// One for each of its local players.
    pub(crate) names: Vec<String>,
    pub(crate) setup: SetupHash,
    pub(crate) pacing: Pacing,
    /// Its public key. A match is signed if every entry has one, and the seats are fixed.
    pub(crate) key: Option<[u8; 32]>,
    pub(crate) is_bot: bool,
    pub(crate) signed_only: bool,
}

impl Entry {
    /// Whether a match between the two would be unsigned against the wish of either.
    pub(crate) fn cannot_sign_with(&self, other: &Self) -> bool {
        (self.signed_only || other.signed_only) && (self.key.is_none() || other.key.is_none())
    }
}

/// A proposed match.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Start {
    pub(crate) match_id: MatchId,
    /// The creator's is first. Their players take the seats in this order, and any others are empty.
    pub(crate) entries: Vec<Entry>,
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

/// Some of a match's confirmed frames.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stretch {
    pub(crate) first_frame: u32,
    /// Every seat's input for each frame in turn, encoded as one list.
    #[serde(with = "serde_bytes")]
    pub(crate) inputs: Vec<u8>,
    pub(crate) seat_changes: Vec<SeatChange>,
}

/// The next of a match, for someone who follows it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Part {
    pub(crate) match_id: MatchId,
    /// In a spectator's first part only: the match as a replay file with no frames.
    #[serde(with = "serde_bytes")]
    pub(crate) header: Option<Vec<u8>>,
    pub(crate) stretch: Stretch,
    /// In the last part only.
    pub(crate) end: Option<End>,
    /// A signed match's signatures, whenever they have changed.
    #[serde(with = "serde_bytes")]
    pub(crate) signatures: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct End {
    pub(crate) ending: Ending,
    /// Of the last state.
    pub(crate) checksum: u64,
}
