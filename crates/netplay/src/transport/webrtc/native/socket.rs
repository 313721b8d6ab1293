//! A websocket to a relay, on the desktop.

use std::time::{Duration, UNIX_EPOCH};

use async_tungstenite::{
    WebSocketStream,
    smol::{ConnectStream, client_async_tls_with_connector_and_config},
    tungstenite::{Error, Message, handshake::client::Response, protocol::WebSocketConfig},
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

pub(crate) struct Socket {
    stream: WebSocketStream<ConnectStream>,
    server_date: Option<Duration>,
}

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
            Ok((stream, response)) => Ok(Self {
                stream,
                server_date: date_of(&response),
            }),
            // Unwrapped, to leave out tungstenite's "IO error:".
            Err(Error::Io(error)) => {
                Err(tls::explain(&error).map_or_else(|| error.to_string(), String::from))
            }
            Err(error) => Err(error.to_string()),
        }
    }

    /// The server's time since 1970 when it accepted us, if it said.
    pub(crate) fn server_date(&self) -> Option<Duration> {
        self.server_date
    }

    pub(crate) async fn send(&mut self, frame: Frame) -> Result<(), Closed> {
        let message = match frame {
            Frame::Text(text) => Message::text(text),
            Frame::Binary(bytes) => Message::binary(bytes),
        };
        self.stream.send(message).await.map_err(Closed::broken)
    }

    /// The next message. No message is lost if this future is dropped unfinished.
    pub(crate) async fn receive(&mut self) -> Result<Frame, Closed> {
        loop {
            match self.stream.next().await {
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

fn date_of(response: &Response) -> Option<Duration> {
    let header = response.headers().get("date")?.to_str().ok()?;
    let date = httpdate::parse_http_date(header).ok()?;
    date.duration_since(UNIX_EPOCH).ok()
}
