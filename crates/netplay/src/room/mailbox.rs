//! The game's own reliable messages, from their arrival until the game takes them.

use std::collections::{BTreeMap, VecDeque};

use super::profile::MemberId;

/// What the game may leave unread, from one sender and from all.
const MAX_UNREAD_BYTES_EACH: usize = 2 << 20;
const MAX_UNREAD_BYTES: usize = 16 << 20;
/// About what a message takes in memory, besides its bytes.
const OVERHEAD_BYTES: usize = 128;

/// A message that another peer's game has [sent](crate::Room::send_to).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameMessage {
    /// Who sent it. This comes from the connection, so no peer can speak for another.
    pub sender: MemberId,
    /// The sender's name, or `None` for a spectator. It is other people's text.
    pub name: Option<String>,
    /// The sender's seat in our current or last match, or the first of them. `None` if it has none.
    pub seat: Option<usize>,
    /// What was sent. Nothing has checked it.
    pub bytes: Vec<u8>,
}

impl GameMessage {
    /// The longest message.
    pub const MAX_BYTES: usize = 1 << 20;

    fn size(&self) -> usize {
        self.bytes.len() + OVERHEAD_BYTES
    }
}

#[derive(Default)]
pub(super) struct Mailbox {
    unread: VecDeque<GameMessage>,
    unread_bytes: BTreeMap<MemberId, usize>,
}

impl Mailbox {
    /// The error says what the sender did wrong.
    pub(super) fn push(&mut self, message: GameMessage) -> Result<(), &'static str> {
        let from_all: usize = self.unread_bytes.values().sum();
        let from_sender = self.unread_bytes.get(&message.sender).copied().unwrap_or(0);
        if from_sender > MAX_UNREAD_BYTES_EACH || from_all > MAX_UNREAD_BYTES {
            return Err("sent more messages than this game has read, and some were discarded");
        }
        self.unread_bytes
            .insert(message.sender, from_sender + message.size());
        self.unread.push_back(message);
        Ok(())
    }

    pub(super) fn take(&mut self) -> Option<GameMessage> {
        let message = self.unread.pop_front()?;
        if let Some(bytes) = self.unread_bytes.remove(&message.sender)
            && bytes > message.size()
        {
            self.unread_bytes
                .insert(message.sender, bytes - message.size());
        }
        Some(message)
    }
}
