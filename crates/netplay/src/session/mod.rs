//! One online match, from the agreed header to the verdict.
//!
//! A match goes through the phases of [`Phase`] in order, and each phase has its own file.
//! [`Shared`] holds what all of them need.

mod closing;
mod comparison;
mod ggrs_socket;
mod history;
mod local_inputs;
mod playing;
mod rollback;
mod shared;
mod starting;
mod stats;
#[cfg(test)]
mod tests;
mod time_sync;
mod turn;

use std::{ops::Range, time::Duration};

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::{DesyncReport, Ending, Replay};

pub(crate) use self::shared::Seating;
use self::{
    closing::Closing,
    local_inputs::LocalInputs,
    playing::Playing,
    shared::{Shared, Stop, frame_time},
    starting::Starting,
};
pub use self::{
    stats::Stats,
    turn::{Certainty, Turn},
};
use crate::{
    PeerId, Transport,
    wire::{Datagram, MatchId, Message},
};

/// A match in a [`Room`](crate::Room), running or ended.
pub struct Session<G: Simulation> {
    shared: Shared<G>,
    phase: Phase<G>,
}

enum Phase<G: Simulation> {
    /// The players are finding a moment at which all can begin.
    Starting(Starting),
    Playing(Box<Playing<G>>),
    /// No more inputs are taken. The players reach a verdict, and acknowledge each other's.
    Closing(Box<Closing<G>>),
}

impl<G: Simulation> Session<G> {
    pub(crate) fn new(id: MatchId, replay: Replay<G>, seating: Seating, now: Duration) -> Self {
        debug!(
            match_id = id,
            seat = seating.own_seat,
            "the match is agreed"
        );
        let shared = Shared::new(id, replay, seating, now);
        let phase = Phase::Starting(Starting::new(&shared));
        Self { shared, phase }
    }

    /// The local player's seat.
    pub fn seat(&self) -> usize {
        self.shared.seat
    }

    /// The state to draw: the prediction while the match runs, and then its last state.
    pub fn state(&self) -> &G {
        match &self.phase {
            _ if self.has_ended() => self.confirmed_state(),
            Phase::Starting(_) => self.confirmed_state(),
            Phase::Playing(playing) => playing.predicted_state(),
            Phase::Closing(closing) => closing.last_prediction(),
        }
    }

    /// The latest state that no rollback can change.
    ///
    /// The frame that ends the game is confirmed only once the players have compared it, so this is
    /// never over before the replay has its ending.
    pub fn confirmed_state(&self) -> &G {
        self.shared.record.state()
    }

    /// The confirmed frames. The match has ended once this has an ending.
    pub fn replay(&self) -> &Replay<G> {
        self.shared.record.replay()
    }

    /// What happened during the last [`update`](crate::Room::update).
    pub fn events(&self) -> &[(G::Event, Certainty)] {
        &self.shared.events
    }

    /// How the connection has behaved.
    pub fn stats(&self) -> Stats {
        let opponents = self.shared.opponents.iter();
        let round_trips = opponents.filter_map(|opponent| opponent.sync.round_trip());
        Stats {
            ping_ms: round_trips.max().unwrap_or_default().as_millis() as u32,
            ..self.shared.stats
        }
    }

    /// While the link is cut: how much longer the match waits before it ends as interrupted.
    pub fn paused(&self) -> Option<Duration> {
        match &self.phase {
            Phase::Playing(playing) => playing.paused(self.shared.now),
            Phase::Starting(_) | Phase::Closing(_) => None,
        }
    }

    /// The time that the coming frame covers. It is played once that has passed.
    pub fn next_frame(&self) -> Range<Duration> {
        match &self.phase {
            Phase::Playing(playing) => playing.next_frame(&self.shared),
            Phase::Starting(_) | Phase::Closing(_) => {
                self.shared.now..self.shared.now + frame_time::<G>()
            }
        }
    }

    /// After a desync: JSON that holds each peer's states and inputs around it, for `diff`.
    pub fn desync_report(&self) -> Option<String> {
        let Phase::Closing(closing) = &self.phase else {
            return None;
        };
        if self.replay().ending() != Some(Ending::Desync) {
            return None;
        }
        let report = DesyncReport::new(self.replay(), closing.views(&self.shared));
        Some(serde_json::to_string(&report).expect("a report holds only JSON values"))
    }

    pub(crate) fn id(&self) -> MatchId {
        self.shared.id
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.replay().ending().is_some()
    }

    /// Whether this peer is an opponent to whom we send a datagram every frame.
    pub(crate) fn is_playing_with(&self, peer: PeerId) -> bool {
        !matches!(self.phase, Phase::Closing(_)) && self.shared.opponent_index(peer).is_some()
    }

    /// Whether the match has ended, and no opponent still needs anything from us.
    pub(crate) fn is_settled(&self) -> bool {
        match &self.phase {
            Phase::Closing(closing) => closing.is_settled(self.shared.now),
            Phase::Starting(_) | Phase::Playing(_) => false,
        }
    }

    pub(crate) fn begin_update(&mut self, now: Duration) {
        debug_assert!(now >= self.shared.now, "the clock went back");
        self.shared.now = now;
        self.shared.events.clear();
    }

    pub(crate) fn on_datagram(&mut self, peer: PeerId, datagram: Datagram) {
        let shared = &mut self.shared;
        let Some(opponent) = shared.opponent_index(peer) else {
            return;
        };
        match (&mut self.phase, datagram) {
            (Phase::Starting(starting), Datagram::Waiting(waiting))
                if waiting.match_id == shared.id =>
            {
                starting.on_waiting(shared, opponent, waiting);
            }
            (Phase::Starting(starting), Datagram::Tick(tick)) if tick.match_id == shared.id => {
                starting.on_tick(shared, opponent);
            }
            (Phase::Playing(_), Datagram::Waiting(waiting)) if waiting.match_id == shared.id => {
                shared.opponents[opponent]
                    .sync
                    .on_timing(waiting.timing, shared.now);
            }
            (Phase::Playing(playing), Datagram::Tick(tick)) if tick.match_id == shared.id => {
                playing.on_tick(shared, opponent, tick);
            }
            // A heartbeat, or a datagram that is late.
            _ => {}
        }
    }

    pub(crate) fn on_message(
        &mut self,
        peer: PeerId,
        message: Message,
        transport: &mut dyn Transport,
    ) {
        let Some(opponent) = self.shared.opponent_index(peer) else {
            debug!(
                peer = peer.0,
                "ignoring a match's message from a peer with no seat in it"
            );
            return;
        };
        // Each of these is sent only by a player who has stopped, so we stop too.
        let match_id = match &message {
            Message::Checkpoint(checkpoint) => checkpoint.match_id,
            Message::Close(close) => close.match_id,
            Message::CloseAck { match_id }
            | Message::Moment { match_id, .. }
            | Message::Desync { match_id, .. } => *match_id,
            _ => return,
        };
        if match_id != self.shared.id {
            debug!(
                peer = peer.0,
                match_id, "ignoring a message about another match"
            );
            return;
        }
        self.stop(Stop::OpponentStopped, transport);
        if let Phase::Closing(closing) = &mut self.phase {
            closing.on_message(&self.shared, opponent, message, transport);
        }
    }

    pub(crate) fn on_peer_gone(&mut self, peer: PeerId, transport: &mut dyn Transport) {
        let Some(opponent) = self.shared.opponent_index(peer) else {
            return;
        };
        self.stop(Stop::OpponentGone, transport);
        if let Phase::Closing(closing) = &mut self.phase {
            closing.on_opponent_gone(opponent);
        }
    }

    pub(crate) fn resign(&mut self, transport: &mut dyn Transport) {
        self.stop(Stop::Resigned, transport);
    }

    /// Plays the frames that are due, and moves on to the next phase when it is time.
    pub(crate) fn update(
        &mut self,
        transport: &mut dyn Transport,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) {
        if let Phase::Starting(starting) = &mut self.phase {
            match starting.update(&self.shared, transport) {
                Ok(None) => {}
                Ok(Some(start)) => {
                    self.phase = Phase::Playing(Box::new(Playing::new(&self.shared, start)))
                }
                Err(stop) => self.stop(stop, transport),
            }
        }
        if let Phase::Playing(playing) = &mut self.phase
            && let Err(stop) = playing.update(&mut self.shared, transport, input)
        {
            self.stop(stop, transport);
        }
        if let Phase::Closing(closing) = &mut self.phase {
            closing.update(&mut self.shared, transport);
        }
    }

    /// Moves to the closing phase, unless the match is there already.
    fn stop(&mut self, stop: Stop, transport: &mut dyn Transport) {
        let inputs = match &self.phase {
            Phase::Starting(_) => &LocalInputs::new(),
            Phase::Playing(playing) => playing.local_inputs(),
            Phase::Closing(_) => return,
        };
        let prediction = self.state().clone();
        let closing = Closing::begin(&mut self.shared, stop, inputs, prediction, transport);
        self.phase = Phase::Closing(Box::new(closing));
    }
}
