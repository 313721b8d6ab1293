//! A duel that goes through a server, which is its *witness*. Not public API: a league uses it.
//!
//! Each player sends its ticks to the witness, and to nobody else. The witness checks them, plays the
//! frames, and makes the ticks that the opponent gets. So its log is the match, and nothing that one
//! player says reaches the other unchecked. `clock` decides who is holding the match up.
//!
//! The player's side is [`Witnessed`](crate::Witnessed). Neither side reads a clock or does I/O.

mod clock;
#[cfg(test)]
mod tests;

use std::time::Duration;

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Error, Replay};

pub use self::clock::Hold;
use self::clock::MatchClock;
use crate::{
    Pacing,
    ping::Ping,
    session::InputLog,
    wire::{Tick, Timing, WITNESSED_MATCH, WitnessHandover, to_bytes},
};

/// A tick has timing this often, as between peers.
const TIMING_INTERVAL: Duration = Duration::from_millis(110);
/// How many samples the average of a player's lead follows.
const LEAD_SAMPLES: f64 = 8.0;

pub struct Witness<G: Simulation> {
    replay: Replay<G>,
    /// After the replay's frames.
    state: G,
    seats: [Seat<G>; 2],
    clock: MatchClock,
    verdict: Option<Verdict>,
}

/// How a witnessed match ended. The seats are those at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Finished,
    Resigned(usize),
    /// It held the match up for longer than its grace.
    TimedOut(usize),
    /// It sent what no honest game could, for this reason.
    Cheated(usize, &'static str),
    /// The server has called the match off.
    Void,
}

/// One frame, for the game to check before it enters the log.
pub struct PlayedFrame<'a, G: Simulation> {
    pub before: &'a G,
    pub inputs: [G::Input; 2],
    pub after: &'a G,
}

struct Seat<G: Simulation> {
    inputs: InputLog<G>,
    /// How many of the opponent's inputs it has.
    acknowledged_frames: u32,
    /// Only so that the player can measure its round trip.
    ping: Ping,
    one_way: Duration,
    /// How many frames it runs ahead of the match's clock.
    lead: f64,
    next_timing: Duration,
}

impl<G: Simulation> Witness<G> {
    /// For a replay of two seats and no frames. The first frame begins at `start`, and each player may
    /// hold the match up for `grace` in all. The round trips are those to each seat.
    pub fn new(
        replay: Replay<G>,
        now: Duration,
        start: Duration,
        grace: Duration,
        round_trips: [Duration; 2],
    ) -> Self {
        assert_eq!((replay.header().names.len(), replay.frames()), (2, 0));
        let seats = [0, 1].map(|seat| Seat {
            inputs: InputLog::after(&replay, seat),
            acknowledged_frames: 0,
            ping: Ping::default(),
            one_way: round_trips[seat] / 2,
            lead: 0.0,
            next_timing: now,
        });
        Self {
            state: replay.header().start(),
            replay,
            seats,
            clock: MatchClock::new::<G>(now, start, grace, round_trips),
            verdict: None,
        }
    }

    /// The frames for which both inputs have come. It has its ending once there is a verdict.
    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    pub fn state(&self) -> &G {
        &self.state
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict
    }

    /// Whom the match is waiting for, if it is.
    pub fn hold(&self) -> Option<Hold> {
        self.clock.hold()
    }

    /// All that a player needs to [enter](crate::Witnessed::enter) the match, at its start or after a crash.
    pub fn hand_over(&mut self, seat: usize, now: Duration) -> Result<Vec<u8>, Error> {
        self.update(now);
        let frames = self.replay.frames();
        let unplayed = self.seats.each_ref().map(|seat| {
            let inputs: Vec<_> = seat.inputs.since(frames).collect();
            to_bytes(&inputs)
        });
        self.seats[seat].acknowledged_frames = self.seats[1 - seat].inputs.frames();
        Ok(to_bytes(&WitnessHandover {
            seat: seat as u8,
            replay: self.replay.to_bytes()?,
            unplayed,
            next_frame_in_ms: self.clock.ms_until_frame(frames, now),
        }))
    }

    /// Takes a player's tick, and plays the frames that it completes. `check` may name a seat whose
    /// input in a frame is impossible, and why.
    ///
    /// Returns whether the opponent is now due a [tick](Self::tick_for).
    pub fn on_tick(
        &mut self,
        seat: usize,
        bytes: &[u8],
        now: Duration,
        check: impl Fn(PlayedFrame<G>) -> Result<(), (usize, &'static str)>,
    ) -> bool {
        self.update(now);
        if self.verdict.is_some() {
            return false;
        }
        let frames_before = self.seats[seat].inputs.frames();
        if let Err(problem) = self.take_tick(seat, bytes, now) {
            self.decide(Verdict::Cheated(seat, problem));
            return false;
        }
        if self.seats[seat].inputs.frames() == frames_before {
            return false;
        }

        self.note_lead(seat, now);
        self.play_known_frames(check);
        true
    }

    /// A tick for this player, with every input of the opponent's that it has not acknowledged.
    pub fn tick_for(&mut self, seat: usize, now: Duration) -> Vec<u8> {
        let theirs = &self.seats[1 - seat].inputs;
        let first_frame = self.seats[seat].acknowledged_frames;
        let first_frame = first_frame.max(theirs.first_sendable_frame());
        let inputs = vec![theirs.changes_since(first_frame).collect()];

        let seat = &mut self.seats[seat];
        let has_timing = now >= seat.next_timing;
        if has_timing {
            seat.next_timing = now + TIMING_INTERVAL;
        }
        let tick = Tick {
            received_frames: seat.inputs.frames(),
            first_frame,
            inputs,
            timing: has_timing.then(|| Timing {
                stamps: seat.ping.stamps(now),
                lead_sixteenths: (seat.lead * 16.0) as i16,
            }),
            checksum: None,
        };
        tick.encode(WITNESSED_MATCH)
    }

    /// Charges any wait to the player who causes it. Call it at least ten times a second.
    pub fn update(&mut self, now: Duration) {
        if self.verdict.is_some() {
            return;
        }
        self.clock.advance(now);
        if let Some(hold) = self.clock.hold()
            && hold.grace_left.is_zero()
        {
            self.decide(Verdict::TimedOut(hold.seat));
        }
    }

    /// In place of an update, while the server knows that any wait is its own fault.
    pub fn excuse_wait(&mut self, now: Duration) {
        self.clock.advance_for_free(now);
    }

    /// Ends the match. Only the first verdict counts.
    pub fn decide(&mut self, verdict: Verdict) {
        if self.verdict.is_some() {
            return;
        }
        debug!(
            ?verdict,
            frames = self.replay.frames(),
            "the witness has its verdict"
        );
        let ending = match verdict {
            Verdict::Finished => Ending::Finished,
            Verdict::Resigned(seat) | Verdict::TimedOut(seat) | Verdict::Cheated(seat, _) => {
                Ending::Forfeit(seat as u8)
            }
            Verdict::Void => Ending::Interrupted,
        };
        self.replay.finish(ending, &self.state);
        self.verdict = Some(verdict);
    }

    fn take_tick(&mut self, index: usize, bytes: &[u8], now: Duration) -> Result<(), &'static str> {
        let opponents_frames = self.seats[1 - index].inputs.frames();
        let seat = &mut self.seats[index];
        let held_frames = seat.inputs.frames();
        let tick = Tick::<G::Input>::decode(bytes, WITNESSED_MATCH, 1, held_frames);
        let tick = tick.ok_or("a tick is malformed")?;
        if tick.received_frames > opponents_frames {
            return Err("a tick acknowledges inputs that were never given");
        }
        let known = held_frames.checked_sub(tick.first_frame);
        let known = known.ok_or("a tick skips frames")?;
        if tick.end_frame() > opponents_frames + Pacing::default_of::<G>().max_lead() {
            return Err("its inputs outrun the window");
        }
        if self.clock.is_too_early(tick.end_frame(), now) {
            return Err("its inputs outrun the clock");
        }

        for &change in tick.inputs[0].iter().skip(known as usize) {
            seat.inputs.push_change(change);
            self.clock.on_input(index, now);
        }
        seat.acknowledged_frames = tick.received_frames.max(seat.acknowledged_frames);
        if let Some(timing) = tick.timing {
            seat.ping.on_stamps(timing.stamps, now);
        }
        Ok(())
    }

    fn note_lead(&mut self, seat: usize, now: Duration) {
        let seat = &mut self.seats[seat];
        let sent_at = now.saturating_sub(seat.one_way);
        let given_early = Pacing::default_of::<G>().input_delay_frames;
        let played = seat.inputs.frames().saturating_sub(given_early);
        let lead = f64::from(played) - self.clock.frames_at(sent_at);
        seat.lead += (lead - seat.lead) / LEAD_SAMPLES;
    }

    fn play_known_frames(
        &mut self,
        check: impl Fn(PlayedFrame<G>) -> Result<(), (usize, &'static str)>,
    ) {
        while self.verdict.is_none() {
            let frame = self.replay.frames();
            if self.seats.iter().any(|seat| seat.inputs.frames() <= frame) {
                return;
            }
            let inputs = self.seats.each_ref().map(|seat| seat.inputs.get(frame));
            let mut after = self.state.clone();
            after.step(&self.replay.header().setup, &inputs, &mut |_| {});
            let played = PlayedFrame {
                before: &self.state,
                inputs,
                after: &after,
            };
            // An impossible frame stays out of the replay, which must verify.
            if let Err((seat, problem)) = check(played) {
                self.decide(Verdict::Cheated(seat, problem));
                return;
            }

            self.state = after;
            self.replay.push(&inputs, &self.state);
            if self.state.is_over() {
                self.decide(Verdict::Finished);
            } else if self.replay.ending().is_some() {
                self.decide(Verdict::Void);
            }
        }
    }
}
