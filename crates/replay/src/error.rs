//! The errors of reading, writing and recording a replay.

use std::io;

/// Why a replay could not be read or recorded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The data is something else altogether.
    #[error("not a replay: expected a .twr file or a replay link")]
    NotAReplay,
    /// A later release wrote it.
    #[error("made by a newer version (replay format {0}); update to open it")]
    NewerFormat(u8),
    /// It is a replay of the game named.
    #[error("it belongs to another game, {0:?}; open it with that game's own program")]
    OtherGame(String),
    /// It was played under a version of this game's rules that this build does not have.
    #[error(
        "played under {} rules (version {found}; this build plays {supported}); \
         open it with the version that made it",
        if found > supported { "newer" } else { "older" }
    )]
    #[non_exhaustive]
    OtherRules {
        /// The replay's version.
        found: u32,
        /// This build's.
        supported: u32,
    },
    /// The file is intact, but the game's setup type has changed since it was written.
    #[error(
        "its setup does not fit this build's; a game that changes its setup must raise VERSION and implement upgrade"
    )]
    OtherSetup,
    /// It stops before its header is complete.
    #[error("cut short before its header ends; get a fresh copy")]
    CutShort,
    /// Its bytes have changed since it was written.
    #[error("damaged at or after byte {offset}: {problem}; get a fresh copy")]
    #[non_exhaustive]
    Damaged {
        /// Where the bad record starts.
        offset: usize,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The link is incomplete or mistyped.
    #[error("the replay link is cut short or mistyped; copy the whole link again")]
    BadLink,
    /// The text holds links to more than one replay.
    #[error("it holds several replay links; give them one at a time")]
    SeveralLinks,
    /// The game refuses its setup.
    #[error("invalid setup: {0}")]
    BadSetup(&'static str),
    /// It is past a stated limit.
    #[error("too large: the limit is {0}")]
    TooLarge(&'static str),
    /// A player cannot join or leave as was asked.
    #[error("the seat cannot change: {0}")]
    BadSeatChange(&'static str),
    /// The game's setup or input does not pass through bincode.
    #[error("cannot encode the game's data: {0}")]
    Encoding(String),
}

impl Error {
    /// The name comes from a file, so it may be of any length.
    pub(crate) fn other_game(name: &str) -> Self {
        Self::OtherGame(name.chars().take(64).collect())
    }
}
