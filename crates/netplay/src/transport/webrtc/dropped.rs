//! The peers whose links have ended, but who may still be in the room.
//!
//! A link's numbering cannot be taken up again, so such a peer is never linked under the same id. To
//! meet it again, one of us enters the room afresh.

use std::collections::VecDeque;

use super::signal::SignallingId;
use crate::PeerId;

/// Far more than a room holds at once. The oldest is forgotten.
const MAX_REMEMBERED: usize = 200;

#[derive(Default)]
pub(super) struct Dropped(VecDeque<Entry>);

struct Entry {
    peer: PeerId,
    id: SignallingId,
    is_listed: bool,
    /// Whether the room wants it back.
    is_missing: bool,
}

impl Dropped {
    pub(super) fn add(&mut self, peer: PeerId, id: SignallingId, is_listed: bool) {
        if self.0.len() == MAX_REMEMBERED {
            self.0.pop_front();
        }
        self.0.push_back(Entry {
            peer,
            id,
            is_listed,
            is_missing: false,
        });
    }

    pub(super) fn contains(&self, id: SignallingId) -> bool {
        self.0.iter().any(|entry| entry.id == id)
    }

    pub(super) fn set_listed(&mut self, id: SignallingId, is_listed: bool) {
        for entry in self.0.iter_mut().filter(|entry| entry.id == id) {
            entry.is_listed = is_listed;
        }
    }

    pub(super) fn set_missing(&mut self, peer: PeerId) {
        for entry in self.0.iter_mut().filter(|entry| entry.peer == peer) {
            entry.is_missing = true;
        }
    }

    /// We have someone else, whom entering afresh would cut off.
    pub(super) fn miss_nobody(&mut self) {
        for entry in &mut self.0 {
            entry.is_missing = false;
        }
    }

    pub(super) fn is_anyone_missing_here(&self) -> bool {
        self.0
            .iter()
            .any(|entry| entry.is_missing && entry.is_listed)
    }
}
