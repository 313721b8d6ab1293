//! Who is in a room that no server keeps, and in what order they came. It has no I/O or clock.
//!
//! A newcomer says hello, and each peer that hears it opens a stream to it. Only a segment that is
//! addressed to our own random id is believed, so an old note can never bring a peer into the room.
//!
//! Each peer has one time of arrival that never changes, so all agree on the order. A newcomer takes
//! that time from the first peer to answer, on that peer's clock. So a wrong clock jumps no queue.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use super::stream::{Item, MAX_SEGMENT_BYTES, Segment, Stream};
use crate::timer::Timer;
use crate::transport::webrtc::signal::{RelayEvent, Signal, SignallingId};

/// Nobody says goodbye, so this counts those who have left too.
pub(super) const MAX_CONTACTS: usize = 200;

/// What one event holds. With no segments, it is a hello.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Note {
    from: SignallingId,
    /// The time since the sender joined. It grows from note to note, and so tells a repeat from news.
    age: Duration,
    is_arrival_fixed: bool,
    /// Each with the peer that it is for.
    segments: Vec<(SignallingId, Segment)>,
}

pub(super) struct Roster {
    id: SignallingId,
    arrival: Arrival,
    contacts: BTreeMap<SignallingId, Contact>,
    next_hello: Duration,
}

/// When we arrived, since 1970.
#[derive(Clone, Copy)]
enum Arrival {
    /// By our own clock. The first peer to answer us replaces it.
    Provisional(Duration),
    /// Another peer knows it, so it can no longer change.
    Fixed(Duration),
}

struct Contact {
    stream: Stream,
    /// Whether it has told us its arrival, and so is really there.
    is_met: bool,
    heard_at: Duration,
    newest_age: Duration,
}

impl Note {
    pub(super) fn is_hello(&self) -> bool {
        self.segments.is_empty()
    }
}

impl Roster {
    /// Every later `now` is the time since this call.
    pub(super) fn new(id: SignallingId, wall_clock: Duration) -> Self {
        Self {
            id,
            arrival: Arrival::Provisional(wall_clock),
            contacts: BTreeMap::new(),
            next_hello: Timer::NostrFirstHello.duration(),
        }
    }

    pub(super) fn hello(&self, now: Duration) -> Note {
        Note {
            from: self.id,
            age: now,
            is_arrival_fixed: self.is_arrival_fixed(),
            segments: Vec::new(),
        }
    }

    pub(super) fn send(&mut self, to: SignallingId, signal: Signal) {
        if let Some(contact) = self.contacts.get_mut(&to) {
            contact.stream.send(Item::Signal(signal));
        }
    }

    pub(super) fn due_note(&mut self, now: Duration) -> Option<Note> {
        let mut note = self.hello(now);
        let mut bytes = 0;
        for (&id, contact) in &mut self.contacts {
            if bytes >= MAX_SEGMENT_BYTES {
                break;
            }
            if let Some(segment) = contact.stream.due_segment(now) {
                note.segments.push((id, segment));
                bytes += contact.stream.bytes();
            }
        }

        if note.segments.is_empty() {
            if now < self.next_hello {
                return None;
            }
            self.next_hello = now + now.min(Timer::NostrLaterHello.duration());
        }
        Some(note)
    }

    /// Returns what a matchbox relay would have said.
    pub(super) fn receive(&mut self, mut note: Note, now: Duration) -> Vec<RelayEvent> {
        if note.from == self.id {
            return Vec::new();
        }
        let mut segments = std::mem::take(&mut note.segments).into_iter();
        match segments.find(|(to, _)| *to == self.id) {
            Some((_, segment)) => self.on_segment(&note, segment, now),
            None => {
                self.on_hello(&note, now);
                Vec::new()
            }
        }
    }

    fn on_segment(&mut self, note: &Note, segment: Segment, now: Duration) -> Vec<RelayEvent> {
        let is_stranger = !self.contacts.contains_key(&note.from);
        let contact = self.contact(note.from, now);
        if !is_stranger && note.age <= contact.newest_age {
            return Vec::new();
        }
        contact.heard_at = now;
        contact.newest_age = note.age;

        let mut events = Vec::new();
        for item in contact.stream.receive(segment, now) {
            match item {
                Item::Arrivals { sender, receiver } => {
                    events.extend(self.on_arrivals(note.from, sender, receiver, now))
                }
                Item::Signal(data) => events.push(RelayEvent::Signal {
                    sender: note.from,
                    data,
                }),
            }
        }
        if is_stranger {
            self.introduce_ourselves(note, now);
        }
        events
    }

    /// Any note that is not for us shows as much as a hello: that its sender is, or was, here.
    fn on_hello(&mut self, note: &Note, now: Duration) {
        if let Some(contact) = self.contacts.get_mut(&note.from) {
            if contact.stream.has_given_up() && note.age > contact.newest_age {
                contact.newest_age = note.age;
                contact.stream.try_again();
            }
        } else if note.is_arrival_fixed && !self.is_arrival_fixed() {
            // It knows the room's time better than we do, so let it answer our own hello.
            self.next_hello = self.next_hello.min(now + Timer::NostrFirstHello.duration());
        } else {
            self.contact(note.from, now).newest_age = note.age;
            self.introduce_ourselves(note, now);
        }
    }

    fn introduce_ourselves(&mut self, note: &Note, now: Duration) {
        let (Arrival::Provisional(ours) | Arrival::Fixed(ours)) = self.arrival;
        self.arrival = Arrival::Fixed(ours);
        let theirs = ours.saturating_add(now).saturating_sub(note.age);
        let arrivals = Item::Arrivals {
            sender: ours,
            receiver: theirs,
        };
        self.contact(note.from, now).stream.send(arrivals);
    }

    fn on_arrivals(
        &mut self,
        id: SignallingId,
        theirs: Duration,
        ours_by_their_clock: Duration,
        now: Duration,
    ) -> Option<RelayEvent> {
        let ours = match self.arrival {
            Arrival::Provisional(_) => ours_by_their_clock,
            Arrival::Fixed(ours) => ours,
        };
        self.arrival = Arrival::Fixed(ours);

        let contact = self.contact(id, now);
        if contact.is_met {
            return None;
        }
        contact.is_met = true;
        // The earlier of the two makes the offer, and the other learns of it by that. Ids break a tie.
        let is_later = (theirs, id) > (ours, self.id);
        is_later.then_some(RelayEvent::NewPeer(id))
    }

    fn is_arrival_fixed(&self) -> bool {
        matches!(self.arrival, Arrival::Fixed(_))
    }

    /// Adds the contact if it is new.
    fn contact(&mut self, id: SignallingId, now: Duration) -> &mut Contact {
        if self.contacts.len() == MAX_CONTACTS && !self.contacts.contains_key(&id) {
            self.forget_least_needed();
        }
        self.contacts.entry(id).or_insert_with(|| Contact {
            stream: Stream::default(),
            is_met: false,
            heard_at: now,
            newest_age: Duration::ZERO,
        })
    }

    /// One whom we have never met goes first, and otherwise the one heard longest ago.
    fn forget_least_needed(&mut self) {
        let contacts = self.contacts.iter();
        if let Some((&id, _)) =
            contacts.min_by_key(|(_, contact)| (contact.is_met, contact.heard_at))
        {
            self.contacts.remove(&id);
        }
    }
}
