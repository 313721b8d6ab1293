//! Who is in a room that no server keeps, and in what order they came. It has no I/O or clock.
//!
//! A newcomer says hello, and each peer that hears it starts a conversation. Only a letter that
//! names our own random id is believed, so an old note can never bring a peer into the room.
//!
//! Each peer has one time of arrival that never changes, so all agree on the order. A newcomer takes
//! it from the first peer to answer, on that peer's reckoning, so a wrong clock jumps no queue.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use super::conversation::{Conversation, Item, Letter, MAX_LETTER_BYTES};
use crate::transport::webrtc::signal::{Event, RelayId, Signal};

/// The first hello usually does it. Later ones, ever rarer, make up for losses.
const FIRST_HELLO_INTERVAL: Duration = Duration::from_secs(1);
pub(super) const LONGEST_HELLO_INTERVAL: Duration = Duration::from_secs(30);
/// Nobody says goodbye, so this bounds the departed too.
pub(super) const MAX_CONTACTS: usize = 200;

/// What one event holds. With no letters, it is a hello.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Note {
    from: RelayId,
    /// Since the writer joined. It grows from note to note, and so tells a repeat from news.
    age: Duration,
    has_arrival: bool,
    letters: Vec<(RelayId, Letter)>,
}

pub(super) struct Roster {
    id: RelayId,
    /// Our arrival: by the wall clock at first, and for good once we have told anyone.
    arrival: Duration,
    is_arrival_fixed: bool,
    contacts: BTreeMap<RelayId, Contact>,
    next_hello: Duration,
}

struct Contact {
    conversation: Conversation,
    /// Whether it has told us its arrival, and so is really there.
    is_met: bool,
    heard_at: Duration,
    newest_age: Duration,
}

impl Roster {
    /// Every later `now` is the time since this call.
    pub(super) fn new(id: RelayId, wall_clock: Duration) -> Self {
        let (contacts, next_hello) = (BTreeMap::new(), FIRST_HELLO_INTERVAL);
        Self {
            id,
            arrival: wall_clock,
            is_arrival_fixed: false,
            contacts,
            next_hello,
        }
    }

    pub(super) fn hello(&self, now: Duration) -> Note {
        Note {
            from: self.id,
            age: now,
            has_arrival: self.is_arrival_fixed,
            letters: Vec::new(),
        }
    }

    pub(super) fn send(&mut self, to: RelayId, signal: Signal) {
        if let Some(contact) = self.contacts.get_mut(&to) {
            contact.conversation.send(Item::Signal(signal));
        }
    }

    pub(super) fn due_note(&mut self, now: Duration) -> Option<Note> {
        let (mut note, mut bytes) = (self.hello(now), 0);
        for (&id, Contact { conversation, .. }) in &mut self.contacts {
            if let Some(letter) = (bytes < MAX_LETTER_BYTES)
                .then(|| conversation.due_letter(now))
                .flatten()
            {
                note.letters.push((id, letter));
                bytes += conversation.bytes();
            }
        }
        if !note.letters.is_empty() {
            return Some(note);
        }
        (now >= self.next_hello).then(|| {
            self.next_hello = now + now.min(LONGEST_HELLO_INTERVAL);
            note
        })
    }

    /// Returns what a matchbox relay would have said.
    pub(super) fn receive(&mut self, mut note: Note, now: Duration) -> Vec<Event> {
        if note.from == self.id {
            return Vec::new();
        }
        let letter = std::mem::take(&mut note.letters)
            .into_iter()
            .find(|(to, _)| *to == self.id);
        let Some((_, letter)) = letter else {
            self.on_hello(&note, now);
            return Vec::new();
        };
        let is_stranger = !self.contacts.contains_key(&note.from);
        let contact = self.contact(note.from, now);
        if note.age <= contact.newest_age && !is_stranger {
            return Vec::new();
        }
        (contact.heard_at, contact.newest_age) = (now, note.age);
        let mut events = Vec::new();
        for item in contact.conversation.receive(letter, now) {
            events.extend(match item {
                Item::Arrivals { mine, yours } => self.on_arrivals(note.from, mine, yours, now),
                Item::Signal(data) => Some(Event::Signal {
                    sender: note.from,
                    data,
                }),
            });
        }
        if is_stranger {
            self.introduce(&note, now);
        }
        events
    }

    /// Any note that is not for us shows as much as a hello: that its writer is, or was, here.
    fn on_hello(&mut self, note: &Note, now: Duration) {
        match self.contacts.get_mut(&note.from) {
            Some(contact)
                if contact.conversation.has_given_up() && note.age > contact.newest_age =>
            {
                contact.newest_age = note.age;
                contact.conversation.try_again();
            }
            Some(_) => {}
            // It will answer our own hello, and knows the room's time better than we do.
            None if note.has_arrival && !self.is_arrival_fixed => {
                self.next_hello = self.next_hello.min(now + FIRST_HELLO_INTERVAL);
            }
            None => {
                self.contact(note.from, now).newest_age = note.age;
                self.introduce(note, now);
            }
        }
    }

    fn introduce(&mut self, note: &Note, now: Duration) {
        self.is_arrival_fixed = true;
        let (mine, yours) = (
            self.arrival,
            self.arrival.saturating_add(now).saturating_sub(note.age),
        );
        self.contact(note.from, now)
            .conversation
            .send(Item::Arrivals { mine, yours });
    }

    fn on_arrivals(
        &mut self,
        id: RelayId,
        theirs: Duration,
        ours: Duration,
        now: Duration,
    ) -> Option<Event> {
        if !std::mem::replace(&mut self.is_arrival_fixed, true) {
            self.arrival = ours;
        }
        // The earlier of two makes the offer, and the other learns of it by that.
        let is_later = (theirs, id) > (self.arrival, self.id);
        let was_met = std::mem::replace(&mut self.contact(id, now).is_met, true);
        (is_later && !was_met).then_some(Event::NewPeer(id))
    }

    fn contact(&mut self, id: RelayId, now: Duration) -> &mut Contact {
        if self.contacts.len() == MAX_CONTACTS && !self.contacts.contains_key(&id) {
            let least_needed = self
                .contacts
                .iter()
                .min_by_key(|(_, it)| (it.is_met, it.heard_at));
            least_needed
                .map(|(&id, _)| id)
                .map(|id| self.contacts.remove(&id));
        }
        self.contacts.entry(id).or_insert_with(|| Contact {
            conversation: Conversation::default(),
            is_met: false,
            heard_at: now,
            newest_age: Duration::ZERO,
        })
    }
}
