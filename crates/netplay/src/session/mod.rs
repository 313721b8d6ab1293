//! One online match, from the agreed header to the verdict.
//!
//! A match is first `playing` and then `closing`. [`Shared`] holds what both phases need.

mod closing;
mod comparison;
mod ggrs_socket;
mod handover;
mod history;
mod input_log;
mod opponent;
mod playing;
mod rollback;
mod shared;
mod starting;
mod stats;
#[cfg(test)]
mod tests;
mod ticket;
mod ticks;
mod time_sync;
mod turn;

use std::{ops::Range, time::Duration};

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::{DesyncReport, Ending, Replay};

use self::{
    closing::Closing,
    handover::Restored,
    opponent::Away,
    playing::Playing,
    shared::{Shared, Stop, frame_time},
    starting::Starting,
    time_sync::TimeSync,
};
pub(crate) use self::{handover::HandedOver, ticket::Ends};
pub use self::{
    stats::Stats,
    ticket::Ticket,
    turn::{Certainty, Turn},
};
use crate::{
    PeerId, Route, Transport,
    timer::Timer,
    wire::{Close, Datagram, MatchId, Message, Reason},
};

/// A match in a [`Room`](crate::Room), running or ended.
pub struct Session<G: Simulation> {
    shared: Shared<G>,
    phase: Phase<G>,
}

enum Phase<G: Simulation> {
    Playing(Box<Playing<G>>),
    /// No more inputs are taken. The players reach a verdict, and acknowledge each other's.
    Closing(Box<Closing<G>>),
}

impl<G: Simulation> Session<G> {
    /// The local player's seat.
    pub fn seat(&self) -> usize {
        self.shared.seat
    }

    /// The state to draw: the prediction while the match runs, and then its last state.
    pub fn state(&self) -> &G {
        match &self.phase {
            _ if self.has_ended() => self.confirmed_state(),
            Phase::Playing(playing) => playing.predicted_state(&self.shared),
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

    /// While the link is cut or an opponent is gone: how much longer the match waits for them.
    pub fn paused(&self) -> Option<Duration> {
        self.playing()?.paused(&self.shared)
    }

    /// Whether the match has been paused for long enough to
    /// [stop waiting](crate::Room::stop_waiting), which is 18 seconds.
    pub fn can_stop_waiting(&self) -> bool {
        self.playing()
            .is_some_and(|playing| playing.can_stop_waiting(&self.shared))
    }

    /// Whether an opponent has [stepped away](crate::Room::step_away). They forfeit if the pause
    /// runs out.
    pub fn is_opponent_away(&self) -> bool {
        self.shared.is_any_opponent_away()
    }

    /// After any player has rejoined: what is left of the countdown until play goes on.
    pub fn resumes_in(&self) -> Option<Duration> {
        self.playing()?.resumes_in(self.shared.now)
    }

    /// What this player needs to [rejoin](crate::Room::rejoin) the match. Store it as the match
    /// begins, where only this player can read it, and delete it once the replay has its ending.
    pub fn ticket(&self) -> Ticket {
        self.shared.ticket.clone()
    }

    /// The time that the coming frame covers. It is played once that has passed.
    pub fn next_frame(&self) -> Range<Duration> {
        match &self.phase {
            Phase::Playing(playing) => playing.next_frame(&self.shared),
            Phase::Closing(_) => self.shared.now..self.shared.now + frame_time::<G>(),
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
}

// What the room uses.
impl<G: Simulation> Session<G> {
    /// `peers` are those in the other seats, in seat order.
    pub(crate) fn new(ticket: Ticket, replay: Replay<G>, peers: &[PeerId], now: Duration) -> Self {
        let mut shared = Shared::new(ticket, replay, peers, now);
        debug!(match_id = shared.id, shared.seat, "the match is agreed");
        let starting = Starting::new_match(&shared);
        let phase = Phase::Playing(Box::new(Playing::new(&mut shared, starting)));
        Self { shared, phase }
    }

    /// Takes up a match again, from the opponents' copies in seat order. `None` if those are unsound.
    pub(crate) fn rejoined(
        ticket: Ticket,
        copies: &[&HandedOver<G>],
        now: Duration,
        transport: &mut dyn Transport,
    ) -> Option<Self> {
        let Restored {
            mut shared,
            frames_behind,
        } = handover::restore(ticket, copies, now)?;
        debug!(
            match_id = shared.id,
            frames = shared.record.frames(),
            "we have rejoined the match"
        );
        let phase = if shared.record.replay().ending().is_some() {
            Phase::Closing(Box::new(Closing::already_decided(&shared, transport)))
        } else {
            let starting = Starting::resumption(&shared, frames_behind);
            Phase::Playing(Box::new(Playing::new(&mut shared, starting)))
        };
        Some(Self { shared, phase })
    }

    pub(crate) fn id(&self) -> MatchId {
        self.shared.id
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.replay().ending().is_some()
    }

    /// How many frames no crash can undo. Ours may be confirmed here, yet never reach an opponent.
    pub(crate) fn delivered_frames(&self) -> u32 {
        let frames = self.replay().frames();
        if self.has_ended() {
            return frames;
        }
        let opponents = self.shared.opponents.iter();
        opponents.fold(frames, |frames, opponent| {
            frames.min(opponent.acknowledged_frames)
        })
    }

    pub(crate) fn is_opponent(&self, peer: PeerId) -> bool {
        self.shared.opponent_index(peer).is_some()
    }

    /// Whether this peer is an opponent to whom we send a datagram every frame.
    pub(crate) fn is_playing_with(&self, peer: PeerId) -> bool {
        self.playing().is_some() && self.is_opponent(peer)
    }

    /// Whether the match has ended, and no opponent still needs anything from us.
    pub(crate) fn is_settled(&self) -> bool {
        match &self.phase {
            Phase::Closing(closing) => closing.is_settled(self.shared.now),
            Phase::Playing(_) => false,
        }
    }

    pub(crate) fn begin_update(&mut self, now: Duration, wait: Duration) {
        debug_assert!(now >= self.shared.now, "the clock went back");
        self.shared.now = now;
        self.shared.wait = wait;
        self.shared.events.clear();
    }

    pub(crate) fn set_route(&mut self, route: Route) {
        if self.playing().is_some() {
            self.shared.stats.route = route;
        }
    }

    pub(crate) fn on_tick(&mut self, peer: PeerId, bytes: &[u8]) {
        if let Some(opponent) = self.shared.opponent_index(peer)
            && let Phase::Playing(playing) = &mut self.phase
        {
            playing.on_tick(&mut self.shared, opponent, bytes);
        }
    }

    pub(crate) fn on_datagram(&mut self, peer: PeerId, datagram: Datagram) {
        let shared = &mut self.shared;
        let Some(opponent) = shared.opponent_index(peer) else {
            return;
        };
        match (&mut self.phase, datagram) {
            (Phase::Playing(playing), Datagram::Waiting(waiting))
                if waiting.match_id == shared.id =>
            {
                playing.on_waiting(shared, opponent, waiting);
            }
            (Phase::Closing(closing), Datagram::Decided { match_id }) if match_id == shared.id => {
                closing.on_opponent_decided(opponent);
            }
            // A heartbeat, or a datagram that is early or late.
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
        if let Message::Away(close) = message {
            self.on_away(opponent, close);
            return;
        }
        if message.closing_match() != Some(self.shared.id) {
            debug!(
                peer = peer.0,
                "ignoring a message that is not for this match"
            );
            return;
        }
        // Each of these is sent only by a player who has stopped, so we stop too.
        self.stop(Stop::OpponentStopped, transport);
        if let Phase::Closing(closing) = &mut self.phase {
            closing.on_message(&mut self.shared, opponent, message, transport);
        }
    }

    /// Unless the peer has left for good, its seat is kept for it.
    pub(crate) fn on_peer_gone(
        &mut self,
        peer: PeerId,
        is_for_good: bool,
        transport: &mut dyn Transport,
    ) {
        let Some(opponent) = self.shared.opponent_index(peer) else {
            return;
        };
        self.shared.opponents[opponent].peer = None;
        if is_for_good {
            self.stop(Stop::OpponentGone, transport);
        }
        if let Phase::Closing(closing) = &mut self.phase {
            closing.on_opponent_gone(opponent, is_for_good);
        }
    }

    /// Gives a seat to the peer who has proved that it is theirs. Returns the peer who had it.
    pub(crate) fn on_opponent_back(
        &mut self,
        seat: usize,
        peer: PeerId,
        has_match: bool,
        transport: &mut dyn Transport,
    ) -> Option<PeerId> {
        debug!(seat, peer = peer.0, has_match, "an opponent is back");
        let shared = &mut self.shared;
        let index = shared
            .opponents
            .iter()
            .position(|opponent| opponent.seat == seat)?;
        let opponent = &mut shared.opponents[index];
        let previous_peer = opponent.peer.replace(peer);
        if !has_match {
            opponent.sync = TimeSync::default();
            opponent.unchecked = None;
            opponent.away = None;
        }

        match &mut self.phase {
            // Its next tick repeats all that was lost.
            Phase::Playing(_) if has_match => {}
            Phase::Playing(playing) => {
                playing.await_resumption(shared);
                handover::send(shared, index, playing.played_frames(), transport);
            }
            Phase::Closing(closing) => {
                closing.on_opponent_back(shared, index, has_match, transport)
            }
        }
        previous_peer
    }

    /// No peer can join any more, so an empty seat would stay empty.
    pub(crate) fn on_room_closed(&mut self, transport: &mut dyn Transport) {
        let mut opponents = self.shared.opponents.iter();
        if opponents.any(|opponent| opponent.peer.is_none() && opponent.away.is_none()) {
            self.stop(Stop::OpponentGone, transport);
        }
        if let Phase::Closing(closing) = &mut self.phase {
            for (index, opponent) in self.shared.opponents.iter().enumerate() {
                if opponent.peer.is_none() {
                    closing.on_opponent_gone(index, true);
                }
            }
        }
    }

    pub(crate) fn resign(&mut self, transport: &mut dyn Transport) {
        self.stop(Stop::Resigned, transport);
    }

    pub(crate) fn stop_waiting(&mut self, transport: &mut dyn Transport) {
        if self.can_stop_waiting() {
            self.stop(Stop::GaveUp, transport);
        }
    }

    /// Returns whether we forfeit by not coming back. We do not if the match was waiting already.
    pub(crate) fn step_away(&self, transport: &mut dyn Transport) -> bool {
        if self.playing().is_none() || self.paused().is_some() {
            return false;
        }
        for (index, opponent) in self.shared.opponents.iter().enumerate() {
            let close = closing::own_close(&self.shared, index, Reason::Resigning);
            opponent.tell(&Message::Away(close), transport);
        }
        true
    }

    /// Plays the frames that are due, and closes the match when it is time.
    pub(crate) fn update(
        &mut self,
        transport: &mut dyn Transport,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) {
        if let Phase::Playing(playing) = &mut self.phase
            && let Err(stop) = playing.update(&mut self.shared, transport, input)
        {
            self.stop(stop, transport);
        }
        if let Phase::Closing(closing) = &mut self.phase {
            closing.update(&mut self.shared, transport);
        }
    }

    fn playing(&self) -> Option<&Playing<G>> {
        match &self.phase {
            Phase::Playing(playing) => Some(playing),
            Phase::Closing(_) => None,
        }
    }

    fn on_away(&mut self, opponent: usize, close: Close) {
        if close.match_id != self.shared.id {
            return;
        }
        let seat = self.shared.opponents[opponent].seat;
        debug!(seat, "an opponent has stepped away");
        match &mut self.phase {
            Phase::Playing(playing) => {
                playing.on_tick(&mut self.shared, opponent, &close.tick);
                let deadline = Timer::Away.start(self.shared.now);
                let away = &mut self.shared.opponents[opponent].away;
                away.get_or_insert(Away { close, deadline });
            }
            Phase::Closing(closing) => closing.on_opponent_gone(opponent, false),
        }
    }

    /// Moves to the closing phase, unless the match is there already.
    fn stop(&mut self, stop: Stop, transport: &mut dyn Transport) {
        if self.playing().is_some() {
            let prediction = self.state().clone();
            let closing = Closing::begin(&mut self.shared, stop, prediction, transport);
            self.phase = Phase::Closing(Box::new(closing));
        }
    }
}
