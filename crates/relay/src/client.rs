//! One client's websocket. Reading and writing go on side by side, so that a client that is slow to
//! read can still be heard.

use std::{
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use futures_util::{
    SinkExt, StreamExt,
    stream::{SplitSink, SplitStream},
};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};
use tracing::debug;
use tungstenite::error::ProtocolError;

use crate::{
    limits::Limits,
    metrics::Metrics,
    outbox::Outbox,
    protocol::{Identity, Packet, Request},
    refusal::Refusal,
    rooms::{Membership, RoomKey, Rooms},
};

/// Plain clients send a keep-alive every 10 seconds. A hidden browser tab may manage only one a minute.
const PLAIN_IDLE_TIMEOUT: Duration = Duration::from_secs(150);
/// Keyed clients ping every few seconds, and lose nothing by connecting again.
const KEYED_IDLE_TIMEOUT: Duration = Duration::from_secs(20);
const SEND_TIMEOUT: Duration = Duration::from_secs(10);
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

type Sink = SplitSink<WebSocket, Message>;
type Stream = SplitStream<WebSocket>;

/// Why a client's connection ends.
enum End {
    Gone,
    /// Browsers cannot read an HTTP refusal, so the reason travels in a close frame.
    Refused(Refusal),
}

impl From<Refusal> for End {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

pub(crate) struct Client {
    pub(crate) identity: Identity,
    pub(crate) limits: Limits,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) stop: watch::Receiver<bool>,
}

impl Client {
    pub(crate) async fn serve(mut self, socket: WebSocket, rooms: &Rooms, key: RoomKey) {
        let (mut sink, mut stream) = socket.split();
        let mut stop = self.stop.clone();
        let end = match rooms.enter(key, self.identity) {
            Ok(membership) => tokio::select! {
                end = self.read(&mut stream, &membership) => end,
                end = write(&mut sink, membership.outbox()) => end,
                _ = stop.changed() => Refusal::ShuttingDown.into(),
            },
            Err(refusal) => refusal.into(),
        };

        if let End::Refused(refusal) = end {
            debug!("closing a connection: {}", refusal.reason());
            self.metrics.count_refusal(refusal);
            let closed = timeout(CLOSE_TIMEOUT, close(sink, stream, refusal)).await;
            if !matches!(closed, Ok(Ok(()))) {
                debug!("the client did not answer our close");
            }
        }
    }

    async fn read(&mut self, stream: &mut Stream, membership: &Membership) -> End {
        let idle_timeout = if self.identity.is_keyed {
            KEYED_IDLE_TIMEOUT
        } else {
            PLAIN_IDLE_TIMEOUT
        };
        let mut heard_at = Instant::now();
        // Moving a timer for each packet is costly, so it is moved only when it fires.
        let mut idle_check = pin!(sleep(idle_timeout));
        loop {
            let received = tokio::select! {
                biased;
                received = stream.next() => received,
                () = &mut idle_check => {
                    if heard_at.elapsed() >= idle_timeout {
                        return Refusal::Idle.into();
                    }
                    idle_check.as_mut().reset((heard_at + idle_timeout).into());
                    continue;
                }
            };
            heard_at = Instant::now();
            let message = match received {
                None | Some(Ok(Message::Close(_))) => return End::Gone,
                Some(Err(error)) => return self.end_of(error),
                Some(Ok(message)) => message,
            };
            if let Err(refusal) = self.on_message(message, membership, heard_at) {
                return refusal.into();
            }
        }
    }

    fn on_message(
        &mut self,
        message: Message,
        membership: &Membership,
        now: Instant,
    ) -> Result<(), Refusal> {
        match message {
            Message::Binary(bytes) if self.identity.is_keyed => {
                self.limits.on_packet(bytes.len(), now)?;
                membership.carry(&Packet::parse(&bytes)?);
            }
            Message::Text(text) => {
                self.limits.on_message(text.len(), now)?;
                match Request::parse(&text, self.identity)? {
                    Some(Request::Signal { receiver, data }) => membership.signal(receiver, data),
                    Some(Request::Ping) => membership.answer_ping(),
                    Some(Request::KeepAlive) | None => {}
                }
            }
            ignored => self.limits.on_message(ignored.into_data().len(), now)?,
        }
        Ok(())
    }

    /// Tells a broken connection from a broken message.
    fn end_of(&self, error: axum::Error) -> End {
        use tungstenite::Error::{Capacity, Io, Protocol};
        match error.into_inner().downcast_ref() {
            Some(Io(_) | Protocol(ProtocolError::ResetWithoutClosingHandshake)) => End::Gone,
            Some(Capacity(_)) if self.identity.is_keyed => Refusal::BadPacket.into(),
            _ => Refusal::BadMessage.into(),
        }
    }
}

async fn write(sink: &mut Sink, outbox: &Outbox) -> End {
    loop {
        let message = match outbox.next().await {
            Ok(message) => message,
            Err(refusal) => return refusal.into(),
        };
        let sending = async {
            sink.feed(message).await?;
            // Messages that are ready together share one system call.
            if outbox.is_empty() {
                sink.flush().await?;
            }
            Ok::<(), axum::Error>(())
        };
        match timeout(SEND_TIMEOUT, sending).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => {
                debug!("cannot send to a client: {error}");
                return End::Gone;
            }
            Err(_elapsed) => return Refusal::NotReading.into(),
        }
    }
}

async fn close(mut sink: Sink, mut stream: Stream, refusal: Refusal) -> Result<(), axum::Error> {
    let frame = CloseFrame {
        code: refusal.close_code(),
        reason: refusal.reason().into(),
    };
    sink.send(Message::Close(Some(frame))).await?;
    // Closing with bytes unread would reset the connection, and lose the reason.
    while let Some(message) = stream.next().await {
        message?;
    }
    Ok(())
}
