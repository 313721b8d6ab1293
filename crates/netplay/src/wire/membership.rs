//! The messages by which players leave and join a running match.

use serde::{Deserialize, Serialize};

use super::{greeting::Token, ids::MatchId};
use crate::Pacing;

/// Counts the peers in the order in which they entered a match. One who comes back gets a new rank.
pub(crate) type Rank = u32;

/// One peer in a match, and the seats of its local players.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Participant {
    pub(crate) rank: Rank,
    pub(crate) token: Token,
    pub(crate) seats: Vec<usize>,
}

/// A participant's vote on how the match's participants should change, or the result of the vote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ViewChange {
    pub(crate) match_id: MatchId,
    pub(crate) sender: Rank,
    /// How many changes were decided before this one.
    pub(crate) view: u32,
    pub(crate) is_decided: bool,
    /// The participants who are to stay, the sender included.
    pub(crate) stayers: Vec<Rank>,
    pub(crate) motion: Motion,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Motion {
    /// In order of rank.
    Drop(Vec<Leaver>),
    Admit(Joiner),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Leaver {
    pub(crate) rank: Rank,
    /// An encoded `Tick` that reaches the last of its inputs that the sender has.
    pub(crate) tick: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Joiner {
    pub(crate) participant: Participant,
    /// One for each of its seats.
    pub(crate) names: Vec<String>,
    /// It is sent ticks from this frame on. It takes its seats a fixed time later.
    pub(crate) first_frame: u32,
}

impl Joiner {
    /// Each voter names its own frame, so that may differ.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.participant == other.participant && self.names == other.names
    }
}

/// The match so far, for a player who is to join it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(crate) match_id: MatchId,
    #[serde(with = "serde_bytes")]
    pub(crate) replay: Vec<u8>,
    /// The encoded state after the replay's frames.
    #[serde(with = "serde_bytes")]
    pub(crate) state: Vec<u8>,
    pub(crate) checksum: u64,
}

/// Tells a player that the participants have decided to admit it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Admission {
    pub(crate) match_id: MatchId,
    /// The view that begins with this.
    pub(crate) view: u32,
    pub(crate) pacing: Pacing,
    /// In order of rank.
    pub(crate) others: Vec<Participant>,
    pub(crate) joiner: Joiner,
}
