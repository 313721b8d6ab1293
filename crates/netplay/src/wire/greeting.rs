//! The first message between two peers, by which each tells whether it can play with the other.

use serde::{Deserialize, Serialize};
use twinwell_core::Simulation;
use twinwell_text::printable;

use super::encoding::{read, to_bytes};
use crate::Error;

/// Raise this only for a change that a peer cannot skip.
pub(crate) const PROTOCOL_VERSION: u32 = 2;
/// A greeting starts with these bytes and then the protocol's version, in every version.
const GREETING_MAGIC: &[u8; 4] = b"TWNP";
const MAX_SHOWN_GAME_NAME: usize = 40;

/// A random number that each peer picks for itself. Unlike a `PeerId`, it is the same for everyone.
pub(crate) type Token = u64;

/// The first reliable message in each direction.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Greeting {
    game: String,
    game_version: u32,
    pub(crate) token: Token,
    pub(crate) is_player: bool,
    /// Whether the sender thinks that the receiver was in the room first.
    pub(crate) is_later: bool,
}

impl Greeting {
    pub(crate) fn new<G: Simulation>(token: Token, is_player: bool) -> Self {
        Self {
            game: G::NAME.into(),
            game_version: G::VERSION,
            token,
            is_player,
            is_later: false,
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

        let theirs: Self = read(rest).ok_or_else(another_program)?;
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

pub(crate) fn another_version(of: &str, theirs: u32, ours: u32) -> Error {
    Error::Incompatible(format!(
        "another version ({of} {theirs}; this one has {ours})"
    ))
}
