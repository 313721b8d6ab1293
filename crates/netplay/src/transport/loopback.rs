//! Two peers in one process, for `demo` on a machine where WebRTC cannot start.

use std::{
    io,
    net::{Ipv4Addr, UdpSocket},
    time::Duration,
};

use super::{Channel, Incoming, Memory, PeerId, Transport};
use crate::wire::MAX_MESSAGE_BYTES;

/// One of the two peers. Inputs travel over loopback UDP, and the few reliable messages through
/// memory.
pub struct Loopback {
    /// It also knows whether the connection is open, which UDP does not.
    reliable: Memory,
    socket: UdpSocket,
    other: PeerId,
    buffer: Vec<u8>,
}

impl Loopback {
    /// Two connected peers. The first counts as the first to arrive.
    pub fn pair() -> io::Result<[Self; 2]> {
        let first = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        let second = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        first.connect(second.local_addr()?)?;
        second.connect(first.local_addr()?)?;

        let mut mesh = Memory::mesh(2);
        Ok([
            Self::new(mesh.remove(0), first, PeerId(1))?,
            Self::new(mesh.remove(0), second, PeerId(0))?,
        ])
    }

    fn new(reliable: Memory, socket: UdpSocket, other: PeerId) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self {
            reliable,
            socket,
            other,
            buffer: vec![0; MAX_MESSAGE_BYTES],
        })
    }

    fn receive_datagram(&mut self) -> Option<Incoming> {
        if !self.reliable.is_connected_to(self.other) {
            return None;
        }
        match self.socket.recv(&mut self.buffer) {
            Ok(length) => {
                let bytes = self.buffer[..length].to_vec();
                Some(Incoming::Packet(self.other, Channel::Unreliable, bytes))
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => None,
            Err(error) => {
                tracing::trace!(%error, "cannot receive a datagram");
                None
            }
        }
    }

    fn send_datagram(&self, peer: PeerId, bytes: &[u8]) {
        if peer != self.other || !self.reliable.is_connected_to(peer) {
            return;
        }
        if let Err(error) = self.socket.send(bytes) {
            tracing::trace!(%error, "cannot send a datagram");
        }
    }
}

impl Transport for Loopback {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.reliable.poll(now).or_else(|| self.receive_datagram())
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        match channel {
            Channel::Reliable => self.reliable.send(peer, channel, bytes),
            Channel::Unreliable => self.send_datagram(peer, &bytes),
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.reliable.disconnect(peer);
    }
}
