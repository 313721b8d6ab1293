//! One client's websocket, and the limits on it.

use std::time::{Duration, Instant};

use axum::extract::ws::{CloseFrame, Message, Utf8Bytes, WebSocket, close_code};
use matchbox_protocol::PeerRequest;
use tokio::{
    sync::watch,
    time::{sleep_until, timeout},
};
use tracing::debug;

use crate::rooms::{Membership, RoomKey, Rooms};

/// An offer is about 2 kB.
pub(crate) const MAX_MESSAGE_BYTES: usize = 16 << 10;
/// Joining a full room takes some 20 signals for each peer, all at once.
const BURST_MESSAGES: f64 = 1000.0;
const MESSAGES_PER_SECOND: f64 = 50.0;
/// Clients send a keep-alive every 10 seconds. A hidden browser tab may manage only one a minute.
const IDLE_TIMEOUT: Duration = Duration::from_secs(150);
const SEND_TIMEOUT: Duration = Duration::from_secs(10);
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

/// Why a client's connection ends.
enum End {
    /// It has left, or is not reading.
    Gone,
    /// Browsers cannot read an HTTP refusal, so every reason travels in a close frame.
    Refused { code: u16, reason: &'static str },
}

fn refused(code: u16, reason: &'static str) -> End {
    End::Refused { code, reason }
}

/// A token bucket: each message takes a token, and time puts them back.
struct RateLimit {
    tokens: f64,
    last_message: Instant,
}

impl RateLimit {
    fn allows_message(&mut self) -> bool {
        let earned = self.last_message.elapsed().as_secs_f64() * MESSAGES_PER_SECOND;
        self.tokens = (self.tokens + earned).min(BURST_MESSAGES) - 1.0;
        self.last_message = Instant::now();
        self.tokens >= 0.0
    }
}

pub(crate) async fn serve(
    mut socket: WebSocket,
    rooms: Rooms,
    key: RoomKey,
    stop: watch::Receiver<bool>,
) {
    if let End::Refused { code, reason } = relay_messages(&mut socket, rooms, key, stop).await {
        debug!("closing a connection: {reason}");
        let frame = CloseFrame {
            code,
            reason: reason.into(),
        };
        if !matches!(
            timeout(CLOSE_TIMEOUT, close(socket, frame)).await,
            Ok(Ok(()))
        ) {
            debug!("the client did not answer our close");
        }
    }
}

async fn close(mut socket: WebSocket, frame: CloseFrame) -> Result<(), axum::Error> {
    socket.send(Message::Close(Some(frame))).await?;
    // Closing with bytes unread would reset the connection, and lose the reason.
    while let Some(message) = socket.recv().await {
        message?;
    }
    Ok(())
}

async fn relay_messages(
    socket: &mut WebSocket,
    rooms: Rooms,
    key: RoomKey,
    mut stop: watch::Receiver<bool>,
) -> End {
    let Some((membership, mut outbox)) = rooms.enter(key) else {
        return refused(close_code::AGAIN, "the room is full");
    };
    let mut limit = RateLimit {
        tokens: BURST_MESSAGES,
        last_message: Instant::now(),
    };
    loop {
        let idle_at = limit.last_message + IDLE_TIMEOUT;
        let handled = tokio::select! {
            received = socket.recv() => match received {
                Some(received) => on_message(&membership, &mut limit, received),
                None => Err(End::Gone),
            },
            Some(text) = outbox.recv() => send(socket, text).await,
            () = sleep_until(idle_at.into()) => Err(refused(close_code::POLICY, "idle for too long")),
            _ = stop.changed() => Err(refused(close_code::AWAY, "the relay is shutting down")),
        };
        if let Err(end) = handled {
            return end;
        }
    }
}

async fn send(socket: &mut WebSocket, text: Utf8Bytes) -> Result<(), End> {
    match timeout(SEND_TIMEOUT, socket.send(Message::Text(text))).await {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) => debug!("cannot send to a client: {error}"),
        Err(_elapsed) => debug!("closing a connection: the client is not reading"),
    }
    Err(End::Gone)
}

fn on_message(
    membership: &Membership,
    limit: &mut RateLimit,
    received: Result<Message, axum::Error>,
) -> Result<(), End> {
    if !limit.allows_message() {
        return Err(refused(close_code::POLICY, "too many messages"));
    }
    match received {
        Ok(Message::Text(text)) => match serde_json::from_str(&text) {
            Ok(PeerRequest::Signal { receiver, data }) => membership.signal(receiver, data),
            Ok(PeerRequest::KeepAlive) => {}
            Err(_) => return Err(refused(close_code::INVALID, "not a matchbox message")),
        },
        Ok(Message::Close(_)) => return Err(End::Gone),
        Ok(Message::Binary(_) | Message::Ping(_) | Message::Pong(_)) => {}
        Err(_) => {
            return Err(refused(
                close_code::SIZE,
                "a message was malformed or over 16 KiB",
            ));
        }
    }
    Ok(())
}
