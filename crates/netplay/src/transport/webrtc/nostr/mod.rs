//! Signalling through Nostr relays, which only pass events on to whoever subscribes to their topic.
//!
//! There is no server to keep the room, so the peers do that themselves, in `roster`. They publish
//! *notes*, which `event` encrypts and signs. `stream` makes the signals in those notes reliable, and
//! `relay` keeps up the connection to one relay, and reads each `message`. This file joins them
//! together. A relay's refusals teach us its `terms`: a pace, proof of `work`, and the `dating` of
//! events.

mod dating;
mod event;
mod message;
mod probe;
mod relay;
mod roster;
mod stream;
mod terms;
#[cfg(test)]
mod tests;
mod work;

use std::collections::BTreeMap;

use futures::{
    StreamExt,
    channel::mpsc::{Sender, UnboundedReceiver, UnboundedSender, channel},
    select,
    stream::FuturesUnordered,
};
use tracing::debug;
use url::Url;
use web_time::Instant;

pub(super) use self::probe::probe;
use self::{
    event::RoomKeys,
    relay::{Relay, Report, Shared},
    roster::{Note, Roster},
    work::Miner,
};
use super::{
    clock::wall_clock,
    platform::sleep,
    signal::{RelayEvent, RelayRequest, SignallingId},
    task::post,
};
use crate::timer::Timer;
use crate::{Address, Error, random::random_bytes, transport::relays};

/// A relay that falls further behind misses some notes, as a lossy one would.
const MAX_WAITING_NOTES: usize = 16;
/// Once any relay has worked, an outage is likely to be our own, and short. So each relay then gets
/// this many tries, which take at least 15 seconds.
const TRIES_AFTER_WORKING: u32 = 5;

struct Signalling<'a> {
    id: SignallingId,
    roster: Roster,
    joined: Instant,
    relays: Vec<RelayHandle<'a>>,
    has_any_relay_worked: bool,
    events: UnboundedSender<RelayEvent>,
}

struct RelayHandle<'a> {
    url: &'a Url,
    outbox: Sender<Note>,
    /// Since it last worked.
    failures: u32,
    last_cause: String,
}

/// Runs until every relay has failed, and returns why they did.
pub(super) async fn run(
    urls: &[Url],
    address: &Address,
    mut requests: UnboundedReceiver<RelayRequest>,
    events: UnboundedSender<RelayEvent>,
) -> Error {
    let id = matchbox_protocol::PeerId(uuid::Uuid::from_bytes(random_bytes()));
    let roster = Roster::new(id, wall_clock());
    let joined = Instant::now();
    let shared = Shared {
        trust: &address.trust,
        keys: RoomKeys::new(&address.room),
        miner: Miner::default(),
    };

    let (report_sender, mut reports) = channel(0);
    let mut connections = FuturesUnordered::new();
    let mut relays = Vec::new();
    for (index, url) in urls.iter().enumerate() {
        let (outbox, waiting) = channel(MAX_WAITING_NOTES);
        relays.push(RelayHandle {
            url,
            outbox,
            failures: 0,
            last_cause: String::new(),
        });
        connections.push(Relay::new(index, url, &shared, waiting, report_sender.clone()).run());
    }
    let mut signalling = Signalling {
        id,
        roster,
        joined,
        relays,
        has_any_relay_worked: false,
        events,
    };

    let mut note_timer = sleep(Timer::NostrNote.duration());
    loop {
        select! {
            () = connections.select_next_some() => {}
            request = requests.select_next_some() => signalling.on_request(request),
            () = note_timer => {
                note_timer = sleep(Timer::NostrNote.duration());
                signalling.publish_due_note();
            }
            (index, report) = reports.select_next_some() => {
                if let Err(error) = signalling.on_report(index, report) {
                    return error;
                }
            }
        }
    }
}

impl Signalling<'_> {
    fn on_request(&mut self, request: RelayRequest) {
        if let RelayRequest::Signal { receiver, data } = request {
            self.roster.send(receiver, data);
        }
    }

    fn publish_due_note(&mut self) {
        if let Some(note) = self.roster.due_note(self.joined.elapsed()) {
            for relay in &mut self.relays {
                relay.publish(note.clone());
            }
        }
    }

    fn on_report(&mut self, index: usize, report: Report) -> Result<(), Error> {
        let relay = &mut self.relays[index];
        match report {
            Report::Connected => {
                let hello = self.roster.hello(self.joined.elapsed());
                relay.publish(hello);
            }
            Report::Works => {
                relay.failures = 0;
                if !self.has_any_relay_worked {
                    self.has_any_relay_worked = true;
                    post(&self.events, RelayEvent::IdAssigned(self.id));
                }
            }
            Report::Note(note) => {
                for event in self.roster.receive(note, self.joined.elapsed()) {
                    post(&self.events, event);
                }
            }
            Report::Failed(cause) => {
                debug!(
                    relay = relays::log_name(relay.url),
                    cause, "a Nostr relay has failed"
                );
                relay.failures += 1;
                relay.last_cause = cause;

                let tries = if self.has_any_relay_worked {
                    TRIES_AFTER_WORKING
                } else {
                    1
                };
                if self.relays.iter().all(|relay| relay.failures >= tries) {
                    return Err(self.describe_failures());
                }
            }
        }
        Ok(())
    }

    fn describe_failures(&self) -> Error {
        let mut names_by_cause = BTreeMap::<_, Vec<_>>::new();
        for relay in &self.relays {
            let names = names_by_cause.entry(&relay.last_cause).or_default();
            names.push(relays::display_name(relay.url));
        }
        let mut causes = Vec::new();
        for (cause, names) in names_by_cause {
            causes.push(format!("{}: {cause}", names.join(", ")));
        }
        Error::NoNostrRelay(causes.join("; "))
    }
}

impl RelayHandle<'_> {
    fn publish(&mut self, note: Note) {
        if self.outbox.try_send(note).is_err() {
            tracing::trace!(
                relay = relays::log_name(self.url),
                "a relay is too far behind for a note"
            );
        }
    }
}
