//! What a witness sends a player, besides ticks.

use serde::{Deserialize, Serialize};

use super::ids::MatchId;

/// A connection to a witness carries one match, so its ticks need no id of their own.
pub(crate) const WITNESSED_MATCH: MatchId = 0;

/// The match as the witness has it.
#[derive(Serialize, Deserialize)]
pub(crate) struct WitnessHandover {
    /// The receiver's.
    pub(crate) seat: u8,
    #[serde(with = "serde_bytes")]
    pub(crate) replay: Vec<u8>,
    /// For each seat, an encoded list of its inputs past the replay's frames.
    pub(crate) unplayed: [Vec<u8>; 2],
    /// Until the frame after the replay's begins. It is negative if that has passed.
    pub(crate) next_frame_in_ms: i64,
}
