//! How a room drives its session: what it starts one from, passes to it, and asks of it.

use std::time::Duration;

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::Replay;

use super::{
    Phase, Session,
    closing::{self, Closing},
    handover::{self, HandedOver, Restored},
    opponent::Away,
    playing::Playing,
    shared::{Shared, Stop},
    starting::Starting,
    ticket::Ticket,
    time_sync::TimeSync,
    turn::Turn,
};
use crate::{
    PeerId, Route, Transport,
    timer::Timer,
    wire::{Close, Datagram, MatchId, Message, Reason},
};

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

    /// Returns whether we forfeit by not coming back. We do not if the match was waiting already, or
    /// if its last frame is on our screen: the opponent's game will then end too, perhaps in our favour.
    pub(crate) fn step_away(&self, transport: &mut dyn Transport) -> bool {
        if self.playing().is_none() || self.paused().is_some() || self.state().is_over() {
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
