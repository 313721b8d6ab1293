//! How a match ends, with one verdict for everyone.
//!
//! ggrs's peers can disagree about the frame on which one of them left, so we do this ourselves,
//! over the reliable channel. Whoever stops first makes the others stop too. Each player then:
//!
//! 1. sends a `Close` with its reason and last inputs, and waits for the others';
//! 2. plays every frame for which all seats gave an input, sends a `Checkpoint` of the result, and
//!    waits for the others';
//! 3. if the games have diverged, sends its last states for the report, and waits for the others';
//! 4. if the match is signed, signs its ending, and waits for the others' signatures.
//!
//! All players then hold the same inputs and reasons, so all write the same replay. A player who
//! misses an answer never names a winner that the rules have not, unless the opponent left its page.
//!
//! Each says `Decided` at its verdict, and stays until the others have. So one who was cut off or
//! crashed in the last frames still gets the result.
//!
//! Where players may leave, this happens only when the game is over or has diverged. A player who stops
//! for any other reason just [leaves](Closing::leaving), and the rest play on.

use std::{sync::Arc, time::Duration};

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Moment, PeerView};

use super::{
    answers::{Answers, Step},
    comparison,
    desync::{self, MAX_MOMENT_BYTES},
    handover,
    history::MAX_MOMENTS,
    shared::{Shared, Stop},
    ticks,
};
use crate::{
    outbox::Outbox,
    stretch,
    timer::{Deadline, Timer},
    wire::{Close, Datagram, MAX_TICK_FRAMES, Message, Reason, to_bytes},
};

/// We may leave before a lost `Decided` could be sent again, so copies go by the other channel.
const DECIDED_COPIES: usize = 3;

pub(super) struct Closing<G: Simulation> {
    step: Step,
    /// For the answers to this step.
    deadline: Deadline,
    own_reason: Reason,
    /// Our states before a desync, once we know of one.
    own_moments: Option<Vec<Moment>>,
    /// One for each opponent.
    answers: Vec<Answers>,
    /// Drawn until the verdict, so that the picture does not jump back.
    last_prediction: Prediction<G>,
}

pub(super) struct Prediction<G> {
    pub(super) state: Arc<G>,
    pub(super) frames: u32,
}

/// Our `Close` for one opponent, as of now.
pub(super) fn own_close<G: Simulation>(
    shared: &Shared<G>,
    opponent: usize,
    reason: Reason,
) -> Close {
    Close {
        match_id: shared.id,
        reason,
        checkpoint: comparison::checkpoint(shared, shared.record.is_complete()),
        tick: ticks::next_tick(shared, opponent).encode(shared.id),
    }
}

impl<G: Simulation> Closing<G> {
    pub(super) fn begin(
        shared: &mut Shared<G>,
        stop: Stop,
        last_prediction: Prediction<G>,
        outbox: &mut Outbox,
    ) -> Self {
        debug!(
            ?stop,
            confirmed_frames = shared.record.frames(),
            "closing the match"
        );
        let own_reason = match stop {
            Stop::Resigned => Reason::Resigning,
            Stop::Desync(frame) => Reason::Desync(frame),
            Stop::GameOver
            | Stop::OpponentStopped
            | Stop::OpponentGone
            | Stop::GaveUp
            | Stop::Dropped
            | Stop::InputTooLarge { .. } => Reason::Stopping,
        };
        if shared.record.is_complete() && shared.may_lack_inputs_of_a_third() {
            send_last_frames(shared, outbox);
        }
        if let Some(signatures) = &mut shared.signatures {
            signatures.sign_last_frames(&shared.record);
        }
        let mut closing = Self::new(shared, own_reason, last_prediction);
        if let Stop::Desync(frame) = stop {
            closing.on_desync(shared, frame, outbox);
        }

        for opponent in 0..shared.opponents.len() {
            closing.send_close(shared, opponent, outbox);
            // After so long a wait, no answer is worth waiting for.
            if stop == Stop::GaveUp || shared.opponents[opponent].peer.is_none() {
                closing.answers[opponent].is_lost = true;
            }
            // If anything else ends the match first, the opponent has not run out of time.
            if let Some(away) = shared.opponents[opponent].away.take()
                && away.deadline.has_passed(shared.now)
            {
                closing.on_close(shared, opponent, &away.close, outbox);
            }
        }
        closing
    }

    /// Ends our own replay at once. We stay only until the others have our last inputs.
    pub(super) fn leaving(shared: &mut Shared<G>, stop: Stop, outbox: &mut Outbox) -> Self {
        debug!(?stop, "leaving the match, which goes on");
        let mut closing = Self::new(shared, Reason::Stopping, Prediction::confirmed(shared));
        for (index, opponent) in shared.opponents.iter().enumerate() {
            let tick = ticks::next_tick(shared, index).encode(shared.id);
            opponent.tell(
                &Message::Leave {
                    match_id: shared.id,
                    rank: shared.own.rank,
                    tick,
                },
                outbox,
            );
            closing.answers[index].needs_nothing = opponent.peer.is_none();
        }
        let ending = match stop {
            Stop::Resigned => Ending::Forfeit(shared.seat() as u8),
            _ => Ending::Interrupted,
        };
        closing.step = decide(shared, ending);
        closing
    }

    /// For a player who has rejoined a match that had ended.
    pub(super) fn already_decided(shared: &mut Shared<G>, outbox: &mut Outbox) -> Self {
        // That we gave up while we were gone is only an opponent's word, so we do not sign it.
        if let Some(ending) = shared.record.replay().ending()
            && !matches!(ending, Ending::Forfeit(seat) if shared.own.seats.contains(&seat.into()))
        {
            sign_ending(shared, ending, outbox);
            shared.check_signatures();
        }
        let mut closing = Self::new(shared, Reason::Stopping, Prediction::confirmed(shared));
        closing.step = Step::Decided;
        for opponent in 0..shared.opponents.len() {
            closing.answers[opponent].needs_nothing = true;
            closing.send_verdict(shared, opponent, outbox);
        }
        closing
    }

    fn new(shared: &Shared<G>, own_reason: Reason, last_prediction: Prediction<G>) -> Self {
        Self {
            step: Step::AwaitingCloses,
            deadline: Timer::ClosingAnswer.start(shared.now),
            own_reason,
            own_moments: None,
            answers: vec![Answers::default(); shared.opponents.len()],
            last_prediction,
        }
    }

    pub(super) fn last_prediction(&self) -> &Prediction<G> {
        &self.last_prediction
    }

    /// Whether there is a verdict, and no opponent is still waited for to reach it too.
    pub(super) fn is_settled(&self, now: Duration) -> bool {
        let all_have_it = self.answers.iter().all(|answers| answers.needs_nothing);
        self.step == Step::Decided && (all_have_it || self.deadline.has_passed(now))
    }

    /// Each player's states before a desync, ours first.
    pub(super) fn views(&self, shared: &Shared<G>) -> Vec<PeerView> {
        let own_moments = self.own_moments.as_deref().unwrap_or_default();
        desync::views(shared, own_moments, &self.answers)
    }

    pub(super) fn on_opponent_gone(&mut self, opponent: usize, is_for_good: bool) {
        self.answers[opponent].is_lost = true;
        self.answers[opponent].needs_nothing |= is_for_good;
    }

    /// Unlike the message, this copy can overtake the opponent's last signature.
    pub(super) fn on_decided_datagram(&mut self, shared: &Shared<G>, opponent: usize) {
        self.answers[opponent].needs_nothing |= has_signed_ending(shared, opponent);
    }

    /// What we sent over its old connection may never have arrived.
    pub(super) fn on_opponent_back(
        &mut self,
        shared: &Shared<G>,
        opponent: usize,
        has_match: bool,
        outbox: &mut Outbox,
    ) {
        let answers = &mut self.answers[opponent];
        if has_match {
            self.send_close(shared, opponent, outbox);
        } else {
            answers.is_lost = true;
            answers.needs_match = true;
            answers.needs_nothing = false;
        }
        if self.step == Step::Decided {
            self.deadline = self.deadline.max(Timer::ClosingAnswer.start(shared.now));
            self.send_verdict(shared, opponent, outbox);
        }
    }

    pub(super) fn on_message(
        &mut self,
        shared: &mut Shared<G>,
        opponent: usize,
        message: Message,
        outbox: &mut Outbox,
    ) {
        let answers = &mut self.answers[opponent];
        let seat = shared.opponents[opponent].seat();
        match message {
            Message::Close(close) if answers.reason.is_none() => {
                self.on_close(shared, opponent, &close, outbox)
            }
            Message::Decided { .. } => answers.needs_nothing = true,
            Message::Checkpoint(checkpoint) => answers.checkpoint = Some(checkpoint),
            Message::Moment { json, .. }
                if answers.moments.len() < MAX_MOMENTS && json.len() <= MAX_MOMENT_BYTES =>
            {
                match serde_json::from_str(&json) {
                    Ok(moment) => answers.moments.push(moment),
                    Err(error) => {
                        debug!(seat, kind = ?error.classify(), "ignoring a malformed moment")
                    }
                }
            }
            Message::State { frame, state, .. } => answers.state = Some((frame, state)),
            Message::LastFrames { stretch, .. }
                if self.step == Step::AwaitingCloses && self.own_moments.is_none() =>
            {
                shared.confirm_last_frames(&stretch);
            }
            Message::Leave { .. } => self.on_opponent_gone(opponent, true),
            Message::Desync { frame, .. } => {
                answers.has_sent_all_moments = true;
                self.on_desync(shared, frame, outbox);
            }
            _ => debug!(seat, "ignoring a message that the closing does not need"),
        }
    }

    /// Takes each step whose answers are in.
    pub(super) fn update(&mut self, shared: &mut Shared<G>, outbox: &mut Outbox) {
        for (opponent, answers) in self.answers.iter_mut().enumerate() {
            answers.has_signed_ending = has_signed_ending(shared, opponent);
        }
        while self.step != Step::Decided && self.is_step_done(shared.now) {
            for (opponent, answers) in shared.opponents.iter().zip(&mut self.answers) {
                if !answers.are_in_for(self.step) {
                    debug!(seat = opponent.seat(), step = ?self.step, "an opponent did not answer");
                    answers.is_lost = true;
                }
            }
            self.step = self.take_step(shared, outbox);
            self.deadline = self.next_deadline(shared);
            if self.step == Step::Decided {
                for opponent in 0..shared.opponents.len() {
                    self.send_verdict(shared, opponent, outbox);
                }
            }
        }
    }

    fn next_deadline(&self, shared: &Shared<G>) -> Deadline {
        let is_waiting_for_anyone = self
            .answers
            .iter()
            .any(|answers| !answers.is_lost || answers.needs_match);
        match shared.record.replay().ending() {
            // An opponent without our last inputs would never learn who won.
            Some(Ending::Finished) => Deadline::after(shared.waits.give_up, shared.now),
            Some(_) if !is_waiting_for_anyone => Deadline::default(),
            _ if self
                .answers
                .iter()
                .any(|answers| answers.sent_state.is_some()) =>
            {
                Timer::StateTransfer.start(shared.now)
            }
            _ => Timer::ClosingAnswer.start(shared.now),
        }
    }

    fn send_close(&self, shared: &Shared<G>, opponent: usize, outbox: &mut Outbox) {
        if let Some(signatures) = &shared.signatures {
            signatures.tell(&shared.opponents[opponent], outbox);
        }
        let close = own_close(shared, opponent, self.own_reason);
        shared.opponents[opponent].tell(&Message::Close(close), outbox);
    }

    fn send_verdict(&mut self, shared: &Shared<G>, opponent: usize, outbox: &mut Outbox) {
        if std::mem::take(&mut self.answers[opponent].needs_match) {
            handover::send(shared, opponent, shared.record.frames(), outbox);
        }
        let opponent = &shared.opponents[opponent];
        let match_id = shared.id;
        opponent.tell(&Message::Decided { match_id }, outbox);
        for _ in 0..DECIDED_COPIES {
            if let Some(signatures) = &shared.signatures {
                signatures.repeat_ending(opponent, outbox);
            }
            opponent.send_unreliably(to_bytes(&Datagram::Decided { match_id }), outbox);
        }
    }

    fn on_close(
        &mut self,
        shared: &mut Shared<G>,
        opponent: usize,
        close: &Close,
        outbox: &mut Outbox,
    ) {
        let seat = shared.opponents[opponent].seat();
        debug!(seat, reason = ?close.reason, "an opponent has closed");
        if let Err(problem) = ticks::receive_tick(shared, opponent, &close.tick) {
            debug!(seat, ?problem, "ignoring an opponent's last inputs");
        }
        let answers = &mut self.answers[opponent];
        answers.reason = Some(close.reason);
        answers.checkpoint = Some(close.checkpoint);
        if let Reason::Desync(frame) = close.reason {
            answers.has_sent_all_moments = true;
            self.on_desync(shared, frame, outbox);
        }
    }

    fn knows_of_desync(&self) -> bool {
        self.own_moments.is_some()
    }

    fn is_step_done(&self, now: Duration) -> bool {
        let is_done = |answers: &Answers| answers.is_lost || answers.are_in_for(self.step);
        self.answers.iter().all(is_done) || self.deadline.has_passed(now)
    }

    /// Acts on the answers to the current step, and returns the next step.
    fn take_step(&mut self, shared: &mut Shared<G>, outbox: &mut Outbox) -> Step {
        let is_desync = self.knows_of_desync();
        match self.step {
            Step::AwaitingCloses | Step::AwaitingCheckpoints if is_desync => Step::AwaitingMoments,
            Step::AwaitingCloses => {
                if self.answers.iter().all(|answers| answers.reason.is_some()) {
                    shared.confirm_known_frames();
                }
                let checkpoint = comparison::checkpoint(shared, true);
                shared.tell_opponents(&Message::Checkpoint(checkpoint), outbox);
                Step::AwaitingCheckpoints
            }
            Step::AwaitingCheckpoints => match self.first_contradicted_frame(shared) {
                Some(frame) => {
                    self.on_desync(shared, frame, outbox);
                    Step::AwaitingMoments
                }
                None => sign_ending(shared, self.ending_by_reasons(shared), outbox),
            },
            Step::AwaitingMoments => {
                let own_moments = self.own_moments.as_deref().unwrap_or_default();
                for (opponent, answers) in self.answers.iter_mut().enumerate() {
                    desync::share_first_difference(shared, own_moments, opponent, answers, outbox);
                }
                Step::AwaitingStates
            }
            Step::AwaitingStates => sign_ending(shared, Ending::Desync, outbox),
            Step::AwaitingSignatures(ending) => decide(shared, ending),
            Step::Decided => unreachable!("there is no step after the verdict"),
        }
    }

    fn on_desync(&mut self, shared: &Shared<G>, frame: u32, outbox: &mut Outbox) {
        let is_too_late = matches!(self.step, Step::AwaitingSignatures(_) | Step::Decided);
        if self.knows_of_desync() || is_too_late {
            return;
        }
        debug!(frame, "the games have diverged");
        self.own_moments = Some(desync::share_moments(shared, frame, outbox));
    }

    fn first_contradicted_frame(&self, shared: &Shared<G>) -> Option<u32> {
        let checkpoints = self.answers.iter().filter_map(|answers| answers.checkpoint);
        checkpoints
            .filter_map(|theirs| comparison::contradicted_frame(shared, theirs))
            .min()
    }

    /// The ending if the game is not over. Two players who resign during a cut must not each name
    /// the other the winner, so a forfeit needs everyone's answer.
    fn ending_by_reasons(&self, shared: &Shared<G>) -> Ending {
        let mut resigners = Vec::new();
        if self.own_reason == Reason::Resigning {
            resigners.push(shared.seat());
        }
        for (opponent, answers) in shared.opponents.iter().zip(&self.answers) {
            match answers.reason {
                None => return Ending::Interrupted,
                Some(Reason::Resigning) => resigners.push(opponent.seat()),
                Some(Reason::Stopping | Reason::Desync(_)) => {}
            }
        }
        match resigners[..] {
            [seat] => Ending::Forfeit(seat as u8),
            _ => Ending::Interrupted,
        }
    }
}

impl<G: Simulation> Prediction<G> {
    fn confirmed(shared: &Shared<G>) -> Self {
        Self {
            state: Arc::clone(shared.record.state()),
            frames: shared.record.replay().frames(),
        }
    }
}

/// A third player who is cut off sends no `Close`, and the others may lack its last inputs. We have them.
fn send_last_frames<G: Simulation>(shared: &Shared<G>, outbox: &mut Outbox) {
    let end = shared.record.frames();
    let frames = end.saturating_sub(MAX_TICK_FRAMES as u32)..end;
    let (stretch, _) = stretch::take(&shared.record, frames, stretch::MAX_BYTES);
    let match_id = shared.id;
    shared.tell_opponents(&Message::LastFrames { match_id, stretch }, outbox);
}

/// In an unsigned match, the step that follows has nothing to wait for.
fn sign_ending<G: Simulation>(shared: &mut Shared<G>, ending: Ending, outbox: &mut Outbox) -> Step {
    if let Some(signatures) = &mut shared.signatures {
        signatures.sign_ending(&shared.record, ending);
        for opponent in &shared.opponents {
            signatures.tell_of_ending(opponent, outbox);
        }
    }
    Step::AwaitingSignatures(ending)
}

fn has_signed_ending<G: Simulation>(shared: &Shared<G>, opponent: usize) -> bool {
    let seat = shared.opponents[opponent].seat();
    let signatures = shared.signatures.as_ref();
    signatures.is_none_or(|signatures| signatures.signing.has_sent_ending(seat))
}

fn decide<G: Simulation>(shared: &mut Shared<G>, ending: Ending) -> Step {
    shared.finish(ending);
    shared.check_signatures();
    let replay = shared.record.replay();
    debug!(ending = ?replay.ending(), frames = replay.frames(), stats = ?shared.stats, "the match has ended");
    Step::Decided
}
