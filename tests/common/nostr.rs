//! A real Nostr relay, from rust-nostr, which checks each event's id and signature.

use std::{
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use nostr_relay_builder::prelude::{
    BoxedFuture, Event, LocalRelay, PolicyResult, RelayBuilder, Timestamp, WritePolicy,
};
use tokio::{
    runtime,
    sync::oneshot,
    time::{Instant, sleep_until},
};

/// Nothing listens here.
pub const DEAD_NOSTR_RELAY: &str = "nostr+ws://127.0.0.1:1";

/// Listens on loopback, on a thread of this process, until it is dropped.
pub struct NostrRelay {
    /// As `--relay` takes it.
    pub address: String,
    seen: Seen,
    /// Dropping this ends the relay's thread.
    _stop: oneshot::Sender<()>,
}

/// A policy that accepts every event, and keeps a copy.
#[derive(Clone, Debug, Default)]
struct Seen(Arc<Mutex<Vec<Event>>>);

/// A policy with strfry's limits on an ephemeral event's date, by a clock that is ahead of ours.
#[derive(Debug)]
pub struct StrfryDates {
    lead_seconds: i64,
}

impl NostrRelay {
    pub fn start() -> Self {
        Self::with(|builder| builder)
    }

    pub fn with(configure: impl FnOnce(RelayBuilder) -> RelayBuilder) -> Self {
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let seen = Seen::default();
        let builder = RelayBuilder::default().addr(Ipv4Addr::LOCALHOST.into());
        let builder = configure(builder.write_policy(seen.clone()));
        let relay = runtime.block_on(async {
            let relay = LocalRelay::new(builder);
            relay.run().await.unwrap();
            relay
        });
        let url = runtime.block_on(relay.url());

        let (stop, stopped) = oneshot::channel();
        std::thread::spawn(move || {
            // Nothing is ever sent. The wait ends when the sender is dropped.
            let _ = runtime.block_on(stopped);
            drop(relay);
        });
        Self {
            address: format!("nostr+{url}"),
            seen,
            _stop: stop,
        }
    }

    /// The valid events that it has been sent.
    pub fn events(&self) -> Vec<Event> {
        self.seen.0.lock().unwrap().clone()
    }
}

impl WritePolicy for Seen {
    fn admit_event<'a>(
        &'a self,
        event: &'a Event,
        _: &'a SocketAddr,
    ) -> BoxedFuture<'a, PolicyResult> {
        self.0.lock().unwrap().push(event.clone());
        Box::pin(async { PolicyResult::Accept })
    }
}

impl StrfryDates {
    pub fn ahead_by(lead_seconds: i64) -> Self {
        Self { lead_seconds }
    }
}

impl WritePolicy for StrfryDates {
    fn admit_event<'a>(
        &'a self,
        event: &'a Event,
        _: &'a SocketAddr,
    ) -> BoxedFuture<'a, PolicyResult> {
        let now = Timestamp::now().as_secs() as i64 + self.lead_seconds;
        let result = match event.created_at.as_secs() as i64 - now {
            ..-60 => PolicyResult::Reject("ephemeral event expired".into()),
            901.. => PolicyResult::Reject("created_at too late".into()),
            _ => PolicyResult::Accept,
        };
        Box::pin(async { result })
    }
}

/// A policy that holds up the first events long enough to carry an offer, all until the same moment.
#[derive(Debug)]
pub struct SlowOffers {
    delay: Duration,
    release: OnceLock<Instant>,
}

impl SlowOffers {
    const MIN_OFFER_BYTES: usize = 500;

    pub fn by(delay: Duration) -> Self {
        let release = OnceLock::new();
        Self { delay, release }
    }
}

impl WritePolicy for SlowOffers {
    fn admit_event<'a>(
        &'a self,
        event: &'a Event,
        _: &'a SocketAddr,
    ) -> BoxedFuture<'a, PolicyResult> {
        Box::pin(async {
            if event.content.len() >= Self::MIN_OFFER_BYTES {
                sleep_until(*self.release.get_or_init(|| Instant::now() + self.delay)).await;
            }
            PolicyResult::Accept
        })
    }
}
