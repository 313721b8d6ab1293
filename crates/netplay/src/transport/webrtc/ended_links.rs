//! The peers whose links have ended, but who may still be in the room.
//!
//! A link's numbering cannot be taken up again, so such a peer is never linked under the same id. Two
//! peers who lost each other meet again like this:
//!
//! 1. The room drops a silent peer. If that leaves it short of players, it advises that the peer is missing.
//! 2. When the relay lists a missing peer, we enter the room afresh, under a new id.
//! 3. Everyone takes us for a newcomer, and makes a new link.
//!
//! It is enough for one of the two to do that. The earlier waits a little, so that it keeps its place.

use std::{collections::VecDeque, time::Duration};

use super::{direct::Side, signal::SignallingId};
use crate::{
    PeerId,
    timer::{Deadline, Timer},
};

/// Far more than a room holds at once. The oldest is forgotten.
const MAX_REMEMBERED: usize = 200;

#[derive(Default)]
pub(super) struct EndedLinks {
    entries: VecDeque<Entry>,
    /// However often a peer drops us, we do not enter afresh before this.
    next_entry: Deadline,
}

struct Entry {
    peer: PeerId,
    id: SignallingId,
    our_side: Side,
    /// `None` while the relay does not list it.
    listed_since: Option<Duration>,
    is_missing: bool,
}

impl EndedLinks {
    pub(super) fn add(
        &mut self,
        peer: PeerId,
        id: SignallingId,
        our_side: Side,
        listed_since: Option<Duration>,
    ) {
        if self.entries.len() == MAX_REMEMBERED {
            self.entries.pop_front();
        }
        self.entries.push_back(Entry {
            peer,
            id,
            our_side,
            listed_since,
            is_missing: false,
        });
    }

    /// Our id has changed, so every peer is new to us.
    pub(super) fn clear(&mut self) {
        self.entries.clear();
    }

    pub(super) fn contains(&self, id: SignallingId) -> bool {
        self.entries.iter().any(|entry| entry.id == id)
    }

    pub(super) fn set_listed(&mut self, id: SignallingId, since: Option<Duration>) {
        for entry in self.entries.iter_mut().filter(|entry| entry.id == id) {
            entry.listed_since = since;
        }
    }

    pub(super) fn set_missing(&mut self, peer: PeerId) {
        for entry in self.entries.iter_mut().filter(|entry| entry.peer == peer) {
            entry.is_missing = true;
        }
    }

    /// We have a player again, whom entering afresh would cut off.
    pub(super) fn miss_nobody(&mut self) {
        for entry in &mut self.entries {
            entry.is_missing = false;
        }
    }

    /// Whether to enter the room afresh now.
    pub(super) fn poll_entry(&mut self, now: Duration) -> bool {
        let is_due = |entry: &Entry| match (entry.listed_since, entry.our_side) {
            (None, _) => false,
            (Some(since), Side::Offerer) => {
                entry.is_missing && Timer::FreshEntry.start(since).has_passed(now)
            }
            (Some(_), Side::Answerer) => entry.is_missing,
        };
        if !self.next_entry.has_passed(now) || !self.entries.iter().any(is_due) {
            return false;
        }
        self.next_entry = Timer::FreshEntry.start(now);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: SignallingId = matchbox_protocol::PeerId(uuid::Uuid::nil());

    /// The seconds at which we would enter afresh, for a peer who is back on the relay from second 10.
    fn entries(our_side: Side) -> Vec<u64> {
        let mut ended = EndedLinks::default();
        ended.add(PeerId(1), ID, our_side, None);
        ended.set_missing(PeerId(1));
        assert!(!ended.poll_entry(Duration::from_secs(9)));
        ended.set_listed(ID, Some(Duration::from_secs(10)));
        (10..20)
            .filter(|&now| ended.poll_entry(Duration::from_secs(now)))
            .collect()
    }

    #[test]
    fn the_later_peer_enters_afresh_first_and_neither_does_so_often() {
        assert_eq!(entries(Side::Answerer), [10, 14, 18]);
        assert_eq!(entries(Side::Offerer), [14, 18]);
    }
}
