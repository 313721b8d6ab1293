//! Starts every peer's clock at the same moment.
//!
//! The agreement's last message reaches them at different times, by a round trip more if it was lost
//! once. Whoever began that much earlier would fill its window and stall.

use std::time::Duration;

use twinwell_core::Simulation;

use super::{GIVE_UP_AFTER, Opponent, Session};
use crate::{
    Channel, Transport,
    wire::{Datagram, to_bytes},
};

/// Covers a few lost packets.
const MARGIN: Duration = Duration::from_millis(100);

impl Opponent {
    /// Both sides come to the same answer, since each can tell when the other was ready.
    pub(super) fn note_waiting(&mut self, waited: Duration, own_ready: Duration, now: Duration) {
        self.earliest_start = self.sync.round_trip().map(|round_trip| {
            let their_ready = now.saturating_sub(round_trip / 2 + waited);
            own_ready.max(their_ready) + round_trip + MARGIN
        });
    }
}

impl<G: Simulation> Session<G> {
    pub(super) fn wait_for_start(&mut self, transport: &mut dyn Transport) {
        let starts: Option<Vec<_>> = self.opponents.iter().map(|it| it.earliest_start).collect();
        let start = starts.map(|starts| starts.into_iter().max().unwrap_or(self.now));
        if let Some(start) = start.filter(|&start| start <= self.now) {
            (self.has_started, self.frame_start, self.last_progress) = (true, start, self.now);
        } else if self.now > self.agreed_at + GIVE_UP_AFTER {
            self.give_up(transport);
        } else if self.now >= self.frame_start {
            self.frame_start = self.now + Self::frame_time();
            let (match_id, waited_ms) = (self.id, (self.now - self.agreed_at).as_millis() as u16);
            for opponent in &self.opponents {
                let waiting = Datagram::Waiting {
                    match_id,
                    waited_ms,
                    timing: opponent.sync.timing(self.now),
                };
                transport.send(opponent.peer, Channel::Unreliable, to_bytes(&waiting));
            }
        }
    }
}
