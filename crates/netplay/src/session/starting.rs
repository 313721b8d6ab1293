//! Starts every player's clock at the same moment.
//!
//! The agreement's last message reaches the players at different times, by a round trip more if it
//! was lost once. Whoever began that much earlier would fill its prediction window and stall. So
//! each player says how long it has been waiting, and all begin a round trip after the last agreed.

use std::time::Duration;

use tracing::debug;
use twinwell_core::Simulation;

use super::shared::{Shared, Stop, frame_time};
use crate::{
    Channel, Transport,
    timer::Timer,
    wire::{Datagram, Waiting, to_bytes},
};

/// Added to the round trip, to cover a few lost packets.
const MARGIN: Duration = Duration::from_millis(100);

pub(super) struct Starting {
    agreed_at: Duration,
    /// For each opponent: when the two of us can begin, once that is known.
    starts: Vec<Option<Duration>>,
    next_send: Duration,
}

impl Starting {
    pub(super) fn new<G: Simulation>(shared: &Shared<G>) -> Self {
        Self {
            agreed_at: shared.now,
            starts: vec![None; shared.opponents.len()],
            next_send: shared.now,
        }
    }

    /// Both sides come to the same answer, since each can tell when the other agreed.
    pub(super) fn on_waiting<G: Simulation>(
        &mut self,
        shared: &mut Shared<G>,
        opponent: usize,
        waiting: Waiting,
    ) {
        let sync = &mut shared.opponents[opponent].sync;
        sync.on_timing(waiting.timing, shared.now);
        let Some(round_trip) = sync.round_trip() else {
            return;
        };
        let waited = Duration::from_millis(waiting.waited_ms.into());
        let they_agreed_at = shared.now.saturating_sub(round_trip / 2 + waited);
        self.starts[opponent] = Some(self.agreed_at.max(they_agreed_at) + round_trip + MARGIN);
    }

    /// The opponent has begun already. Its next tick repeats the inputs of this one.
    pub(super) fn on_tick<G: Simulation>(&mut self, shared: &Shared<G>, opponent: usize) {
        self.starts[opponent].get_or_insert(shared.now);
    }

    /// Returns the moment at which the first frame began, once that has come.
    pub(super) fn update<G: Simulation>(
        &mut self,
        shared: &Shared<G>,
        transport: &mut dyn Transport,
    ) -> Result<Option<Duration>, Stop> {
        if let Some(start) = self.common_start()
            && start <= shared.now
        {
            debug!(waited = ?(shared.now - self.agreed_at), "the match begins");
            return Ok(Some(start));
        }
        if Timer::GiveUp.start(self.agreed_at).has_passed(shared.now) {
            return Err(Stop::GaveUp);
        }
        if shared.now >= self.next_send {
            self.next_send = shared.now + frame_time::<G>();
            self.send_waiting(shared, transport);
        }
        Ok(None)
    }

    fn common_start(&self) -> Option<Duration> {
        let mut latest = self.agreed_at;
        for &start in &self.starts {
            latest = latest.max(start?);
        }
        Some(latest)
    }

    fn send_waiting<G: Simulation>(&self, shared: &Shared<G>, transport: &mut dyn Transport) {
        for opponent in &shared.opponents {
            let waiting = Waiting {
                match_id: shared.id,
                waited_ms: (shared.now - self.agreed_at).as_millis() as u16,
                timing: opponent.sync.timing(shared.now),
            };
            transport.send(
                opponent.peer,
                Channel::Unreliable,
                to_bytes(&Datagram::Waiting(waiting)),
            );
        }
    }
}
