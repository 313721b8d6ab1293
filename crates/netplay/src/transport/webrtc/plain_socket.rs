//! A websocket to any server, with the trust, limits and background task that a relay's has.
//! Twinwell's league client uses it.

use std::time::Duration;

use futures::{
    FutureExt, SinkExt, StreamExt,
    channel::{mpsc, oneshot},
    select, select_biased,
};
use url::Url;

use super::{
    dial::dial,
    platform::{Runner, Socket, sleep},
    task::post,
    websocket::{Closed, Frame},
};
use crate::{Error, transport::trust::Trust};

/// With this many messages unread, the socket reads no more.
const MAX_UNREAD_MESSAGES: usize = 256;
/// Dropping the socket waits for its last messages to leave, but no longer than this.
const LAST_MESSAGES_TIME: Duration = Duration::from_millis(100);

/// Carries binary messages, and never blocks. Dropping it closes it.
pub struct WebSocket {
    // The task ends once these three are dropped, so they must come before the runner.
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    events: mpsc::Receiver<WebSocketEvent>,
    _is_held: oneshot::Sender<()>,
    runner: Runner,
}

/// What has happened to a [`WebSocket`].
#[derive(Debug, PartialEq, Eq)]
pub enum WebSocketEvent {
    /// The server has accepted it.
    Opened,
    /// The server has sent this.
    Message(Vec<u8>),
    /// It has ended, or never opened, for this printable reason. Nothing follows.
    Closed(String),
}

impl WebSocket {
    /// Starts to connect. `authority` is a PEM file of certificates to trust besides the usual ones.
    pub fn open(url: &str, authority: Option<&[u8]>) -> Result<Self, Error> {
        let url = Url::parse(url).map_err(|error| Error::bad_address(error.to_string()))?;
        let trust = match authority {
            Some(pem) => Trust::from_pem(pem)?,
            None => Trust::default(),
        };
        let (outgoing, to_send) = mpsc::unbounded();
        let (event_queue, events) = mpsc::channel(MAX_UNREAD_MESSAGES);
        let (is_held, dropped) = oneshot::channel();
        let task = move || run(url, trust, to_send, event_queue, dropped);
        Ok(Self {
            outgoing,
            events,
            _is_held: is_held,
            runner: Runner::start("websocket", task)?,
        })
    }

    /// A message that is sent before the socket opens waits until it does.
    pub fn send(&mut self, message: Vec<u8>) {
        post(&self.outgoing, message);
        self.runner.run_due_work();
    }

    /// The next event, if one is waiting.
    pub fn poll(&mut self) -> Option<WebSocketEvent> {
        self.runner.run_due_work();
        self.events.try_recv().ok()
    }
}

async fn run(
    url: Url,
    trust: Trust,
    to_send: mpsc::UnboundedReceiver<Vec<u8>>,
    mut events: mpsc::Sender<WebSocketEvent>,
    mut dropped: oneshot::Receiver<()>,
) {
    let dialled = select! {
        dialled = dial(&url, &trust).fuse() => dialled,
        _ = dropped => return,
    };
    let reason = match dialled {
        Err(cause) => cause,
        Ok(socket) => {
            let time_is_up = dropped.then(|_| sleep(LAST_MESSAGES_TIME));
            select! {
                ended = carry(socket, to_send, &mut events).fuse() => match ended {
                    Ok(()) => return,
                    Err(closed) => closed.reason(),
                },
                () = Box::pin(time_is_up) => return,
            }
        }
    };
    report(&mut events, WebSocketEvent::Closed(reason)).await;
}

/// Returns `Ok` once the handle is dropped, and all that it sent has left.
async fn carry(
    mut socket: Socket,
    mut to_send: mpsc::UnboundedReceiver<Vec<u8>>,
    events: &mut mpsc::Sender<WebSocketEvent>,
) -> Result<(), Closed> {
    report(events, WebSocketEvent::Opened).await;
    loop {
        select_biased! {
            message = to_send.next() => match message {
                Some(message) => socket.send(Frame::Binary(message)).await?,
                None => return Ok(()),
            },
            frame = socket.receive().fuse() => {
                if let Frame::Binary(message) = frame? {
                    report(events, WebSocketEvent::Message(message)).await;
                }
            }
        }
    }
}

async fn report(events: &mut mpsc::Sender<WebSocketEvent>, event: WebSocketEvent) {
    // It fails only once the handle is dropped.
    let _ = events.send(event).await;
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use std::{net::TcpListener, thread};

    use async_tungstenite::tungstenite::{self, Message};

    use super::*;

    fn next_event(socket: &mut WebSocket) -> WebSocketEvent {
        loop {
            match socket.poll() {
                Some(event) => return event,
                None => thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    #[test]
    fn messages_wait_for_it_to_open_and_the_last_leaves_before_it_is_dropped() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("ws://{}", listener.local_addr().unwrap());
        let mut socket = WebSocket::open(&url, None).unwrap();
        socket.send(vec![1]);

        let server = thread::spawn(move || {
            let mut server = tungstenite::accept(listener.accept().unwrap().0).unwrap();
            let first = server.read().unwrap();
            server.send(first).unwrap();
            server.read().unwrap()
        });
        assert_eq!(next_event(&mut socket), WebSocketEvent::Opened);
        assert_eq!(next_event(&mut socket), WebSocketEvent::Message(vec![1]));
        socket.send(vec![2]);
        drop(socket);
        assert_eq!(server.join().unwrap(), Message::binary(vec![2]));
    }

    #[test]
    fn a_server_that_hangs_up_closes_it() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("ws://{}", listener.local_addr().unwrap());
        let mut socket = WebSocket::open(&url, None).unwrap();
        drop(listener.accept().unwrap());
        assert!(matches!(next_event(&mut socket), WebSocketEvent::Closed(_)));
        assert_eq!(socket.poll(), None);
    }
}
