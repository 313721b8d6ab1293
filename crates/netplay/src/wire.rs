//! What peers send each other. All of it is bincode, and none of it is trusted.
//!
//! The reliable channel carries one [`Greeting`] and then [`Message`]s. The unreliable channel
//! carries [`Datagram`]s. A peer ignores what it cannot decode.

use serde::{Deserialize, Serialize};
use twinwell_codec::{decode, encode};
use twinwell_core::Simulation;
use twinwell_replay::Ending;
use twinwell_text::printable;

use crate::Error;

/// Raise this with any change below, other than a new variant at the end of an enum that a peer can
/// do without.
pub(crate) const PROTOCOL_VERSION: u32 = 2;
/// The most that every WebRTC implementation carries in one message.
pub(crate) const MAX_MESSAGE_BYTES: usize = 65_000;
pub(crate) const MAX_SEATS: usize = 8;
/// A [`Start`] with one of these for each seat must fit in one message.
pub(crate) const MAX_SETUP_BYTES: usize = 7_500;

/// A greeting starts with these bytes and then the protocol's version, in every version.
const GREETING_MAGIC: &[u8; 4] = b"TWNP";
const MAX_SHOWN_GAME_NAME: usize = 40;

/// A random number that the creator gives each match, so that a late message is not taken for one
/// about the next match.
pub(crate) type MatchId = u32;
/// A random number that each peer picks for itself. Unlike a `PeerId`, it is the same for everyone.
pub(crate) type Token = u64;

/// The first reliable message in each direction.
#[derive(Serialize, Deserialize)]
pub(crate) struct Greeting {
    game: String,
    game_version: u32,
    pub(crate) token: Token,
    pub(crate) is_player: bool,
}

impl Greeting {
    pub(crate) fn new<G: Simulation>(token: Token, is_player: bool) -> Self {
        Self {
            game: G::NAME.into(),
            game_version: G::VERSION,
            token,
            is_player,
        }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [
            GREETING_MAGIC,
            &PROTOCOL_VERSION.to_le_bytes(),
            &to_bytes(self)[..],
        ]
        .concat()
    }

    /// Reads another peer's greeting, and refuses it unless it is compatible with this one.
    pub(crate) fn read_theirs(&self, bytes: &[u8]) -> Result<Self, Error> {
        let another_program = || Error::Incompatible("another program".into());
        let rest = bytes
            .strip_prefix(GREETING_MAGIC)
            .ok_or_else(another_program)?;
        let (&protocol, rest) = rest.split_first_chunk().ok_or_else(another_program)?;
        let protocol = u32::from_le_bytes(protocol);
        if protocol != PROTOCOL_VERSION {
            return Err(another_version("protocol", protocol, PROTOCOL_VERSION));
        }

        let theirs: Self = decode(rest).ok_or_else(another_program)?;
        if theirs.game != self.game {
            let name: String = printable(&theirs.game)
                .chars()
                .take(MAX_SHOWN_GAME_NAME)
                .collect();
            return Err(Error::Incompatible(format!("another game ({name})")));
        }
        if theirs.game_version != self.game_version {
            return Err(another_version(
                "rules",
                theirs.game_version,
                self.game_version,
            ));
        }
        Ok(theirs)
    }
}

fn another_version(of: &str, theirs: u32, ours: u32) -> Error {
    Error::Incompatible(format!(
        "another version ({of} {theirs}; this one has {ours})"
    ))
}

/// Every reliable message after the greeting. The order of the variants is part of the protocol.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Message {
    /// From a player, whenever it changes.
    Status(Status),
    /// From the creator, to a player for whom there is no seat.
    Full,
    /// From the creator, to those who have a seat.
    Start(Start),
    /// The hash of the sender's share of the seed.
    Commit { match_id: MatchId, hash: [u8; 32] },
    /// The share itself, once every seat has committed.
    Reveal { match_id: MatchId, share: [u8; 32] },
    /// One frame of a desync report. It is JSON, which any build can read.
    Moment { match_id: MatchId, json: String },
    /// The sender has stopped playing.
    Close(Close),
    /// The sender has the receiver's `Close`, so the receiver may leave.
    CloseAck { match_id: MatchId },
    /// From a spectator: it has the last part, and may be sent another.
    More,
    /// To a spectator.
    Part(Part),
    /// The sender is leaving the room.
    Goodbye,
    /// From a guest who declines a `Start`, and then from the creator to the other guests.
    Cancel { match_id: MatchId },
    /// Sent ahead of `Close`, and again once the last inputs have been played.
    Checkpoint(Checkpoint),
    /// The sender knows of a desync, and has sent all its `Moment`s.
    Desync { match_id: MatchId, frame: u32 },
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
    pub(crate) first_frame: u32,
    /// The sender's own inputs from that frame to its last, encoded as a list.
    pub(crate) inputs: Vec<u8>,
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

/// Every unreliable message.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Datagram {
    Heartbeat,
    Waiting(Waiting),
    Tick(Tick),
}

/// Sent once a frame, between agreeing on a match and starting it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Waiting {
    pub(crate) match_id: MatchId,
    /// How long ago the sender agreed.
    pub(crate) waited_ms: u16,
    pub(crate) timing: Timing,
}

/// Sent once a frame during play. Each repeats all that is unacknowledged, so any may be lost.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tick {
    pub(crate) match_id: MatchId,
    /// How many of the receiver's inputs the sender has.
    pub(crate) received_frames: u32,
    pub(crate) first_frame: u32,
    /// The sender's inputs from that frame on, packed as `session/ggrs_socket/payload.rs` says.
    pub(crate) inputs: Vec<u8>,
    pub(crate) checksum: Option<FrameChecksum>,
    pub(crate) timing: Timing,
}

/// The checksum of the state after this many frames.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FrameChecksum {
    pub(crate) frame: u32,
    pub(crate) checksum: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Timing {
    /// The sender's clock, wrapping.
    pub(crate) sent_ms: u16,
    /// The last `sent_ms` that the sender heard, plus how long ago it heard it.
    pub(crate) echo_ms: Option<u16>,
    /// How far the sender runs ahead of the inputs that it has from the receiver, in sixteenths of
    /// a frame.
    pub(crate) lead_sixteenths: i16,
}

/// Encodes one of our own messages, or a game's inputs. ggrs needs those to be encodable too.
pub(crate) fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    encode(value).expect("messages and inputs can be encoded with bincode")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_game::Tally;

    #[test]
    fn messages_keep_their_bytes_within_a_protocol_version() {
        let timing = Timing {
            sent_ms: 1,
            echo_ms: Some(2),
            lead_sixteenths: -1,
        };
        let waiting = Waiting {
            match_id: 7,
            waited_ms: 8,
            timing,
        };
        assert_eq!(to_bytes(&Datagram::Waiting(waiting)), [1, 7, 8, 1, 1, 2, 1]);

        let checksum = Some(FrameChecksum {
            frame: 20,
            checksum: 9,
        });
        let tick = Tick {
            match_id: 7,
            received_frames: 3,
            first_frame: 4,
            inputs: vec![5],
            checksum,
            timing,
        };
        assert_eq!(
            to_bytes(&Datagram::Tick(tick)),
            [2, 7, 3, 4, 1, 5, 1, 20, 9, 1, 1, 2, 1]
        );

        assert_eq!(to_bytes(&Message::CloseAck { match_id: 7 }), [7, 7]);
        assert_eq!(to_bytes(&Message::Goodbye), [10]);
        let greeting = Greeting::new::<Tally>(6, true);
        assert_eq!(greeting.to_bytes(), b"TWNP\x02\0\0\0\x05tally\x01\x06\x01");
    }
}
