//! What the live clients need of a websocket, so that the game and the tests can each bring their own.

/// A websocket with binary messages. No method may block. Dropping it closes it.
pub trait Socket {
    /// A message that is sent before the socket opens waits for that.
    fn send(&mut self, message: Vec<u8>);

    fn poll(&mut self) -> Option<SocketEvent>;
}

pub enum SocketEvent {
    Opened,
    Message(Vec<u8>),
    /// It has ended or could not open, for this reason.
    Closed(String),
}

pub trait Connector {
    /// `url` starts with `ws://` or `wss://`.
    fn connect(&mut self, url: &str) -> Box<dyn Socket>;
}
