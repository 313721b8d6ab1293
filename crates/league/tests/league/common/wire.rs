//! A websocket for the live clients, over a link that a test can delay or cut.

use std::{
    cell::Cell,
    collections::VecDeque,
    io::ErrorKind,
    net::TcpStream,
    rc::Rc,
    time::{Duration, Instant},
};

use tungstenite::{Error, Message, WebSocket};
use twinwell_core::Mulberry32;
use twinwell_league_client::live::{Connector, Socket, SocketEvent};

/// How long a lost message takes to be sent again.
const RESEND: Duration = Duration::from_millis(200);

/// One player's network. A clone is the same link.
#[derive(Clone, Default)]
pub(crate) struct Link {
    pub(crate) one_way: Duration,
    pub(crate) loss_percent: u32,
    cuts: Rc<Cell<u32>>,
}

struct Wire {
    link: Link,
    /// As of when it was made.
    cuts: u32,
    socket: Result<WebSocket<TcpStream>, String>,
    rng: Mulberry32,
    /// Each message with when it gets through. As in TCP, a late one holds up those behind it.
    outgoing: VecDeque<(Instant, Vec<u8>)>,
    incoming: VecDeque<(Instant, Vec<u8>)>,
}

impl Link {
    pub(crate) fn lossy(one_way_ms: u64, loss_percent: u32) -> Self {
        Self {
            one_way: Duration::from_millis(one_way_ms),
            loss_percent,
            ..Self::default()
        }
    }

    /// Breaks its connections, and loses what was on its way.
    pub(crate) fn cut(&self) {
        self.cuts.set(self.cuts.get() + 1);
    }
}

impl Connector for Link {
    fn connect(&mut self, url: &str) -> Box<dyn Socket> {
        Box::new(Wire {
            link: self.clone(),
            cuts: self.cuts.get(),
            socket: open(url),
            rng: Mulberry32::new(self.cuts.get()),
            outgoing: VecDeque::new(),
            incoming: VecDeque::new(),
        })
    }
}

/// Blocks until the handshake is done, and never after that.
pub(crate) fn open(url: &str) -> Result<WebSocket<TcpStream>, String> {
    let host = url.split('/').nth(2).unwrap();
    let stream = TcpStream::connect(host).map_err(|error| error.to_string())?;
    stream.set_nodelay(true).unwrap();
    let config = tungstenite::protocol::WebSocketConfig::default().read_buffer_size(4 << 10);
    let opened = tungstenite::client::client_with_config(url, stream, Some(config));
    let (socket, _) = opened.map_err(|error| error.to_string())?;
    socket.get_ref().set_nonblocking(true).unwrap();
    Ok(socket)
}

/// The next binary message, if one has come.
pub(crate) fn read(socket: &mut WebSocket<TcpStream>) -> Result<Option<Vec<u8>>, String> {
    loop {
        match socket.read() {
            Ok(Message::Binary(bytes)) => return Ok(Some(bytes.into())),
            Ok(_) => {}
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
            Err(error) => return Err(error.to_string()),
        }
    }
}

impl Wire {
    fn arrival(&mut self) -> Instant {
        let mut arrival = Instant::now() + self.link.one_way;
        while self.rng.below(100) < self.link.loss_percent {
            arrival += RESEND;
        }
        arrival
    }

    fn write_what_is_due(&mut self) {
        while let Some((_, message)) = self.outgoing.pop_front_if(|(at, _)| *at <= Instant::now()) {
            if let Ok(socket) = &mut self.socket {
                // A broken connection shows at the next read.
                let _ = socket.send(Message::binary(message));
            }
        }
    }
}

impl Socket for Wire {
    fn send(&mut self, message: Vec<u8>) {
        let arrival = self.arrival();
        self.outgoing.push_back((arrival, message));
        self.write_what_is_due();
    }

    fn poll(&mut self) -> Option<SocketEvent> {
        if self.cuts != self.link.cuts.get() {
            return Some(SocketEvent::Closed("the link was cut".into()));
        }
        self.write_what_is_due();
        while let Ok(socket) = &mut self.socket {
            match read(socket) {
                Ok(Some(message)) => {
                    let arrival = self.arrival();
                    self.incoming.push_back((arrival, message));
                }
                Ok(None) => break,
                Err(problem) => self.socket = Err(problem),
            }
        }
        if let Some((_, message)) = self.incoming.pop_front_if(|(at, _)| *at <= Instant::now()) {
            return Some(SocketEvent::Message(message));
        }
        match &self.socket {
            Err(problem) if self.incoming.is_empty() => Some(SocketEvent::Closed(problem.clone())),
            _ => None,
        }
    }
}
