//! The frames of a running match: when each is due, whose input it takes, and what is sent after it.

use std::{ops::Range, time::Duration};

use tracing::{debug, trace};
use twinwell_codec::InputBytes;
use twinwell_core::Simulation;

use super::{
    comparison,
    membership::Membership,
    rollback::Rollback,
    shared::{Shared, Stop, frame_time},
    starting::Starting,
    ticks,
    turn::Turn,
};
use crate::{
    outbox::Outbox,
    timer::{Deadline, Timer},
    wire::{FrameChecksum, MAX_SEATS, Waiting},
};

/// One tick in this many has timing. Clocks drift far too slowly to need more. It is odd, since a
/// transport may carry only every other tick.
const TICKS_PER_TIMING: u32 = 7;
/// A checksum is sent in this many ticks, so that loss rarely skips one.
const CHECKSUM_REPEATS: usize = 2;

pub(super) struct Playing<G: Simulation> {
    rollback: Rollback<G>,
    pub(super) membership: Membership,
    clock: Clock,
    /// Whether the last frame that was due had to wait for an opponent's input.
    has_stalled: bool,
    /// When a frame was last confirmed, or the clock started.
    last_progress: Duration,
    /// However short our wait, the players get until then to start their clocks.
    start_deadline: Deadline,
    sent_ticks: u32,
    /// One for each of the next ticks.
    checksums_to_send: Vec<FrameChecksum>,
}

pub(super) enum Clock {
    Starting(Starting),
    /// The others are playing already, and their first ticks will say how far they are.
    Joining {
        deadline: Deadline,
        /// How old those ticks will be.
        one_way: Duration,
    },
    /// With the moment at which the coming frame began.
    Running(Duration),
}

impl<G: Simulation> Playing<G> {
    pub(super) fn new(shared: &mut Shared<G>, clock: Clock, view: u32) -> Self {
        // The input delay is made of blank frames at the start, so ggrs adds none of its own.
        for &seat in &shared.own.seats {
            shared.inputs[seat]
                .fill_until(shared.record.frames() + shared.pacing.input_delay_frames);
        }
        Self {
            rollback: Rollback::new(shared),
            membership: Membership::new(shared, view),
            clock,
            has_stalled: false,
            last_progress: shared.now,
            start_deadline: Timer::Start.start(shared.now),
            sent_ticks: 0,
            checksums_to_send: Vec::new(),
        }
    }

    pub(super) fn rollback(&self) -> &Rollback<G> {
        &self.rollback
    }

    /// How much of the coming frame's time has passed, from 0 to 1.
    pub(super) fn frame_fraction(&self, shared: &Shared<G>) -> f32 {
        if self.has_stalled || !matches!(self.clock, Clock::Running(_)) {
            return 1.0;
        }
        let span = self.next_frame(shared);
        let passed = shared.now.saturating_sub(span.start);
        passed.div_duration_f32(span.end - span.start).min(1.0)
    }

    pub(super) fn played_frames(&self) -> u32 {
        self.rollback.frames()
    }

    /// If no frame has been confirmed for a while: how long is left until we give up.
    pub(super) fn paused(&self, shared: &Shared<G>) -> Option<Duration> {
        let is_overdue = |timer: Timer| timer.start(self.last_progress).has_passed(shared.now);
        let is_paused = match &self.clock {
            _ if shared.is_any_opponent_away() => true,
            Clock::Starting(starting) if starting.is_resumption() => {
                starting.countdown(shared).is_none()
            }
            Clock::Starting(_) | Clock::Joining { .. } => is_overdue(Timer::SlowStart),
            Clock::Running(_) => is_overdue(Timer::Pause),
        };
        is_paused.then(|| self.deadline(shared).remaining(shared.now))
    }

    pub(super) fn resumes_in(&self, shared: &Shared<G>) -> Option<Duration> {
        match &self.clock {
            Clock::Starting(starting) => starting.countdown(shared),
            Clock::Joining { .. } | Clock::Running(_) => None,
        }
    }

    pub(super) fn can_stop_waiting(&self, shared: &Shared<G>) -> bool {
        self.paused(shared).is_some()
            && Timer::GiveUp
                .start(self.last_progress)
                .has_passed(shared.now)
    }

    pub(super) fn next_frame(&self, shared: &Shared<G>) -> Range<Duration> {
        let Clock::Running(frame_start) = self.clock else {
            return shared.now..shared.now + frame_time::<G>();
        };
        let total: f64 = shared
            .opponents
            .iter()
            .map(|opponent| opponent.sync.stretch())
            .sum();
        let mean_stretch = total / shared.opponents.len().max(1) as f64;
        frame_start..frame_start + frame_time::<G>().mul_f64(1.0 + mean_stretch)
    }

    /// Stops the clock, until it can start together with that of a player who has rejoined.
    pub(super) fn await_resumption(&mut self, shared: &mut Shared<G>) {
        self.clock = Clock::Starting(Starting::resumption(shared, 0));
        self.start_deadline = Timer::Start.start(shared.now);
    }

    pub(super) fn on_waiting(&mut self, shared: &mut Shared<G>, opponent: usize, waiting: Waiting) {
        shared.opponents[opponent].last_heard = shared.now;
        let sync = &mut shared.opponents[opponent].sync;
        sync.on_timing(waiting.timing, shared.now);
        if let Clock::Starting(starting) = &self.clock {
            starting.on_waiting(shared, opponent, waiting);
        }
    }

    pub(super) fn on_tick(&mut self, shared: &mut Shared<G>, index: usize, bytes: &[u8]) {
        if !shared.signs_in_time(index) {
            let seat = shared.opponents[index].seat();
            trace!(seat, "ignoring a tick, since its sender has not signed");
            return;
        }
        let acknowledged_before = shared.opponents[index].acknowledged_frames;
        let tick = match ticks::receive_tick(shared, index, bytes) {
            Ok(tick) => tick,
            Err(problem) => {
                trace!(
                    seat = shared.opponents[index].seat(),
                    ?problem,
                    "ignoring a tick"
                );
                return;
            }
        };
        if let Some(timing) = tick.timing {
            shared.opponents[index].sync.on_timing(timing, shared.now);
        }
        if let Some(checksum) = tick.checksum {
            comparison::keep_checksum(shared, index, checksum);
        }
        let hears_us = tick.received_frames > acknowledged_before
            || acknowledged_before >= shared.own_frames();
        let opponent = &mut shared.opponents[index];
        if hears_us {
            opponent.last_heard = shared.now;
        }
        // If we are still waiting to start, it has begun already.
        opponent.start.get_or_insert(shared.now);
    }

    /// Plays the frames that are due. The error says why play must stop.
    pub(super) fn update(
        &mut self,
        shared: &mut Shared<G>,
        outbox: &mut Outbox,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Stop> {
        if !shared.has_fixed_seats() {
            self.membership.update(shared, outbox)?;
        }
        self.update_clock(shared, outbox);

        while !shared.record.is_complete() && self.next_frame(shared).end <= shared.now {
            self.play_frame(shared, input)?;
            self.confirm_frames(shared);
            self.send_ticks(shared, outbox);
            if let Some(frame) = comparison::find_desync(shared) {
                return Err(Stop::Desync(frame));
            }
        }

        if shared.record.is_complete() {
            Err(Stop::GameOver)
        } else if self.deadline(shared).has_passed(shared.now) {
            Err(Stop::GaveUp)
        } else {
            Ok(())
        }
    }

    fn update_clock(&mut self, shared: &Shared<G>, outbox: &mut Outbox) {
        let start = match &mut self.clock {
            Clock::Starting(starting) => starting.update(shared, outbox),
            Clock::Joining { deadline, one_way } => {
                let has_heard_all = shared
                    .opponents
                    .iter()
                    .all(|opponent| opponent.start.is_some());
                let can_begin = has_heard_all || deadline.has_passed(shared.now);
                let time_behind = *one_way + frame_time::<G>() * self.frames_behind(shared);
                can_begin.then(|| shared.now.saturating_sub(time_behind))
            }
            Clock::Running(_) => None,
        };
        let is_catching_up = matches!(self.clock, Clock::Joining { .. });
        if let Some(start) = start {
            debug!(frame = self.played_frames(), "the match's clock starts");
            self.clock = Clock::Running(start);
            self.last_progress = shared.now;
        }
        if !is_catching_up && let Clock::Running(frame_start) = &mut self.clock {
            // If we were held up for longer than the window, the opponents have stalled too. So
            // there is never more than a window to catch up.
            let window = frame_time::<G>() * shared.pacing.window_frames;
            *frame_start = shared.now.saturating_sub(window).max(*frame_start);
        }
    }

    /// How many more frames the furthest opponent had played, when it sent its last tick.
    fn frames_behind(&self, shared: &Shared<G>) -> u32 {
        let given_frames = (0..shared.opponents.len()).map(|index| shared.frames_from(index));
        let their_frames = given_frames.max().unwrap_or(0);
        their_frames.saturating_sub(shared.pacing.input_delay_frames + self.played_frames())
    }

    /// When we give up, unless a frame is confirmed first.
    fn deadline(&self, shared: &Shared<G>) -> Deadline {
        let opponents = shared.opponents.iter();
        let away = opponents.filter_map(|opponent| opponent.away.as_ref());
        if let Some(deadline) = away.map(|away| away.deadline).min() {
            return deadline;
        }
        let mut wait = shared.waits.give_up;
        if !shared.has_fixed_seats() {
            // Dropping one player may take the dropping of another, who fell silent meanwhile.
            wait = wait.max(shared.waits.drop.saturating_mul(4));
        }
        let end_of_wait = Deadline::after(wait, self.last_progress);
        match self.clock {
            Clock::Starting(_) => end_of_wait.max(self.start_deadline),
            Clock::Joining { .. } | Clock::Running(_) => end_of_wait,
        }
    }

    fn play_frame(
        &mut self,
        shared: &mut Shared<G>,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Stop> {
        let span = self.next_frame(shared);
        self.clock = Clock::Running(span.end);

        // A frame that stalled has its input already, and the player's newer keys stay queued. So
        // has a frame whose input was delivered before we crashed.
        let played_frames = self.played_frames();
        if shared.own_frames() <= played_frames + shared.pacing.input_delay_frames {
            self.take_inputs(shared, span, input)?;
        }
        self.membership.fill_vacant_seats(shared, played_frames + 1);
        self.rollback.advance(shared);
        self.has_stalled = self.played_frames() == played_frames;
        Ok(())
    }

    /// Asks each local player for one more input. If one is refused, none is kept.
    fn take_inputs(
        &self,
        shared: &mut Shared<G>,
        span: Range<Duration>,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Stop> {
        let mut inputs = [G::Input::default(); MAX_SEATS];
        for (player, &seat) in shared.own.seats.iter().enumerate() {
            let given = &mut inputs[player];
            *given = input(Turn {
                setup: shared.record.setup(),
                state: self.rollback.state(shared),
                seat,
                player,
                span: span.clone(),
                seed: shared.record.replay().header().seed,
                #[cfg(feature = "signing")]
                secret: shared
                    .signatures
                    .as_ref()
                    .map(|it| it.signing.secret(player)),
            });
            if InputBytes::of(given).is_none() {
                let frame = shared.own_frames() + 1;
                return Err(Stop::InputTooLarge { frame, seat });
            }
        }
        for (given, &seat) in inputs.into_iter().zip(&shared.own.seats) {
            shared.inputs[seat].push(given);
        }
        Ok(())
    }

    fn confirm_frames(&mut self, shared: &mut Shared<G>) {
        while !shared.record.is_complete()
            && let Some(played) = self.rollback.take_confirmed()
        {
            if shared.own_checksum(&played.after) != played.first_own_checksum {
                shared.stats.own_state_rewrites += 1;
            }
            shared.confirm(&played.inputs, played.after, played.events);
            if let Some(checksum) = comparison::due_checksum(shared) {
                self.checksums_to_send = vec![checksum; CHECKSUM_REPEATS];
            }

            if Timer::Pause
                .start(self.last_progress)
                .has_passed(shared.now)
            {
                debug!(pause = ?(shared.now - self.last_progress), "the match resumes");
            }
            self.last_progress = shared.now;
        }
    }

    fn send_ticks(&mut self, shared: &mut Shared<G>, outbox: &mut Outbox) {
        let checksum = self.checksums_to_send.pop();
        let has_timing = self.sent_ticks.is_multiple_of(TICKS_PER_TIMING);
        self.sent_ticks += 1;

        for index in 0..shared.opponents.len() {
            if shared.opponents[index].is_dropped {
                continue;
            }
            let mut tick = ticks::next_tick(shared, index);
            let opponent = &mut shared.opponents[index];
            if self.played_frames() >= opponent.first_own_frame {
                let lead = f64::from(self.played_frames()) - f64::from(tick.received_frames);
                opponent.sync.on_frame(lead);
            }
            tick.timing = has_timing.then(|| opponent.sync.timing(shared.now));
            tick.checksum = checksum;

            let bytes = tick.encode(shared.id);
            shared.stats.bytes_sent += bytes.len() as u64;
            opponent.send_unreliably(bytes, outbox);
        }
    }
}
