//! One connection to a server of matchbox's protocol, such as `twinwell relay`.
//!
//! The server keeps the room, so this only turns requests into messages, and messages into events.
//! It also notices when the server has frozen or our address has changed, which TCP would not say
//! for minutes.

use std::{convert::Infallible, time::Duration};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender},
    select, select_biased,
};
use url::Url;
use uuid::Uuid;

use super::{
    dial::dial,
    platform::{Socket, sleep},
    signal::{Control, RelayEvent, RelayRequest, SignallingId},
    task::{post, yield_now},
    websocket::{Closed, Frame},
};
use crate::{Address, Error, timer::Timer, transport::relays};

const WRONG_PROTOCOL: &str =
    "it does not speak matchbox's protocol; a Nostr relay is written nostr+wss://HOST";
const FROZEN: &str = "it stopped answering";

/// A secret from which a Twinwell relay derives our id, so that the id outlives a connection.
pub(super) type Key = [u8; 16];

enum Failure {
    Unreachable { cause: String },
    Closed(Closed),
    Frozen,
}

/// Runs until the connection ends, and returns why it did.
pub(super) async fn run(
    relay: &Url,
    address: &Address,
    key: Key,
    requests: UnboundedReceiver<RelayRequest>,
    events: UnboundedSender<RelayEvent>,
) -> Error {
    let mut url = address.room_url(relay);
    url.query_pairs_mut().append_pair("key", &hex::encode(key));
    let Err(failure) = serve(&url, address, requests, events).await;
    let reason = match failure {
        Failure::Unreachable { cause } => {
            tracing::debug!(cause, "cannot reach the relay");
            let relay = relays::display_name(relay).into();
            return Error::RelayUnreachable { relay, cause };
        }
        Failure::Closed(closed) => closed.reason(),
        Failure::Frozen => FROZEN.into(),
    };
    tracing::debug!(reason, "the relay's connection ended");
    match reason.strip_prefix("the other side runs ") {
        Some(version) => Error::Incompatible(version.into()),
        None => Error::RelayClosed(reason),
    }
}

async fn serve(
    url: &Url,
    address: &Address,
    mut requests: UnboundedReceiver<RelayRequest>,
    events: UnboundedSender<RelayEvent>,
) -> Result<Infallible, Failure> {
    let mut socket = dial(url, &address.trust)
        .await
        .map_err(|cause| Failure::Unreachable { cause })?;
    let mut liveness = Liveness::default();
    let mut tick = sleep(Timer::RelayCheck.duration());

    loop {
        let request = select! {
            request = requests.select_next_some() => Some(request),
            () = tick => {
                tick = sleep(Timer::RelayCheck.duration());
                liveness.on_tick()?
            }
            frame = socket.receive().fuse() => {
                if let Some(event) = parse_event(frame.map_err(Failure::Closed)?) {
                    liveness.on_event(&event);
                    post(&events, event);
                }
                yield_now().await;
                None
            }
        };
        if let Some(request) = request {
            liveness.on_request(&request);
            send(&mut socket, request).await?;
        }
    }
}

/// A frozen relay takes nothing. The timer starts only if the socket is full.
async fn send(socket: &mut Socket, request: RelayRequest) -> Result<(), Failure> {
    let time_limit = async { sleep(Timer::RelayAnswer.duration()).await };
    select_biased! {
        sent = socket.send(to_frame(request)).fuse() => sent.map_err(Failure::Closed),
        () = time_limit.fuse() => Err(Failure::Frozen),
    }
}

/// Whether the relay is alive. It counts ticks, so that a pause of our own process blames nobody.
#[derive(Default)]
struct Liveness {
    server: Server,
    since_heard: Duration,
    since_sent: Duration,
    /// How long our ping has gone unanswered.
    since_ping: Option<Duration>,
    /// Whether we have sent a packet since we last heard anything. A match is then waiting on it.
    is_urgent: bool,
}

#[derive(Clone, Copy, Default)]
enum Server {
    /// A matchbox relay speaks first. Any other websocket server would leave us waiting for ever.
    #[default]
    Unknown,
    Twinwell,
    /// With our id there.
    Matchbox(SignallingId),
}

impl Liveness {
    fn on_event(&mut self, event: &RelayEvent) {
        match event {
            RelayEvent::IdAssigned(id) => self.server = Server::Matchbox(*id),
            RelayEvent::Welcome { .. } => self.server = Server::Twinwell,
            _ => {}
        }
        self.since_heard = Duration::ZERO;
        self.since_ping = None;
        self.is_urgent = false;
    }

    fn on_request(&mut self, request: &RelayRequest) {
        self.since_sent = Duration::ZERO;
        self.is_urgent |= matches!(request, RelayRequest::Packet { .. });
    }

    /// Returns a ping, if one is due.
    fn on_tick(&mut self) -> Result<Option<RelayRequest>, Failure> {
        let tick = Timer::RelayCheck.duration();
        self.since_heard += tick;
        self.since_sent += tick;

        // Connecting again costs us our id on a plain matchbox server, so that gets longer.
        let (ping, patience) = match self.server {
            Server::Unknown if self.since_heard < Timer::RelayAnswer.duration() => return Ok(None),
            Server::Unknown => {
                let cause = WRONG_PROTOCOL.into();
                return Err(Failure::Unreachable { cause });
            }
            Server::Twinwell => (RelayRequest::Ping, Timer::RelayPong),
            Server::Matchbox(own_id) => (Control::Echo.to(own_id), Timer::RelayAnswer),
        };
        if let Some(since_ping) = &mut self.since_ping {
            *since_ping += tick;
            let is_frozen = *since_ping >= patience.duration();
            return if is_frozen {
                Err(Failure::Frozen)
            } else {
                Ok(None)
            };
        }

        let is_due = self.since_heard.max(self.since_sent) >= Timer::RelayPing.duration()
            || (self.is_urgent && self.since_heard >= Timer::Pause.duration());
        if !is_due {
            return Ok(None);
        }
        self.since_ping = Some(Duration::ZERO);
        Ok(Some(ping))
    }
}

/// A packet starts with the 16 bytes of the other peer's id, in both directions.
fn to_frame(request: RelayRequest) -> Frame {
    match request {
        RelayRequest::Packet { receiver, bytes } => {
            Frame::Binary([receiver.0.as_bytes(), &bytes[..]].concat())
        }
        request => {
            Frame::Text(serde_json::to_string(&request).expect("a request is only ids and text"))
        }
    }
}

/// A relay passes on any peer's signal unread, so a malformed one must not end the connection.
fn parse_event(frame: Frame) -> Option<RelayEvent> {
    let event = match frame {
        Frame::Text(text) => serde_json::from_str(&text).ok(),
        Frame::Binary(message) => {
            message
                .split_first_chunk()
                .map(|(&id, bytes)| RelayEvent::Packet {
                    sender: matchbox_protocol::PeerId(Uuid::from_bytes(id)),
                    bytes: bytes.into(),
                })
        }
    };
    if event.is_none() {
        tracing::trace!("ignoring an unknown message from the relay");
    }
    event
}
