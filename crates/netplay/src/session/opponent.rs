//! What we know about one other peer in a match.

use std::time::Duration;

use super::time_sync::TimeSync;
use crate::{
    Channel, PeerId,
    outbox::Outbox,
    timer::Deadline,
    wire::{Close, FrameChecksum, Message, Participant},
};

pub(super) struct Opponent {
    pub(super) participant: Participant,
    /// `None` while nobody is connected in its seats.
    pub(super) peer: Option<PeerId>,
    pub(super) sync: TimeSync,
    /// When the two of us can start our clocks, once that is known.
    pub(super) start: Option<Duration>,
    /// Its inputs before this frame were blank by agreement, since it had only just joined.
    pub(super) first_own_frame: u32,
    /// When it last showed that it hears us too, or when it entered the match. So if a link fails in one
    /// direction, both ends notice.
    pub(super) last_heard: Duration,
    /// How many of our inputs it has.
    pub(super) acknowledged_frames: u32,
    /// Its checksum for a frame that we have yet to confirm.
    pub(super) unchecked: Option<FrameChecksum>,
    /// The last frame after which our checksums were found equal.
    pub(super) agreed_frames: u32,
    pub(super) away: Option<Away>,
    /// We have voted to play on without it, and believe nothing more that it sends.
    pub(super) is_dropped: bool,
}

/// The opponent has left its page, which may only be reloading.
pub(super) struct Away {
    /// What stands if it does not rejoin.
    pub(super) close: Close,
    pub(super) deadline: Deadline,
}

impl Opponent {
    pub(super) fn new(participant: Participant, peer: Option<PeerId>, now: Duration) -> Self {
        Self {
            participant,
            peer,
            sync: TimeSync::default(),
            start: None,
            first_own_frame: 0,
            last_heard: now,
            acknowledged_frames: 0,
            unchecked: None,
            agreed_frames: 0,
            away: None,
            is_dropped: false,
        }
    }

    /// Its first seat, which stands for it in messages and in the log.
    pub(super) fn seat(&self) -> usize {
        self.participant.seats[0]
    }

    pub(super) fn tell(&self, message: &Message, outbox: &mut Outbox) {
        if let Some(peer) = self.peer {
            outbox.tell(peer, message);
        }
    }

    pub(super) fn send_unreliably(&self, packet: Vec<u8>, outbox: &mut Outbox) {
        if let Some(peer) = self.peer {
            outbox.send(peer, Channel::Unreliable, packet);
        }
    }
}
