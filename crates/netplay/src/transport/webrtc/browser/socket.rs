//! A websocket to a relay, in a browser.

use std::time::Duration;

use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, unbounded},
};
use gloo_events::EventListener;
use js_sys::Uint8Array;
use url::Url;
use web_sys::{BinaryType, CloseEvent, Event, MessageEvent, WebSocket};

use super::listener::listen;
use crate::transport::{
    trust::Trust,
    webrtc::websocket::{Closed, Frame, MAX_MESSAGE_BYTES},
};

pub(crate) struct Socket {
    socket: WebSocket,
    events: UnboundedReceiver<SocketEvent>,
    _listeners: [EventListener; 3],
}

enum SocketEvent {
    Opened,
    Message(Frame),
    Closed(Closed),
}

impl Socket {
    /// The browser decides whom to trust, and which of a host's addresses to use.
    pub(in crate::transport) async fn connect(url: &Url, _trust: &Trust) -> Result<Self, String> {
        // The exception quotes the URL, and so the room's code. It must stay out of the log.
        let Ok(socket) = WebSocket::new(url.as_str()) else {
            return Err("the browser forbids it; a page on https can use only wss://".into());
        };

        socket.set_binary_type(BinaryType::Arraybuffer);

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

    /// Always `None`, since a page is not shown a websocket's headers.
    pub(crate) fn server_date(&self) -> Option<Duration> {
        None
    }

    pub(crate) async fn send(&mut self, frame: Frame) -> Result<(), Closed> {
        let sent = match frame {
            Frame::Text(text) => self.socket.send_with_str(&text),
            Frame::Binary(bytes) => self.socket.send_with_u8_array(&bytes),
        };
        sent.map_err(|error| Closed::broken(format!("{error:?}")))
    }

    /// The next message. No message is lost if this future is dropped unfinished.
    pub(crate) async fn receive(&mut self) -> Result<Frame, Closed> {
        match self.events.next().await {
            Some(SocketEvent::Message(frame)) => Ok(frame),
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
    let frame = match event.data().as_string() {
        Some(text) => Frame::Text(text),
        None => Frame::Binary(Uint8Array::new(&event.data()).to_vec()),
    };
    let length = match &frame {
        Frame::Text(text) => text.len(),
        Frame::Binary(bytes) => bytes.len(),
    };
    if length > MAX_MESSAGE_BYTES {
        return Some(SocketEvent::Closed(Closed::broken("a message is too long")));
    }
    Some(SocketEvent::Message(frame))
}

fn on_close(event: &CloseEvent) -> Option<SocketEvent> {
    Some(SocketEvent::Closed(Closed::ByServer(event.reason())))
}
