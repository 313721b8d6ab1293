//! What the websockets of both platforms have in common: a size limit, and how they end.

use twinwell_text::printable;

/// As much as a Twinwell relay passes on.
pub(super) const MAX_MESSAGE_BYTES: usize = 66_000;
const MAX_EXCERPT_CHARACTERS: usize = 200;

/// One websocket message.
pub(super) enum Frame {
    Text(String),
    Binary(Vec<u8>),
}

/// Why a websocket ended.
pub(super) enum Closed {
    /// The server closed it, and gave this reason, which may be empty.
    ByServer(String),
    Broken,
}

impl Closed {
    /// Logs the cause, which is too technical for the player's error message.
    pub(super) fn broken(cause: impl std::fmt::Display) -> Self {
        tracing::debug!(%cause, "a relay's websocket broke");
        Self::Broken
    }

    /// The reason as an error message shows it.
    pub(super) fn reason(&self) -> String {
        match self {
            Self::ByServer(reason) if !reason.is_empty() => excerpt(reason),
            _ => "it stopped, or the network did".into(),
        }
    }
}

/// Text that someone else chose, made short and safe enough for a message.
pub(super) fn excerpt(text: &str) -> String {
    printable(text)
        .chars()
        .take(MAX_EXCERPT_CHARACTERS)
        .collect()
}
