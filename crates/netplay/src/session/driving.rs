//! How a room drives its session: what it passes to it, and asks of it.

use std::{sync::Arc, time::Duration};

use tracing::debug;
use twinwell_core::Simulation;

use super::{
    Phase, Session,
    closing::{self, Closing, Prediction},
    handover,
    opponent::Away,
    roster::drop_opponent,
    shared::Stop,
    time_sync::TimeSync,
    turn::Turn,
};
use crate::{
    Error, PeerId, Route,
    outbox::Outbox,
    record::Record,
    timer::{Timer, Waits},
    wire::{Close, Datagram, MatchId, Message, Reason, Signed, Stretch},
};

impl<G: Simulation> Session<G> {
    pub(crate) fn record(&self) -> &Record<G> {
        &self.shared.record
    }

    pub(crate) fn has_fixed_seats(&self) -> bool {
        self.shared.has_fixed_seats()
    }

    /// Whether our replay has ended in a match that goes on without us.
    pub(crate) fn has_left(&self) -> bool {
        self.stop.is_some_and(|stop| self.is_leaving(stop))
    }

    /// The game's own fault, if that is what ended the match.
    pub(crate) fn failure(&self) -> Option<Error> {
        match self.stop? {
            Stop::InputTooLarge { frame, seat } => Some(Error::InputTooLarge { frame, seat }),
            _ => None,
        }
    }

    /// This peer's seats. It has none unless it is our opponent.
    pub(crate) fn seats_of(&self, peer: PeerId) -> &[usize] {
        match self.shared.opponent_index(peer) {
            Some(index) => &self.shared.opponents[index].participant.seats,
            None => &[],
        }
    }

    /// The frames that this update has confirmed, but for those with no events.
    pub(crate) fn newly_confirmed_events(&self) -> impl Iterator<Item = (u32, &[G::Event])> {
        let frames = self.shared.confirmed_events.iter();
        frames.map(|(frame, events)| (*frame, &events[..]))
    }

    /// Every frame that is played but not confirmed, with its events as now predicted.
    pub(crate) fn predicted_events(&self) -> impl Iterator<Item = (u32, &[G::Event])> {
        let record = &self.shared.record;
        let is_held_back = record.frames() > record.replay().frames();
        let held_back = is_held_back.then(|| (record.frames(), &self.shared.held_back_events[..]));
        let unconfirmed = self
            .playing()
            .into_iter()
            .flat_map(|playing| playing.rollback().events());
        held_back.into_iter().chain(unconfirmed)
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

    /// Grows whenever the replay's signatures change. It stays at 0 in an unsigned match.
    pub(crate) fn signatures_revision(&self) -> u32 {
        let signatures = self.shared.signatures.as_ref();
        signatures.map_or(0, |signatures| signatures.signing.revision())
    }

    pub(crate) fn final_signatures(&self) -> usize {
        let signatures = self.shared.signatures.as_ref();
        signatures.map_or(0, |signatures| signatures.signing.final_signatures())
    }

    /// The signatures, as a spectator is sent them.
    pub(crate) fn signatures_report(&self) -> Option<Vec<u8>> {
        Some(self.shared.signatures.as_ref()?.signing.report())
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
            Phase::Concluded => true,
        }
    }

    pub(crate) fn begin_update(&mut self, now: Duration, waits: Waits) {
        debug_assert!(now >= self.shared.now, "the clock went back");
        if Timer::Suspension.start(self.shared.now).has_passed(now) {
            for opponent in &mut self.shared.opponents {
                opponent.last_heard = now;
            }
        }
        self.shared.now = now;
        self.shared.waits = waits;
        self.shared.clear_events();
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
                closing.on_decided_datagram(shared, opponent);
            }
            (_, Datagram::Signed(signed)) => self.on_signed(opponent, &signed),
            // A heartbeat, or a datagram that is early or late.
            _ => {}
        }
    }

    pub(crate) fn on_message(&mut self, peer: PeerId, message: Message, outbox: &mut Outbox) {
        if let Message::ViewChange(change) = message {
            self.on_view_change(peer, change, outbox);
            return;
        }
        let may_leave = !self.shared.has_fixed_seats();
        // Another player's vote may have dropped the leaver already, and it still waits for our answer.
        if let Message::Leave { match_id, .. } = message
            && may_leave
            && match_id == self.shared.id
        {
            outbox.tell(peer, &Message::Decided { match_id });
        }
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
        if let Message::Signed(signed) = &message {
            self.on_signed(opponent, signed);
            return;
        }
        if message.closing_match() != Some(self.shared.id) {
            debug!(
                peer = peer.0,
                "ignoring a message that is not for this match"
            );
            return;
        }
        match (&message, &mut self.phase) {
            // A player can leave and be back, with a new rank, before all that was said about it arrives.
            (Message::Leave { rank, .. }, _)
                if *rank != self.shared.opponents[opponent].participant.rank =>
            {
                return;
            }
            (Message::Decided { .. }, Phase::Playing(_)) if may_leave => return,
            (Message::Leave { tick, .. }, Phase::Playing(playing)) if may_leave => {
                playing.on_tick(&mut self.shared, opponent, tick);
                drop_opponent(&mut self.shared, opponent, "it has left");
            }
            (Message::LastFrames { stretch, .. }, Phase::Playing(_)) => {
                self.on_last_frames(stretch, outbox);
                return;
            }
            // Each of the rest is sent only by a player who has stopped, so we stop too.
            _ => self.stop(Stop::OpponentStopped, outbox),
        }
        // Stopping forgets those whom we had dropped, so the index may have changed.
        let Some(opponent) = self.shared.opponent_index(peer) else {
            return;
        };
        if let Phase::Closing(closing) = &mut self.phase {
            closing.on_message(&mut self.shared, opponent, message, outbox);
        }
    }

    /// Where the seats are fixed, a peer's are kept for it, unless it has left for good.
    pub(crate) fn on_peer_gone(&mut self, peer: PeerId, is_for_good: bool, outbox: &mut Outbox) {
        let Some(opponent) = self.shared.opponent_index(peer) else {
            return;
        };
        self.shared.opponents[opponent].peer = None;
        if self.playing().is_some() && !self.shared.has_fixed_seats() {
            drop_opponent(&mut self.shared, opponent, "it is out of the room");
        } else if is_for_good {
            self.stop(Stop::OpponentGone, outbox);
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
        outbox: &mut Outbox,
    ) -> Option<PeerId> {
        debug!(seat, peer = peer.0, has_match, "an opponent is back");
        let shared = &mut self.shared;
        let index = shared
            .opponents
            .iter()
            .position(|opponent| opponent.seat() == seat)?;
        let opponent = &mut shared.opponents[index];
        let previous_peer = opponent.peer.replace(peer);
        if !has_match {
            opponent.sync = TimeSync::default();
            opponent.unchecked = None;
            opponent.away = None;
            if let Some(signatures) = &mut shared.signatures {
                signatures.signing.on_rejoined(&opponent.participant.seats);
            }
        }

        match &mut self.phase {
            // Its next tick repeats all that was lost.
            Phase::Playing(_) if has_match => {}
            Phase::Playing(playing) => {
                playing.await_resumption(shared);
                handover::send(shared, index, playing.played_frames(), outbox);
            }
            Phase::Closing(closing) => closing.on_opponent_back(shared, index, has_match, outbox),
            Phase::Concluded => {}
        }
        previous_peer
    }

    /// No peer can join any more, so an empty seat would stay empty.
    pub(crate) fn on_room_closed(&mut self, outbox: &mut Outbox) {
        let mut opponents = self.shared.opponents.iter();
        let is_seat_lost =
            opponents.any(|opponent| opponent.peer.is_none() && opponent.away.is_none());
        if is_seat_lost && self.shared.has_fixed_seats() {
            self.stop(Stop::OpponentGone, outbox);
        }
        if let Phase::Closing(closing) = &mut self.phase {
            for (index, opponent) in self.shared.opponents.iter().enumerate() {
                if opponent.peer.is_none() {
                    closing.on_opponent_gone(index, true);
                }
            }
        }
    }

    pub(crate) fn resign(&mut self, outbox: &mut Outbox) {
        self.stop(Stop::Resigned, outbox);
    }

    pub(crate) fn stop_waiting(&mut self, outbox: &mut Outbox) {
        if self.can_stop_waiting() {
            self.stop(Stop::GaveUp, outbox);
        }
    }

    /// Returns whether we forfeit by not coming back. We do not if the match was waiting already, or
    /// if its last frame is on our screen: the opponent's game will then end too, perhaps in our favour.
    pub(crate) fn step_away(&mut self, outbox: &mut Outbox) -> bool {
        if !self.shared.has_fixed_seats() {
            self.resign(outbox);
            return false;
        }
        if self.playing().is_none() || self.paused().is_some() || self.state().is_over() {
            return false;
        }
        for (index, opponent) in self.shared.opponents.iter().enumerate() {
            let close = closing::own_close(&self.shared, index, Reason::Resigning);
            opponent.tell(&Message::Away(close), outbox);
        }
        true
    }

    /// Plays the frames that are due, and closes the match when it is time.
    pub(crate) fn update(
        &mut self,
        outbox: &mut Outbox,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) {
        if let Phase::Playing(playing) = &mut self.phase
            && let Err(stop) = playing.update(&mut self.shared, outbox, input)
        {
            self.stop(stop, outbox);
        }
        if let Phase::Closing(closing) = &mut self.phase {
            closing.update(&mut self.shared, outbox);
        } else {
            self.sign_in_play(outbox);
        }
        self.shared.check_signatures();
    }

    fn sign_in_play(&mut self, outbox: &mut Outbox) {
        let frames = self.delivered_frames();
        let shared = &mut self.shared;
        if let Some(signatures) = &mut shared.signatures {
            signatures.sign_in_play(
                &shared.record,
                frames,
                &shared.opponents,
                shared.now,
                outbox,
            );
        }
    }

    fn on_signed(&mut self, opponent: usize, signed: &Signed) {
        if let Some(signatures) = &mut self.shared.signatures {
            signatures.on_signed(&self.shared.opponents[opponent], signed);
        }
    }

    fn on_away(&mut self, opponent: usize, close: Close) {
        if close.match_id != self.shared.id || !self.shared.has_fixed_seats() {
            return;
        }
        let seat = self.shared.opponents[opponent].seat();
        debug!(seat, "an opponent has stepped away");
        match &mut self.phase {
            Phase::Playing(playing) => {
                playing.on_tick(&mut self.shared, opponent, &close.tick);
                let deadline = Timer::Away.start(self.shared.now);
                let away = &mut self.shared.opponents[opponent].away;
                away.get_or_insert(Away { close, deadline });
            }
            Phase::Closing(closing) => closing.on_opponent_gone(opponent, false),
            Phase::Concluded => {}
        }
    }

    fn on_last_frames(&mut self, stretch: &Stretch, outbox: &mut Outbox) {
        let Some(prediction) = self.prediction() else {
            return;
        };
        self.shared.confirm_last_frames(stretch);
        self.close(Stop::OpponentStopped, prediction, outbox);
    }

    /// Moves to the closing phase, unless the match is there already.
    pub(super) fn stop(&mut self, stop: Stop, outbox: &mut Outbox) {
        if let Some(prediction) = self.prediction() {
            self.close(stop, prediction, outbox);
        }
    }

    /// `None` once we have stopped playing.
    fn prediction(&self) -> Option<Prediction<G>> {
        let rollback = self.playing()?.rollback();
        Some(Prediction {
            state: Arc::clone(rollback.state(&self.shared)),
            frames: rollback.frames(),
        })
    }

    fn close(&mut self, stop: Stop, prediction: Prediction<G>, outbox: &mut Outbox) {
        self.shared
            .opponents
            .retain(|opponent| !opponent.is_dropped);
        let closing = if self.is_leaving(stop) {
            Closing::leaving(&mut self.shared, stop, outbox)
        } else {
            Closing::begin(&mut self.shared, stop, prediction, outbox)
        };
        self.phase = Phase::Closing(Box::new(closing));
        self.stop = Some(stop);
    }

    /// Whether the match goes on if we stop for this reason.
    fn is_leaving(&self, stop: Stop) -> bool {
        match stop {
            Stop::Dropped => true,
            Stop::Resigned | Stop::GaveUp | Stop::InputTooLarge { .. } => {
                !self.shared.has_fixed_seats() && !self.shared.opponents.is_empty()
            }
            Stop::GameOver | Stop::OpponentStopped | Stop::OpponentGone | Stop::Desync(_) => false,
        }
    }
}
