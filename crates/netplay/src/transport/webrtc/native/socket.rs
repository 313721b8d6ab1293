//! A websocket to a relay, on the desktop.

use async_tungstenite::{
    WebSocketStream,
    smol::{ConnectStream, connect_async_with_config},
    tungstenite::{Error, Message, protocol::WebSocketConfig},
};
use futures::StreamExt;
use url::Url;

use crate::transport::webrtc::{
    task::yield_now,
    websocket::{Closed, Frame, MAX_MESSAGE_BYTES},
};

pub(crate) struct Socket(WebSocketStream<ConnectStream>);

impl Socket {
    pub(crate) async fn connect(url: &Url) -> Result<Self, String> {
        let config = WebSocketConfig::default()
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        match connect_async_with_config(url.as_str(), Some(config)).await {
            Ok((socket, _response)) => Ok(Self(socket)),
            // Unwrapped, to leave out tungstenite's "IO error:".
            Err(Error::Io(error)) => Err(error.to_string()),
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
