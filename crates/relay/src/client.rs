//! One client's websocket, and the limits on it.

use std::time::{Duration, Instant};

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use matchbox_protocol::PeerRequest;
use tokio::{sync::watch, time::timeout};

use crate::rooms::{Key, Rooms};

/// An offer is about 2 kB.
pub(crate) const MAX_MESSAGE_BYTES: usize = 16 << 10;
/// Joining a full room takes some 20 signals for each peer, all at once.
const BURST_MESSAGES: f64 = 1000.0;
const MESSAGES_A_SECOND: f64 = 50.0;
/// Clients send a keep-alive every 10 seconds; a hidden browser tab, once a minute.
const IDLE_TIMEOUT: Duration = Duration::from_secs(150);
const SEND_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) async fn serve(
    mut socket: WebSocket,
    rooms: Rooms,
    key: Key,
    stop: watch::Receiver<bool>,
) {
    // Browsers cannot read an HTTP refusal, so every reason travels in a close frame.
    if let Some((code, reason)) = relay(&mut socket, rooms, key, stop).await {
        tracing::debug!("closing a connection: {reason}");
        let close = Message::Close(Some(CloseFrame {
            code,
            reason: reason.into(),
        }));
        let goodbye = async {
            let _ = socket.send(close).await;
            // Closing with bytes unread would reset the connection, and lose the reason.
            while let Some(Ok(_)) = socket.recv().await {}
        };
        let _ = timeout(Duration::from_millis(500), goodbye).await;
    }
}

async fn relay(
    socket: &mut WebSocket,
    rooms: Rooms,
    key: Key,
    mut stop: watch::Receiver<bool>,
) -> Option<(u16, &'static str)> {
    let Some((membership, mut outbox)) = rooms.enter(key) else {
        return Some((close_code::AGAIN, "the room is full"));
    };
    let (mut allowance, mut last_message) = (BURST_MESSAGES, Instant::now());
    loop {
        let message = tokio::select! {
            message = socket.recv() => message?,
            text = outbox.recv() => {
                timeout(SEND_TIMEOUT, socket.send(Message::Text(text?))).await.ok()?.ok()?;
                continue;
            }
            () = tokio::time::sleep_until((last_message + IDLE_TIMEOUT).into()) => {
                return Some((close_code::POLICY, "idle for too long"));
            }
            _ = stop.changed() => return Some((close_code::AWAY, "the relay is shutting down")),
        };
        let earned = last_message.elapsed().as_secs_f64() * MESSAGES_A_SECOND;
        (allowance, last_message) = (
            (allowance + earned).min(BURST_MESSAGES) - 1.0,
            Instant::now(),
        );
        match message {
            _ if allowance < 0.0 => return Some((close_code::POLICY, "too many messages")),
            Ok(Message::Text(text)) => match serde_json::from_str(&text) {
                Ok(PeerRequest::Signal { receiver, data }) => membership.signal(receiver, data),
                Ok(PeerRequest::KeepAlive) => {}
                Err(_) => return Some((close_code::INVALID, "not a matchbox message")),
            },
            Ok(Message::Close(_)) => return None,
            Ok(_) => {}
            Err(_) => return Some((close_code::SIZE, "a message was malformed or over 16 KiB")),
        }
    }
}
