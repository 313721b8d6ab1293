//! A websocket to a relay, on the desktop.

use async_tungstenite::{
    WebSocketStream,
    smol::{ConnectStream, client_async_tls_with_connector_and_config},
    tungstenite::{Error, Message, protocol::WebSocketConfig},
};
use futures::StreamExt;
use url::Url;

use super::{tcp, tls};
use crate::transport::{
    trust::Trust,
    webrtc::{
        task::yield_now,
        websocket::{Closed, Frame, MAX_MESSAGE_BYTES},
    },
};

pub(crate) struct Socket(WebSocketStream<ConnectStream>);

impl Socket {
    pub(in crate::transport) async fn connect(url: &Url, trust: &Trust) -> Result<Self, String> {
        let config = WebSocketConfig::default()
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        let stream = tcp::connect(url).await.map_err(|error| error.to_string())?;
        let connector = (url.scheme() == "wss").then(|| tls::connector(trust));
        let handshake = client_async_tls_with_connector_and_config(
            url.as_str(),
            stream,
            connector,
            Some(config),
        );
        match handshake.await {
            Ok((socket, _response)) => Ok(Self(socket)),
            // Unwrapped, to leave out tungstenite's "IO error:".
            Err(Error::Io(error)) => {
                Err(tls::explain(&error).map_or_else(|| error.to_string(), String::from))
            }
            Err(error) => Err(error.to_string()),
        }
    }

    pub(crate) async fn send(&mut self, frame: Frame) -> Result<(), Closed> {
        let message = match frame {
            Frame::Text(text) => Message::text(text),
            Frame::Binary(bytes) => Message::binary(bytes),
        };
        self.0.send(message).await.map_err(Closed::broken)
    }

    /// The next message. No message is lost if this future is dropped unfinished.
    pub(crate) async fn receive(&mut self) -> Result<Frame, Closed> {
        loop {
            match self.0.next().await {
                Some(Ok(Message::Text(text))) => return Ok(Frame::Text(text.to_string())),
                Some(Ok(Message::Binary(bytes))) => return Ok(Frame::Binary(bytes.into())),
                Some(Ok(Message::Close(Some(frame)))) => {
                    return Err(Closed::ByServer(frame.reason.to_string()));
                }
                Some(Ok(_)) => yield_now().await,
                Some(Err(error)) => return Err(Closed::broken(error)),
                None => return Err(Closed::ByServer(String::new())),
            }
        }
    }
}
