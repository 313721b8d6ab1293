//! The messages that wait to be sent to one client.
//!
//! Events and packets share one queue, so that a peer's packets come after its `NewPeer` and before
//! its `PeerLeft`. Each kind has a bound of its own, so that packets never crowd out events.

use std::{
    collections::VecDeque,
    future::poll_fn,
    sync::Mutex,
    task::{Poll, Waker},
};

use axum::extract::ws::Message;

use crate::{limits::packet_cost, lock::lock, protocol::Event, refusal::Refusal};

/// A full room's offers and candidates fit. A client that reads nothing loses the rest.
const MAX_EVENTS: usize = 512;
const MAX_PACKET_BYTES: usize = 1 << 20;
/// Once a backlog has gone, the memory for more messages than this is given back.
const KEPT_CAPACITY: usize = 32;

#[derive(Default)]
pub(crate) struct Outbox(Mutex<Queue>);

#[derive(Default)]
struct Queue {
    messages: VecDeque<Message>,
    events: usize,
    packet_bytes: usize,
    closed: Option<Refusal>,
    /// The client's task, while it waits for a message.
    waker: Option<Waker>,
}

impl Outbox {
    pub(crate) fn push_event(&self, event: &Event) {
        let mut queue = lock(&self.0);
        if queue.events >= MAX_EVENTS {
            tracing::trace!("dropping an event for a client that is not reading");
            return;
        }
        queue.events += 1;
        queue.messages.push_back(Message::Text(event.to_text()));
        queue.wake();
    }

    /// Returns whether there was room for it.
    pub(crate) fn push_packet(&self, packet: Vec<u8>) -> bool {
        let mut queue = lock(&self.0);
        let cost = packet_cost(packet.len());
        if queue.packet_bytes + cost > MAX_PACKET_BYTES {
            return false;
        }
        queue.packet_bytes += cost;
        queue.messages.push_back(Message::Binary(packet.into()));
        queue.wake();
        true
    }

    /// Has the client's task close its connection.
    pub(crate) fn close(&self, refusal: Refusal) {
        let mut queue = lock(&self.0);
        queue.closed = Some(refusal);
        queue.wake();
    }

    pub(crate) fn is_closed(&self) -> bool {
        lock(&self.0).closed.is_some()
    }

    pub(crate) fn is_empty(&self) -> bool {
        lock(&self.0).messages.is_empty()
    }

    /// Waits for the next message. Only the client's own task may call this.
    pub(crate) async fn next(&self) -> Result<Message, Refusal> {
        poll_fn(|context| {
            let mut queue = lock(&self.0);
            if let Some(refusal) = queue.closed {
                return Poll::Ready(Err(refusal));
            }
            if let Some(message) = queue.pop() {
                return Poll::Ready(Ok(message));
            }
            queue.messages.shrink_to(KEPT_CAPACITY);
            queue.waker = Some(context.waker().clone());
            Poll::Pending
        })
        .await
    }
}

impl Queue {
    fn pop(&mut self) -> Option<Message> {
        let message = self.messages.pop_front()?;
        match &message {
            Message::Binary(packet) => self.packet_bytes -= packet_cost(packet.len()),
            _ => self.events -= 1,
        }
        Some(message)
    }

    fn wake(&mut self) {
        if let Some(waker) = self.waker.take() {
            waker.wake();
        }
    }
}
