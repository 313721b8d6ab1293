//! How a match ends, with one verdict for everyone.
//!
//! ggrs's peers can disagree about the frame on which one of them left, so we do this ourselves,
//! over the reliable channel. Whoever stops first makes the others stop too. Each player then:
//!
//! 1. sends a `Close` with its reason and last inputs, and waits for the others';
//! 2. plays every frame for which all seats gave an input, sends a `Checkpoint` of the result, and
//!    waits for the others';
//! 3. if the games have diverged, sends its last states for the report, and waits for the others'.
//!
//! All players then hold the same inputs and reasons, so all write the same replay. A player who
//! misses an answer never names a winner that the rules have not.

use std::time::Duration;

use tracing::debug;
use twinwell_codec::decode;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Moment, PeerView};

use super::{
    comparison::{self, MAX_MOMENTS},
    history::{Frame, HISTORY_FRAMES},
    local_inputs::LocalInputs,
    shared::{Shared, Stop},
};
use crate::{
    Channel, Transport,
    timer::{Deadline, Timer},
    wire::{Checkpoint, Close, Message, Reason, to_bytes},
};

pub(super) struct Closing<G: Simulation> {
    step: Step,
    /// For the answers to this step.
    deadline: Deadline,
    own_close: Close,
    /// Our states before a desync, once we know of one.
    own_moments: Option<Vec<Moment>>,
    /// One for each opponent.
    answers: Vec<Answers>,
    /// Drawn until the verdict, so that the picture does not jump back.
    last_prediction: G,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    AwaitingCloses,
    AwaitingCheckpoints,
    AwaitingMoments,
    /// The replay has its ending. We stay only until the others have acknowledged our `Close`.
    Decided,
}

/// What one opponent has told us.
#[derive(Clone, Default)]
struct Answers {
    close: Option<Close>,
    /// The latest.
    checkpoint: Option<Checkpoint>,
    moments: Vec<Moment>,
    has_sent_all_moments: bool,
    has_our_close: bool,
    /// It has left or missed a deadline, so no step waits for it.
    is_lost: bool,
}

impl Answers {
    fn are_in_for(&self, step: Step) -> bool {
        match step {
            Step::AwaitingCloses => self.close.is_some(),
            Step::AwaitingCheckpoints => {
                self.checkpoint.is_some_and(|checkpoint| checkpoint.is_last)
            }
            Step::AwaitingMoments => self.has_sent_all_moments,
            Step::Decided => self.has_our_close,
        }
    }
}

impl<G: Simulation> Closing<G> {
    pub(super) fn begin(
        shared: &mut Shared<G>,
        stop: Stop,
        inputs: &LocalInputs<G>,
        last_prediction: G,
        transport: &mut dyn Transport,
    ) -> Self {
        debug!(
            ?stop,
            confirmed_frames = shared.record.frames(),
            "closing the match"
        );
        let reason = match stop {
            Stop::Resigned => Reason::Resigning,
            Stop::Desync(frame) => Reason::Desync(frame),
            Stop::GameOver | Stop::OpponentStopped | Stop::OpponentGone | Stop::GaveUp => {
                Reason::Stopping
            }
        };
        // After so long a cut, no answer is worth waiting for.
        let answers = Answers {
            is_lost: stop == Stop::GaveUp,
            ..Answers::default()
        };
        let mut closing = Self {
            step: Step::AwaitingCloses,
            deadline: Timer::ClosingAnswer.start(shared.now),
            own_close: Close {
                match_id: shared.id,
                reason,
                first_frame: inputs.first_frame(),
                inputs: to_bytes(inputs.latest()),
            },
            own_moments: None,
            answers: vec![answers; shared.opponents.len()],
            last_prediction,
        };

        if let Stop::Desync(frame) = stop {
            closing.on_desync(shared, frame, transport);
        }
        // This one lets the others check our game even if we leave before the next step.
        let checkpoint = comparison::checkpoint(shared, shared.record.is_complete());
        shared.tell_opponents(&Message::Checkpoint(checkpoint), transport);
        shared.tell_opponents(&Message::Close(closing.own_close.clone()), transport);
        closing
    }

    pub(super) fn last_prediction(&self) -> &G {
        &self.last_prediction
    }

    /// Whether there is a verdict, and every opponent has what it needs to reach one too.
    pub(super) fn is_settled(&self, now: Duration) -> bool {
        self.step == Step::Decided && self.is_step_done(now)
    }

    /// Each player's states before a desync, ours first.
    pub(super) fn views(&self, shared: &Shared<G>) -> Vec<PeerView> {
        let own_moments = self.own_moments.clone().unwrap_or_default();
        let mut views = vec![PeerView {
            seat: shared.seat,
            moments: own_moments,
        }];
        for (opponent, answers) in shared.opponents.iter().zip(&self.answers) {
            views.push(PeerView {
                seat: opponent.seat,
                moments: answers.moments.clone(),
            });
        }
        views.retain(|view| !view.moments.is_empty());
        views
    }

    pub(super) fn on_opponent_gone(&mut self, opponent: usize) {
        self.answers[opponent].is_lost = true;
    }

    pub(super) fn on_message(
        &mut self,
        shared: &Shared<G>,
        opponent: usize,
        message: Message,
        transport: &mut dyn Transport,
    ) {
        let answers = &mut self.answers[opponent];
        let seat = shared.opponents[opponent].seat;
        match message {
            Message::Close(close) if answers.close.is_none() => {
                debug!(seat, reason = ?close.reason, "an opponent has closed");
                let ack = to_bytes(&Message::CloseAck {
                    match_id: shared.id,
                });
                transport.send(shared.opponents[opponent].peer, Channel::Reliable, ack);

                let reason = close.reason;
                answers.close = Some(close);
                if let Reason::Desync(frame) = reason {
                    answers.has_sent_all_moments = true;
                    self.on_desync(shared, frame, transport);
                }
            }
            Message::CloseAck { .. } => answers.has_our_close = true,
            Message::Checkpoint(checkpoint) => answers.checkpoint = Some(checkpoint),
            Message::Moment { json, .. } if answers.moments.len() < MAX_MOMENTS => {
                match serde_json::from_str(&json) {
                    Ok(moment) => answers.moments.push(moment),
                    Err(error) => {
                        debug!(seat, kind = ?error.classify(), "ignoring a malformed moment")
                    }
                }
            }
            Message::Desync { frame, .. } => {
                answers.has_sent_all_moments = true;
                self.on_desync(shared, frame, transport);
            }
            _ => debug!(seat, "ignoring a closing message that is one too many"),
        }
    }

    /// Takes each step whose answers are in.
    pub(super) fn update(&mut self, shared: &mut Shared<G>, transport: &mut dyn Transport) {
        while self.step != Step::Decided && self.is_step_done(shared.now) {
            for (opponent, answers) in shared.opponents.iter().zip(&mut self.answers) {
                if !answers.are_in_for(self.step) {
                    debug!(seat = opponent.seat, step = ?self.step, "an opponent did not answer");
                    answers.is_lost = true;
                }
            }
            self.step = self.take_step(shared, transport);
            self.deadline = Timer::ClosingAnswer.start(shared.now);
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
    fn take_step(&mut self, shared: &mut Shared<G>, transport: &mut dyn Transport) -> Step {
        let is_desync = self.knows_of_desync();
        match self.step {
            Step::AwaitingCloses | Step::AwaitingCheckpoints if is_desync => Step::AwaitingMoments,
            Step::AwaitingCloses => {
                self.play_last_inputs(shared);
                let checkpoint = comparison::checkpoint(shared, true);
                shared.tell_opponents(&Message::Checkpoint(checkpoint), transport);
                Step::AwaitingCheckpoints
            }
            Step::AwaitingCheckpoints => match self.first_contradicted_frame(shared) {
                Some(frame) => {
                    self.on_desync(shared, frame, transport);
                    Step::AwaitingMoments
                }
                None => decide(shared, self.ending_by_reasons(shared)),
            },
            Step::AwaitingMoments => decide(shared, Ending::Desync),
            Step::Decided => unreachable!("there is no step after the verdict"),
        }
    }

    fn on_desync(&mut self, shared: &Shared<G>, frame: u32, transport: &mut dyn Transport) {
        if self.knows_of_desync() || self.step == Step::Decided {
            return;
        }
        debug!(frame, "the games have diverged");
        self.own_moments = Some(comparison::share_moments(shared, frame, transport));
    }

    fn first_contradicted_frame(&self, shared: &Shared<G>) -> Option<u32> {
        let checkpoints = self.answers.iter().filter_map(|answers| answers.checkpoint);
        checkpoints
            .filter_map(|theirs| comparison::contradicted_frame(shared, theirs))
            .min()
    }

    /// Every seat's `Close`, in seat order. `None` if one is missing.
    fn closes(&self, shared: &Shared<G>) -> Option<Vec<&Close>> {
        let theirs = self.answers.iter().map(|answers| answers.close.as_ref());
        let mut closes: Vec<_> = theirs.collect::<Option<_>>()?;
        closes.insert(shared.seat, &self.own_close);
        Some(closes)
    }

    /// The ending if the game is not over. Two players who resign during a cut must not each name
    /// the other the winner, so a forfeit needs everyone's answer.
    fn ending_by_reasons(&self, shared: &Shared<G>) -> Ending {
        let Some(closes) = self.closes(shared) else {
            return Ending::Interrupted;
        };
        let has_resigned = |&seat: &usize| closes[seat].reason == Reason::Resigning;
        let resigners: Vec<_> = (0..closes.len()).filter(has_resigned).collect();
        match resigners[..] {
            [seat] => Ending::Forfeit(seat as u8),
            _ => Ending::Interrupted,
        }
    }

    /// Confirms every frame for which all seats have given an input.
    fn play_last_inputs(&self, shared: &mut Shared<G>) {
        let Some(closes) = self.closes(shared) else {
            return;
        };
        let confirmed_frames = shared.record.frames();
        let by_seat: Vec<_> = closes
            .iter()
            .map(|close| inputs_from::<G>(close, confirmed_frames))
            .collect();
        let frames = by_seat.iter().map(Vec::len).min().unwrap_or(0);

        for index in 0..frames {
            if shared.record.is_complete() {
                break;
            }
            let inputs: Vec<_> = by_seat.iter().map(|inputs| inputs[index]).collect();
            let mut after = shared.record.state().clone();
            let mut events = Vec::new();
            after.step(shared.record.setup(), &inputs, &mut |event| {
                events.push(event)
            });
            shared.confirm(Frame { inputs, after }, events);
        }
    }
}

fn decide<G: Simulation>(shared: &mut Shared<G>, ending: Ending) -> Step {
    shared.finish(ending);
    let replay = shared.record.replay();
    debug!(ending = ?replay.ending(), frames = replay.frames(), stats = ?shared.stats, "the match has ended");
    Step::Decided
}

/// The inputs in a `Close` from this frame on. There are none if no honest peer could have sent it.
fn inputs_from<G: Simulation>(close: &Close, frame: u32) -> Vec<G::Input> {
    match (
        decode::<Vec<G::Input>>(&close.inputs),
        frame.checked_sub(close.first_frame),
    ) {
        (Some(inputs), Some(known)) if inputs.len() <= HISTORY_FRAMES => {
            inputs.into_iter().skip(known as usize).collect()
        }
        _ => {
            debug!("ignoring an opponent's malformed last inputs");
            Vec::new()
        }
    }
}
