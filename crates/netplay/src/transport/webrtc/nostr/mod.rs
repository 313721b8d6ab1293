//! Signalling through Nostr relays, which only pass events on to whoever listens to their topic.
//!
//! `envelope` turns notes into events that only the room's code opens, `relay` keeps up one relay's
//! connection, and `roster` does among the peers what a matchbox relay would do for them.

mod conversation;
mod envelope;
mod relay;
mod roster;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, time::Duration};

use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, channel},
    select,
    stream::FuturesUnordered,
};
use url::Url;
use web_time::{Instant, SystemTime};

use self::{
    envelope::Envelopes,
    relay::{News, Relay},
    roster::Roster,
};
use super::{
    platform::sleep,
    signal::{Event, RelayId, Request},
};
use crate::{Error, transport::relays};

/// Relays ration events, so all that comes up in this time shares one.
const NOTE_INTERVAL: Duration = Duration::from_millis(150);
/// A relay that falls further behind misses some, as a lossy one would.
const MAX_WAITING_EVENTS: usize = 16;
/// Once any relay has worked, an outage is likely to be ours and short. These take 15 s or more.
const FAILURES_AFTER_WORKING: u32 = 5;

#[derive(Clone, Default)]
struct Failure {
    /// Since the relay last worked.
    in_a_row: u32,
    cause: String,
}

/// Runs until every relay has failed, and returns why they did.
pub(super) async fn run(
    urls: &[Url],
    room: &str,
    mut requests: UnboundedReceiver<Request>,
    events: UnboundedSender<Event>,
) -> Error {
    let id = RelayId(uuid::Uuid::from_bytes(crate::secret()));
    let (mut roster, joined) = (Roster::new(id, wall_clock()), Instant::now());
    let envelopes = Envelopes::new(room);
    let ((news_out, mut news), mut connections) = (channel(0), FuturesUnordered::new());
    let mut outboxes = Vec::new();
    for (index, url) in urls.iter().enumerate() {
        let (outbox, waiting) = channel(MAX_WAITING_EVENTS);
        outboxes.push(outbox);
        let news = news_out.clone();
        connections.push(
            Relay {
                index,
                url,
                envelopes: &envelopes,
                waiting,
                news,
            }
            .run(),
        );
    }
    let (mut failures, mut patience) = (vec![Failure::default(); urls.len()], 1);
    let mut next_note = sleep(NOTE_INTERVAL);
    loop {
        select! {
            () = connections.select_next_some() => {}
            request = requests.select_next_some() => {
                if let Request::Signal { receiver, data } = request {
                    roster.send(receiver, data);
                }
            }
            () = next_note => {
                next_note = sleep(NOTE_INTERVAL);
                if let Some(note) = roster.due_note(joined.elapsed()) {
                    let event = envelopes.seal(&note, wall_clock());
                    outboxes.iter_mut().for_each(|outbox| drop(outbox.try_send(event.clone())));
                }
            }
            (index, news) = news.select_next_some() => match news {
                News::Connected => {
                    let hello = envelopes.seal(&roster.hello(joined.elapsed()), wall_clock());
                    let _ = outboxes[index].try_send(hello);
                }
                News::Works => (failures[index], patience) = (Failure::default(), FAILURES_AFTER_WORKING),
                News::Note(note) => {
                    for event in roster.receive(note, joined.elapsed()) {
                        let _ = events.unbounded_send(event);
                    }
                }
                News::Failed(cause) => {
                    failures[index] = Failure { in_a_row: failures[index].in_a_row + 1, cause };
                    if failures.iter().all(|failure| failure.in_a_row >= patience) {
                        return none_works(urls, &failures);
                    }
                }
            },
        }
    }
}

fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn none_works(urls: &[Url], failures: &[Failure]) -> Error {
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for (url, failure) in urls.iter().zip(failures) {
        by_cause
            .entry(&failure.cause)
            .or_default()
            .push(relays::name(url));
    }
    let causes = by_cause
        .iter()
        .map(|(cause, names)| format!("{}: {cause}", names.join(", ")));
    Error::NoNostrRelay(causes.collect::<Vec<_>>().join("; "))
}
