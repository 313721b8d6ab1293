use async_tungstenite::{
    WebSocketStream,
    smol::{ConnectStream, connect_async_with_config},
    tungstenite::{Error, Message, protocol::WebSocketConfig},
};
use futures::StreamExt;
use url::Url;

use crate::transport::webrtc::websocket::{Closed, MAX_MESSAGE_BYTES, give_way};

/// A websocket that carries text.
pub(crate) struct Socket(WebSocketStream<ConnectStream>);

impl Socket {
    pub(crate) async fn connect(url: &Url) -> Result<Self, String> {
        let limit = Some(MAX_MESSAGE_BYTES);
        let config = WebSocketConfig::default()
            .max_message_size(limit)
            .max_frame_size(limit);
        match connect_async_with_config(url.as_str(), Some(config)).await {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(Error::Io(error)) => Err(error.to_string()),
            Err(error) => Err(error.to_string()),
        }
    }

    pub(crate) async fn send(&mut self, text: String) -> Result<(), Closed> {
        self.0
            .send(Message::text(text))
            .await
            .map_err(|_| Closed::default())
    }

    /// Loses nothing if it is dropped unfinished.
    pub(crate) async fn receive(&mut self) -> Result<String, Closed> {
        loop {
            match self.0.next().await {
                Some(Ok(Message::Text(text))) => return Ok(text.to_string()),
                Some(Ok(Message::Close(Some(close)))) => {
                    return Err(Closed(close.reason.to_string()));
                }
                Some(Ok(_)) => give_way().await,
                Some(Err(_)) | None => return Err(Closed::default()),
            }
        }
    }
}
