//! WebRTC through matchbox, with matchbox sockets of its own for each other peer.
//!
//! A shared socket would tie their fates together: matchbox cannot drop one peer, never gives up on
//! a failed handshake, and panics on a bad offer. So the relay connection is ours, and each
//! peer's socket gets its share of the signals.

mod failover;
mod lane;
mod link;
mod mesh;
mod relay;

use std::{
    net::{Ipv4Addr, UdpSocket},
    thread::{self, JoinHandle},
    time::Duration,
};

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};

use super::{Address, Channel, Incoming, PeerId, Transport};
use crate::Error;

/// Direct connections to everyone in a room on a matchbox relay.
pub struct WebRtc {
    commands: UnboundedSender<Command>,
    news: UnboundedReceiver<Incoming>,
    thread: Option<JoinHandle<()>>,
}

enum Command {
    Send(PeerId, Channel, Vec<u8>),
    Disconnect(PeerId),
}

impl WebRtc {
    /// The name of the thread that runs the connections. matchbox panics there when a peer's offer
    /// is malformed; that ends only that peer's connection, so a panic hook may keep quiet about it.
    pub const THREAD_NAME: &str = "twinwell-webrtc";

    /// Starts to join a room, in the background.
    pub fn join(address: &Address) -> Result<Self, Error> {
        // WebRTC joins the mDNS group first of all, and matchbox panics if that finds no route.
        let mdns_group = Ipv4Addr::new(224, 0, 0, 251);
        UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))
            .and_then(|socket| socket.join_multicast_v4(&mdns_group, &Ipv4Addr::UNSPECIFIED))
            .map_err(|_| Error::NoNetwork)?;
        let ((commands, commands_in), (news_out, news)) = (unbounded(), unbounded());
        let address = address.clone();
        let run = move || futures::executor::block_on(mesh::run(address, commands_in, news_out));
        let thread = thread::Builder::new().name(Self::THREAD_NAME.into()).spawn(run);
        Ok(Self { commands, news, thread: Some(thread.map_err(|_| Error::NoNetwork)?) })
    }
}

impl Transport for WebRtc {
    fn poll(&mut self, _now: Duration) -> Option<Incoming> {
        self.news.try_recv().ok()
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        let _ = self.commands.unbounded_send(Command::Send(peer, channel, bytes));
    }

    fn disconnect(&mut self, peer: PeerId) {
        let _ = self.commands.unbounded_send(Command::Disconnect(peer));
    }
}

impl Drop for WebRtc {
    /// Waits a moment for last words to leave, since the process may be about to exit.
    fn drop(&mut self) {
        self.commands.close_channel();
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
