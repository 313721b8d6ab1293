//! The way to one client. Sending never waits, so a client who reads slowly holds up nobody else.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use axum::body::Bytes;
use tokio::sync::{Notify, mpsc};
use twinwell_league_api::{http::Problem, live::Reply};

/// About 15 seconds of ticks. A client who is further behind is disconnected, and can come back.
const MAX_WAITING_MESSAGES: usize = 1024;

#[derive(Clone)]
pub(super) struct Outbox {
    messages: mpsc::Sender<Outgoing>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    overflow: Notify,
    round_trip_us: AtomicU32,
}

pub(super) enum Outgoing {
    Message(Bytes),
    Close,
}

/// A reply that is encoded once, for any number of clients.
#[derive(Clone)]
pub(super) struct Encoded(Vec<Bytes>);

impl Encoded {
    pub(super) fn new(reply: &Reply) -> Self {
        Self(reply.to_messages().into_iter().map(Bytes::from).collect())
    }
}

impl Outbox {
    pub(super) fn new() -> (Self, mpsc::Receiver<Outgoing>) {
        let (messages, receiver) = mpsc::channel(MAX_WAITING_MESSAGES);
        let outbox = Self {
            messages,
            shared: Arc::default(),
        };
        (outbox, receiver)
    }

    pub(super) fn send(&self, reply: &Reply) {
        for message in reply.to_messages() {
            self.push(Outgoing::Message(message.into()));
        }
    }

    pub(super) fn send_encoded(&self, reply: &Encoded) {
        for message in &reply.0 {
            self.push(Outgoing::Message(message.clone()));
        }
    }

    /// Says why, and ends the connection.
    pub(super) fn refuse(&self, code: &str, message: impl Into<String>) {
        tracing::debug!(code, "refusing a live client");
        self.send(&Reply::Refused(Problem {
            code: code.into(),
            message: message.into(),
        }));
        self.close();
    }

    /// Ends the connection after what has been sent. The client will connect again.
    pub(super) fn close(&self) {
        self.push(Outgoing::Close);
    }

    pub(super) fn is_closed(&self) -> bool {
        self.messages.is_closed()
    }

    /// Whether both lead to one connection.
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    /// Ends once a message has had to be dropped.
    pub(super) async fn overflowed(&self) {
        self.shared.overflow.notified().await;
    }

    /// `None` until a ping has been answered.
    pub(super) fn round_trip(&self) -> Option<Duration> {
        match self.shared.round_trip_us.load(Ordering::Relaxed) {
            0 => None,
            micros => Some(Duration::from_micros(micros.into())),
        }
    }

    pub(super) fn note_round_trip(&self, sample: Duration) {
        let mean = match self.round_trip() {
            Some(mean) => (mean * 3 + sample) / 4,
            None => sample,
        };
        let micros = u32::try_from(mean.as_micros()).unwrap_or(u32::MAX);
        self.shared
            .round_trip_us
            .store(micros.max(1), Ordering::Relaxed);
    }

    fn push(&self, outgoing: Outgoing) {
        if let Err(mpsc::error::TrySendError::Full(_)) = self.messages.try_send(outgoing) {
            self.shared.overflow.notify_one();
        }
    }
}
