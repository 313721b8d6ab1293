use std::{
    io,
    net::{Ipv4Addr, UdpSocket},
    time::Duration,
};

use super::{Channel, Incoming, Memory, PeerId, Transport};
use crate::wire::MAX_MESSAGE_BYTES;

/// One of two peers in a process, for machines where WebRTC cannot start. Inputs travel over
/// loopback UDP, and the few reliable messages through memory.
pub struct Loopback {
    reliable: Memory,
    socket: UdpSocket,
    other: PeerId,
    buffer: Vec<u8>,
}

impl Loopback {
    /// Two connected peers. The first counts as the first to arrive.
    pub fn pair() -> io::Result<[Self; 2]> {
        let bind = || UdpSocket::bind((Ipv4Addr::LOCALHOST, 0));
        let (first, second) = (bind()?, bind()?);
        first.connect(second.local_addr()?)?;
        second.connect(first.local_addr()?)?;
        first.set_nonblocking(true)?;
        second.set_nonblocking(true)?;
        let mut mesh = Memory::mesh(2);
        Ok([(first, 1), (second, 0)].map(|(socket, other)| Self {
            reliable: mesh.remove(0),
            socket,
            other: PeerId(other),
            buffer: vec![0; MAX_MESSAGE_BYTES],
        }))
    }
}

impl Transport for Loopback {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.reliable.poll(now).or_else(|| {
            let length = self.socket.recv(&mut self.buffer).ok()?;
            Some(Incoming::Packet(
                self.other,
                Channel::Unreliable,
                self.buffer[..length].to_vec(),
            ))
        })
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        match channel {
            Channel::Reliable => self.reliable.send(peer, channel, bytes),
            Channel::Unreliable => drop(self.socket.send(&bytes)),
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.reliable.disconnect(peer);
    }
}
