//! The tests' websocket and HTTP client.

use std::{
    io::{Read, Write},
    net::TcpStream,
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};
use twinwell_relay::{Options, Relay};
use uuid::Uuid;

const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Client {
    pub(crate) socket: WebSocket<TcpStream>,
    /// The close reason instead, if it was refused.
    pub(crate) id: Value,
    pub(crate) welcome: Value,
    pub(crate) close_code: Option<u16>,
}

pub(crate) fn start() -> Relay {
    start_with(Options::default())
}

pub(crate) fn start_with(options: Options) -> Relay {
    Relay::start("127.0.0.1:0", options).unwrap()
}

pub(crate) fn connect(relay: &Relay) -> TcpStream {
    let stream = TcpStream::connect(relay.address()).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

pub(crate) fn get(relay: &Relay, path: &str) -> String {
    let mut stream = connect(relay);
    let request = format!("GET {path} HTTP/1.1\r\nhost: x\r\nconnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    // The relay may reset the connection once it has answered.
    let _ = stream.read_to_string(&mut response);
    response
}

/// A line of `/metrics`, by its name after `twinwell_relay_`. One that is not there is 0.
pub(crate) fn metric(relay: &Relay, name: &str) -> u64 {
    let prefix = format!("twinwell_relay_{name} ");
    let metrics = get(relay, "/metrics");
    assert!(metrics.starts_with("HTTP/1.1 200"), "{metrics}");
    let value = metrics.lines().find_map(|line| line.strip_prefix(&prefix));
    value.map_or(0, |value| value.parse().unwrap())
}

#[track_caller]
pub(crate) fn wait_until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}

impl Client {
    pub(crate) fn join(relay: &Relay, path: &str) -> Self {
        let (socket, _) =
            tungstenite::client(format!("ws://{}{path}", relay.address()), connect(relay)).unwrap();
        let mut client = Self {
            socket,
            id: Value::Null,
            welcome: Value::Null,
            close_code: None,
        };
        let first = client.next();
        client.welcome = first["Welcome"].clone();
        let id = first.get("IdAssigned").or(client.welcome.get("id"));
        client.id = id.unwrap_or(&first).clone();
        client
    }

    pub(crate) fn keyed(relay: &Relay, path: &str, key: u128) -> Self {
        let separator = if path.contains('?') { '&' } else { '?' };
        Self::join(relay, &format!("{path}{separator}key={key:032x}"))
    }

    /// An event, a close reason, or a packet as `{"from": ID, "payload": TEXT}`.
    pub(crate) fn next(&mut self) -> Value {
        match self.socket.read().unwrap() {
            Message::Close(frame) => {
                let frame = frame.unwrap();
                self.close_code = Some(frame.code.into());
                frame.reason.as_str().into()
            }
            Message::Binary(packet) => {
                let (id, payload) = packet.split_at(16);
                let from = Uuid::from_slice(id).unwrap().to_string();
                json!({"from": from, "payload": str::from_utf8(payload).unwrap()})
            }
            message => serde_json::from_str(message.to_text().unwrap()).unwrap(),
        }
    }

    pub(crate) fn say(&mut self, text: &str) {
        self.send(Message::text(text));
    }

    pub(crate) fn signal(&mut self, to: &Value, data: &str) {
        self.say(&json!({"Signal": {"receiver": to, "data": data}}).to_string());
    }

    pub(crate) fn packet(&mut self, to: &Value, payload: &str) {
        let id = Uuid::parse_str(to.as_str().unwrap()).unwrap();
        self.send(Message::binary(
            [id.as_bytes(), payload.as_bytes()].concat(),
        ));
    }

    pub(crate) fn send(&mut self, message: Message) {
        // This fails once the relay has closed on us, which the test then reads.
        let _ = self.socket.send(message);
    }

    /// Returns how many are waiting. It also shows that the relay has dealt with all that this client
    /// sent before, and that nothing else has come for it.
    #[track_caller]
    pub(crate) fn ping(&mut self) -> u64 {
        self.say(r#""Ping""#);
        let answer = self.next();
        let waiting = answer["Pong"]["waiting"].as_u64();
        waiting.unwrap_or_else(|| panic!("{answer} came before the pong"))
    }
}
