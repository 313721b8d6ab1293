//! Signalling through a server of matchbox's protocol, such as `twinwell relay`.
//!
//! The server keeps the room, so this only turns requests into JSON, and JSON into events.

use std::convert::Infallible;

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender},
    future::Fuse,
    select,
};
use url::Url;

use super::{
    dial::dial,
    platform::{Socket, sleep},
    signal::{RelayEvent, RelayRequest},
    task::{post, yield_now},
    websocket::{Closed, Frame},
};
use crate::{
    Address, Error,
    timer::Timer,
    transport::{relays, trust::Trust},
};
const WRONG_PROTOCOL: &str =
    "it does not speak matchbox's protocol; a Nostr relay is written nostr+wss://HOST";

enum Failure {
    Unreachable { cause: String },
    Closed(Closed),
}

/// Runs until the connection ends, and returns why it did.
pub(super) async fn run(
    relay: &Url,
    address: &Address,
    requests: UnboundedReceiver<RelayRequest>,
    events: UnboundedSender<RelayEvent>,
) -> Error {
    let Err(failure) = serve(&address.room_url(relay), &address.trust, requests, events).await;
    match failure {
        Failure::Unreachable { cause } => {
            tracing::debug!(cause, "cannot reach the relay");
            Error::RelayUnreachable {
                relay: relays::display_name(relay).into(),
                cause,
            }
        }
        Failure::Closed(closed) => {
            let reason = closed.reason();
            tracing::debug!(reason, "the relay's connection ended");
            Error::RelayClosed(reason)
        }
    }
}

async fn serve(
    room_url: &Url,
    trust: &Trust,
    mut requests: UnboundedReceiver<RelayRequest>,
    events: UnboundedSender<RelayEvent>,
) -> Result<Infallible, Failure> {
    // A matchbox relay speaks first. Any other websocket server would leave us waiting for ever.
    let mut first_event_timer = sleep(Timer::RelayAnswer.duration()).fuse();
    let mut socket = dial(room_url, trust)
        .await
        .map_err(|cause| Failure::Unreachable { cause })?;
    let mut keep_alive_timer = sleep(Timer::RelayKeepAlive.duration());

    loop {
        select! {
            request = requests.select_next_some() => send(&mut socket, &request).await?,
            () = keep_alive_timer => {
                keep_alive_timer = sleep(Timer::RelayKeepAlive.duration());
                send(&mut socket, &RelayRequest::KeepAlive).await?;
            }
            () = first_event_timer => {
                return Err(Failure::Unreachable { cause: WRONG_PROTOCOL.into() });
            }
            frame = socket.receive().fuse() => {
                if let Frame::Text(text) = frame.map_err(Failure::Closed)? && let Some(event) = parse_event(&text) {
                    first_event_timer = Fuse::terminated();
                    post(&events, event);
                }
                yield_now().await;
            }
        }
    }
}

async fn send(socket: &mut Socket, request: &RelayRequest) -> Result<(), Failure> {
    let json = serde_json::to_string(request).expect("a request is only ids and text");
    socket
        .send(Frame::Text(json))
        .await
        .map_err(Failure::Closed)
}

/// A relay passes on any peer's signal unread, so a malformed one must not end the connection.
fn parse_event(text: &str) -> Option<RelayEvent> {
    match serde_json::from_str(text) {
        Ok(event) => Some(event),
        Err(error) => {
            tracing::trace!(kind = ?error.classify(), "ignoring a malformed message from the relay");
            None
        }
    }
}
