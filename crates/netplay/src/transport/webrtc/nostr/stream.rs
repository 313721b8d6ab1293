//! A reliable stream of items to and from one peer, though relays lose, repeat and reorder notes.
//!
//! Each segment holds every item that the other side has not acknowledged, so any segment may be lost.

use std::{collections::VecDeque, time::Duration};

use serde::{Deserialize, Serialize};

use crate::timer::Timer;
use crate::transport::webrtc::signal::Signal;

/// With those waits, the last try is 15 seconds after the first.
const MAX_TRIES: u32 = 6;
/// Two connections' descriptions and candidates are a few kilobytes.
pub(super) const MAX_SEGMENT_BYTES: usize = 16 << 10;
/// More than an item takes without its text.
const ITEM_OVERHEAD_BYTES: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Item {
    /// The first item: when the sender arrived, and when it reckons that the receiver did.
    Arrivals {
        sender: Duration,
        receiver: Duration,
    },
    Signal(Signal),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Segment {
    /// How many of the receiver's items the sender has.
    received: u32,
    /// The number of the first of `items`.
    first: u32,
    items: VecDeque<Item>,
}

#[derive(Default)]
pub(super) struct Stream {
    received: u32,
    acknowledged: u32,
    unacknowledged: VecDeque<Item>,
    tries: u32,
    resend_at: Duration,
    ack_at: Option<Duration>,
}

impl Stream {
    pub(super) fn send(&mut self, item: Item) {
        if self.bytes() + item.bytes() > MAX_SEGMENT_BYTES {
            tracing::debug!("dropping a signal, since too many are unacknowledged");
            return;
        }
        self.unacknowledged.push_back(item);
        self.try_again();
    }

    /// Sends what is unacknowledged at once, even if we had given up on it.
    pub(super) fn try_again(&mut self) {
        self.tries = 0;
        self.resend_at = Duration::ZERO;
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.tries == MAX_TRIES
    }

    /// Returns the items that are new.
    pub(super) fn receive(&mut self, segment: Segment, now: Duration) -> Vec<Item> {
        while self.acknowledged < segment.received && self.unacknowledged.pop_front().is_some() {
            self.acknowledged += 1;
        }
        if !segment.items.is_empty() {
            self.ack_at.get_or_insert(now + Timer::NostrAck.duration());
        }
        let Some(known) = self.received.checked_sub(segment.first) else {
            return Vec::new();
        };
        let new: Vec<_> = segment.items.into_iter().skip(known as usize).collect();
        self.received = self.received.saturating_add(new.len() as u32);
        new
    }

    pub(super) fn due_segment(&mut self, now: Duration) -> Option<Segment> {
        let must_send =
            !self.unacknowledged.is_empty() && !self.has_given_up() && now >= self.resend_at;
        let must_acknowledge = self.ack_at.is_some_and(|due| now >= due);
        if !must_send && !must_acknowledge {
            return None;
        }
        if must_send {
            self.tries += 1;
            self.resend_at = now + Timer::NostrResend.duration() * self.tries;
        }
        self.ack_at = None;
        Some(Segment {
            received: self.received,
            first: self.acknowledged,
            items: self.unacknowledged.clone(),
        })
    }

    /// About how long its next segment is.
    pub(super) fn bytes(&self) -> usize {
        self.unacknowledged.iter().map(Item::bytes).sum()
    }
}

impl Item {
    fn bytes(&self) -> usize {
        let text = match self {
            Self::Arrivals { .. } => "",
            Self::Signal(
                Signal::IceCandidate(text) | Signal::Offer(text) | Signal::Answer(text),
            ) => text,
        };
        text.len() + ITEM_OVERHEAD_BYTES
    }
}
