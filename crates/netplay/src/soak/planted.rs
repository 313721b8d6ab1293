//! A bug in the netcode on demand, to show that a chaotic run can fail.

use std::{marker::PhantomData, time::Duration};

use twinwell_core::Simulation;

use super::internet::Socket;
use crate::{
    Advice, Channel, Incoming, PeerId, Transport,
    wire::{Tick, is_tick},
};

/// A socket whose ticks lose their inputs, if it is faulty.
pub(super) struct Planted<G> {
    socket: Socket,
    is_faulty: bool,
    game: PhantomData<G>,
}

impl<G> Planted<G> {
    pub(super) fn new(socket: Socket, is_faulty: bool) -> Self {
        Self {
            socket,
            is_faulty,
            game: PhantomData,
        }
    }
}

impl<G: Simulation> Transport for Planted<G> {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.socket.poll(now)
    }

    fn send(&mut self, peer: PeerId, channel: Channel, mut bytes: Vec<u8>) {
        if self.is_faulty && channel == Channel::Unreliable && is_tick(&bytes) {
            // The first byte holds all of the match's id that a tick has.
            let match_id = bytes[0].into();
            if let Some(mut tick) = Tick::<G::Input>::decode(&bytes, match_id, 1, 0) {
                tick.inputs[0].fill(None);
                bytes = tick.encode(match_id);
            }
        }
        self.socket.send(peer, channel, bytes);
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.socket.disconnect(peer);
    }

    fn advise(&mut self, advice: Advice) {
        self.socket.advise(advice);
    }
}
