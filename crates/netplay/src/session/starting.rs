//! Starts every player's clock at the same moment: as a match begins, and after a player rejoins.
//!
//! The last message before that reaches the players at different times, by a round trip more if it
//! was lost once. Whoever began that much earlier would fill its prediction window and stall. So
//! each player says how long it has been ready, and all begin a round trip after the last was.

use std::time::Duration;

use twinwell_core::Simulation;

use super::shared::{Shared, frame_time};
use crate::{
    outbox::Outbox,
    timer::Timer,
    wire::{Datagram, Waiting, to_bytes},
};

/// Added to the round trip, to cover a few lost packets.
const MARGIN: Duration = Duration::from_millis(100);

pub(super) struct Starting {
    ready_at: Duration,
    /// Time for the players to find their keys again. A new match has none: its game counts down.
    countdown: Duration,
    /// A player who rejoins begins this much early, to play the frames that the others predicted.
    head_start: Duration,
    next_send: Duration,
}

impl Starting {
    pub(super) fn new_match<G: Simulation>(shared: &mut Shared<G>) -> Self {
        for opponent in &mut shared.opponents {
            opponent.start = None;
        }
        Self {
            ready_at: shared.now,
            countdown: Duration::ZERO,
            head_start: Duration::ZERO,
            next_send: shared.now,
        }
    }

    pub(super) fn resumption<G: Simulation>(shared: &mut Shared<G>, frames_behind: u32) -> Self {
        Self {
            countdown: Timer::Countdown.duration(),
            head_start: frame_time::<G>() * frames_behind,
            ..Self::new_match(shared)
        }
    }

    pub(super) fn is_resumption(&self) -> bool {
        !self.countdown.is_zero()
    }

    /// What is left of the countdown, once every player has been heard.
    pub(super) fn countdown<G: Simulation>(&self, shared: &Shared<G>) -> Option<Duration> {
        if !self.is_resumption() {
            return None;
        }
        Some(
            self.own_start(shared)?
                .saturating_sub(shared.now)
                .min(self.countdown),
        )
    }

    /// Both sides come to the same answer, since each can tell when the other was ready.
    pub(super) fn on_waiting<G: Simulation>(
        &self,
        shared: &mut Shared<G>,
        opponent: usize,
        waiting: Waiting,
    ) {
        let Some(round_trip) = shared.opponents[opponent].sync.round_trip() else {
            return;
        };
        let waited = Duration::from_millis(waiting.waited_ms.into());
        let they_were_ready_at = shared.now.saturating_sub(round_trip / 2 + waited);
        let both_ready_at = self.ready_at.max(they_were_ready_at);
        shared.opponents[opponent].start =
            Some(both_ready_at + round_trip + MARGIN + self.countdown);
    }

    /// Returns the moment at which our next frame began, once that has come.
    pub(super) fn update<G: Simulation>(
        &mut self,
        shared: &Shared<G>,
        outbox: &mut Outbox,
    ) -> Option<Duration> {
        if let Some(start) = self.own_start(shared)
            && start <= shared.now
        {
            return Some(start);
        }
        if shared.now >= self.next_send {
            self.next_send = shared.now + frame_time::<G>();
            self.send_waiting(shared, outbox);
        }
        None
    }

    fn own_start<G: Simulation>(&self, shared: &Shared<G>) -> Option<Duration> {
        let mut latest = self.ready_at;
        for opponent in &shared.opponents {
            latest = latest.max(opponent.start?);
        }
        Some(latest.saturating_sub(self.head_start))
    }

    fn send_waiting<G: Simulation>(&self, shared: &Shared<G>, outbox: &mut Outbox) {
        for opponent in &shared.opponents {
            let waiting = Waiting {
                match_id: shared.id,
                waited_ms: (shared.now - self.ready_at).as_millis() as u32,
                timing: opponent.sync.timing(shared.now),
            };
            opponent.send_unreliably(to_bytes(&Datagram::Waiting(waiting)), outbox);
        }
    }
}
