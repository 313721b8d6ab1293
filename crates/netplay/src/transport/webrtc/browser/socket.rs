//! A websocket to a relay, in a browser.

use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, unbounded},
};
use gloo_events::EventListener;
use url::Url;
use web_sys::{CloseEvent, Event, MessageEvent, WebSocket};

use super::listener::listen;
use crate::transport::webrtc::websocket::{Closed, MAX_MESSAGE_BYTES};

/// A websocket that carries text.
pub(crate) struct Socket {
    socket: WebSocket,
    events: UnboundedReceiver<SocketEvent>,
    _listeners: [EventListener; 3],
}

enum SocketEvent {
    Opened,
    Text(String),
    Closed(Closed),
}

impl Socket {
    pub(crate) async fn connect(url: &Url) -> Result<Self, String> {
        // The exception quotes the URL, and so the room's code. It must stay out of the log.
        let Ok(socket) = WebSocket::new(url.as_str()) else {
            return Err("the browser forbids it; a page on https can use only wss://".into());
        };

        let (queue, events) = unbounded();
        let listeners = [
            listen(&socket, "open", &queue, |_: &Event| {
                Some(SocketEvent::Opened)
            }),
            listen(&socket, "message", &queue, on_message),
            listen(&socket, "close", &queue, on_close),
        ];
        let mut socket = Self {
            socket,
            events,
            _listeners: listeners,
        };

        match socket.events.next().await {
            Some(SocketEvent::Opened) => Ok(socket),
            // A page is never told why.
            _ => Err("the connection failed".into()),
        }
    }

    pub(crate) async fn send(&mut self, text: String) -> Result<(), Closed> {
        self.socket
            .send_with_str(&text)
            .map_err(|error| Closed::broken(format!("{error:?}")))
    }

    /// The next text message. No message is lost if this future is dropped unfinished.
    pub(crate) async fn receive(&mut self) -> Result<String, Closed> {
        match self.events.next().await {
            Some(SocketEvent::Text(text)) => Ok(text),
            Some(SocketEvent::Closed(closed)) => Err(closed),
            Some(SocketEvent::Opened) | None => {
                unreachable!("a socket opens once, and its listeners keep the queue open")
            }
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if let Err(error) = self.socket.close() {
            tracing::debug!(?error, "cannot close a relay's websocket");
        }
    }
}

fn on_message(event: &MessageEvent) -> Option<SocketEvent> {
    let text = event.data().as_string()?;
    if text.len() > MAX_MESSAGE_BYTES {
        return Some(SocketEvent::Closed(Closed::broken("a message is too long")));
    }
    Some(SocketEvent::Text(text))
}

fn on_close(event: &CloseEvent) -> Option<SocketEvent> {
    Some(SocketEvent::Closed(Closed::ByServer(event.reason())))
}
