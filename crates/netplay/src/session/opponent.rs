//! What we know about one other seat in a match.

use super::time_sync::TimeSync;
use crate::{
    Channel, PeerId, Transport,
    timer::Deadline,
    wire::{Close, FrameChecksum, Message, to_bytes},
};

pub(super) struct Opponent {
    pub(super) seat: usize,
    /// `None` while nobody is connected in this seat.
    pub(super) peer: Option<PeerId>,
    pub(super) sync: TimeSync,
    /// How many of our inputs it has.
    pub(super) acknowledged_frames: u32,
    /// Its checksum for a frame that we have yet to confirm.
    pub(super) unchecked: Option<FrameChecksum>,
    pub(super) away: Option<Away>,
}

/// The opponent has left its page, which may only be reloading.
pub(super) struct Away {
    /// What stands if it does not rejoin.
    pub(super) close: Close,
    pub(super) deadline: Deadline,
}

impl Opponent {
    pub(super) fn new(seat: usize, peer: PeerId) -> Self {
        Self {
            seat,
            peer: Some(peer),
            sync: TimeSync::default(),
            acknowledged_frames: 0,
            unchecked: None,
            away: None,
        }
    }

    pub(super) fn tell(&self, message: &Message, transport: &mut dyn Transport) {
        if let Some(peer) = self.peer {
            transport.send(peer, Channel::Reliable, to_bytes(message));
        }
    }

    pub(super) fn send_unreliably(&self, packet: Vec<u8>, transport: &mut dyn Transport) {
        if let Some(peer) = self.peer {
            transport.send(peer, Channel::Unreliable, packet);
        }
    }
}
