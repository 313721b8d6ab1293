use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, unbounded},
};
use gloo_events::EventListener;
use url::Url;
use web_sys::{CloseEvent, Event, MessageEvent, WebSocket};

use super::forward;
use crate::transport::webrtc::websocket::{Closed, MAX_MESSAGE_BYTES};

/// A websocket that carries text.
pub(crate) struct Socket {
    socket: WebSocket,
    /// The first is empty, and says that the socket is open.
    messages: UnboundedReceiver<Result<String, Closed>>,
    _listeners: [EventListener; 3],
}

impl Socket {
    pub(crate) async fn connect(url: &Url) -> Result<Self, String> {
        let socket = WebSocket::new(url.as_str())
            .map_err(|_| "the browser forbids it; a page on https can use only wss://")?;
        let (sender, messages) = unbounded();
        let _listeners = [
            forward(&socket, "open", &sender, |_: &Event| {
                Some(Ok(String::new()))
            }),
            forward(&socket, "message", &sender, |event: &MessageEvent| {
                let text = event.data().as_string()?;
                Some(if text.len() <= MAX_MESSAGE_BYTES {
                    Ok(text)
                } else {
                    Err(Closed::default())
                })
            }),
            forward(&socket, "close", &sender, |event: &CloseEvent| {
                Some(Err(Closed(event.reason())))
            }),
        ];
        let mut socket = Self {
            socket,
            messages,
            _listeners,
        };
        // A page is never told why.
        socket
            .receive()
            .await
            .map_err(|_| "the connection failed")?;
        Ok(socket)
    }

    pub(crate) async fn send(&mut self, text: String) -> Result<(), Closed> {
        self.socket
            .send_with_str(&text)
            .map_err(|_| Closed::default())
    }

    /// Loses nothing if it is dropped unfinished.
    pub(crate) async fn receive(&mut self) -> Result<String, Closed> {
        self.messages.next().await.unwrap_or(Err(Closed::default()))
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        let _ = self.socket.close();
    }
}
