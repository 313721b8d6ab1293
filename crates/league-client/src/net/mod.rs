//! The real network, on the desktop and in a browser.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod platform;

use std::rc::Rc;

use twinwell_netplay::{WebSocket, WebSocketEvent};

use crate::{
    live::{Connector, Socket, SocketEvent},
    network::{Fetch, Network, Request},
};

pub struct Internet {
    http: platform::Http,
    dialler: Dialler,
}

impl Internet {
    /// `authority` is a PEM file of certificates to trust besides the usual ones.
    pub fn new(authority: Option<Vec<u8>>) -> Self {
        Self {
            http: platform::Http::new(authority.as_deref()),
            dialler: Dialler {
                authority: authority.map(Rc::from),
            },
        }
    }
}

impl Network for Internet {
    fn fetch(&self, request: Request) -> Fetch {
        self.http.fetch(request)
    }

    fn connector(&self) -> Box<dyn Connector> {
        Box::new(self.dialler.clone())
    }
}

#[derive(Clone)]
struct Dialler {
    authority: Option<Rc<[u8]>>,
}

impl Connector for Dialler {
    fn connect(&mut self, url: &str) -> Box<dyn Socket> {
        match WebSocket::open(url, self.authority.as_deref()) {
            Ok(socket) => Box::new(socket),
            Err(error) => Box::new(Unopened(Some(error.to_string()))),
        }
    }
}

impl Socket for WebSocket {
    fn send(&mut self, message: Vec<u8>) {
        WebSocket::send(self, message);
    }

    fn poll(&mut self) -> Option<SocketEvent> {
        Some(match WebSocket::poll(self)? {
            WebSocketEvent::Opened => SocketEvent::Opened,
            WebSocketEvent::Message(message) => SocketEvent::Message(message),
            WebSocketEvent::Closed(reason) => SocketEvent::Closed(reason),
        })
    }
}

/// A socket that only says why it could not be made.
struct Unopened(Option<String>);

impl Socket for Unopened {
    fn send(&mut self, _message: Vec<u8>) {}

    fn poll(&mut self) -> Option<SocketEvent> {
        self.0.take().map(SocketEvent::Closed)
    }
}
