//! Gets items to one peer once each and in order, though relays lose, repeat and reorder notes.

use std::{collections::VecDeque, time::Duration};

use serde::{Deserialize, Serialize};

use crate::transport::webrtc::signal::Signal;

/// The first wait for a receipt. Each further one is as much longer, so all take 21 s.
const RESEND_AFTER: Duration = Duration::from_secs(1);
const MAX_SENDINGS: u32 = 6;
/// A receipt waits this long for a reply to travel with.
const RECEIPT_DELAY: Duration = Duration::from_millis(400);
/// Two connections' descriptions and candidates are a few kilobytes.
pub(super) const MAX_LETTER_BYTES: usize = 16 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Item {
    /// Comes first: when the writer arrived, and when it reckons that the reader did.
    Arrivals {
        mine: Duration,
        yours: Duration,
    },
    Signal(Signal),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Letter {
    /// How many of the reader's items the writer has.
    received: u32,
    /// The number of the first of `items`, which are all that have no receipt yet.
    first: u32,
    items: VecDeque<Item>,
}

#[derive(Default)]
pub(super) struct Conversation {
    received: u32,
    confirmed: u32,
    unconfirmed: VecDeque<Item>,
    sendings: u32,
    resend_at: Duration,
    receipt_at: Option<Duration>,
}

impl Conversation {
    pub(super) fn send(&mut self, item: Item) {
        if self.bytes() + item.bytes() <= MAX_LETTER_BYTES {
            self.unconfirmed.push_back(item);
            self.try_again();
        }
    }

    /// Sends what has no receipt at once, even if that had been given up.
    pub(super) fn try_again(&mut self) {
        (self.sendings, self.resend_at) = (0, Duration::ZERO);
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.sendings == MAX_SENDINGS
    }

    /// Returns the items that are new.
    pub(super) fn receive(&mut self, letter: Letter, now: Duration) -> Vec<Item> {
        while self.confirmed < letter.received && self.unconfirmed.pop_front().is_some() {
            self.confirmed += 1;
        }
        if !letter.items.is_empty() {
            self.receipt_at.get_or_insert(now + RECEIPT_DELAY);
        }
        let Some(known) = self.received.checked_sub(letter.first) else {
            return Vec::new();
        };
        let new: Vec<_> = letter.items.into_iter().skip(known as usize).collect();
        self.received = self.received.saturating_add(new.len() as u32);
        new
    }

    pub(super) fn due_letter(&mut self, now: Duration) -> Option<Letter> {
        if !self.unconfirmed.is_empty() && !self.has_given_up() && now >= self.resend_at {
            self.sendings += 1;
            self.resend_at = now + RESEND_AFTER * self.sendings;
        } else if self.receipt_at.is_none_or(|due| now < due) {
            return None;
        }
        self.receipt_at = None;
        let items = self.unconfirmed.clone();
        Some(Letter {
            received: self.received,
            first: self.confirmed,
            items,
        })
    }

    /// About how long its next letter is.
    pub(super) fn bytes(&self) -> usize {
        self.unconfirmed.iter().map(Item::bytes).sum()
    }
}

impl Item {
    fn bytes(&self) -> usize {
        let text = match self {
            Self::Arrivals { .. } => "",
            Self::Signal(Signal::IceCandidate(it) | Signal::Offer(it) | Signal::Answer(it)) => it,
        };
        text.len() + 32
    }
}
