//! The frames of a running match: when each is due, whose input it takes, and what is sent after it.

use std::{ops::Range, time::Duration};

use tracing::{debug, trace};
use twinwell_core::Simulation;

use super::{
    comparison,
    rollback::Rollback,
    shared::{Shared, Stop, frame_time},
    starting::Starting,
    ticks,
    turn::Turn,
};
use crate::{
    Transport,
    timer::{Deadline, Timer},
    wire::{FrameChecksum, Waiting},
};

/// One tick in this many has timing. Clocks drift far too slowly to need more. It is odd, since a
/// transport may carry only every other tick.
const TICKS_PER_TIMING: u32 = 7;
/// A checksum is sent in this many ticks, so that loss rarely skips one.
const CHECKSUM_REPEATS: usize = 2;

pub(super) struct Playing<G: Simulation> {
    rollback: Rollback<G>,
    clock: Clock,
    /// When a frame was last confirmed, or the clock started.
    last_progress: Duration,
    /// However short our wait, the players get until then to start their clocks.
    start_deadline: Deadline,
    sent_ticks: u32,
    /// One for each of the next ticks.
    checksums_to_send: Vec<FrameChecksum>,
}

enum Clock {
    Starting(Starting),
    /// With the moment at which the coming frame began.
    Running(Duration),
}

impl<G: Simulation> Playing<G> {
    pub(super) fn new(shared: &mut Shared<G>, starting: Starting) -> Self {
        const { assert!(G::INPUT_DELAY_FRAMES <= 8, "the input delay is 0 to 8") };
        // The input delay is made of blank frames at the start, so ggrs adds none of its own.
        let ours = &mut shared.inputs[shared.seat];
        while ours.frames() < shared.record.frames() + G::INPUT_DELAY_FRAMES {
            ours.push(G::Input::default());
        }
        Self {
            rollback: Rollback::new(shared),
            clock: Clock::Starting(starting),
            last_progress: shared.now,
            start_deadline: Timer::Start.start(shared.now),
            sent_ticks: 0,
            checksums_to_send: Vec::new(),
        }
    }

    pub(super) fn predicted_state<'a>(&'a self, shared: &'a Shared<G>) -> &'a G {
        self.rollback.state(shared)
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
                starting.countdown(shared.now).is_none()
            }
            Clock::Starting(_) => is_overdue(Timer::SlowStart),
            Clock::Running(_) => is_overdue(Timer::Pause),
        };
        is_paused.then(|| self.deadline(shared).remaining(shared.now))
    }

    pub(super) fn resumes_in(&self, now: Duration) -> Option<Duration> {
        match &self.clock {
            Clock::Starting(starting) => starting.countdown(now),
            Clock::Running(_) => None,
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
    pub(super) fn await_resumption(&mut self, shared: &Shared<G>) {
        self.clock = Clock::Starting(Starting::resumption(shared, 0));
        self.start_deadline = Timer::Start.start(shared.now);
    }

    pub(super) fn on_waiting(&mut self, shared: &mut Shared<G>, opponent: usize, waiting: Waiting) {
        let sync = &mut shared.opponents[opponent].sync;
        sync.on_timing(waiting.timing, shared.now);
        if let Clock::Starting(starting) = &mut self.clock {
            starting.on_waiting(shared, opponent, waiting);
        }
    }

    pub(super) fn on_tick(&mut self, shared: &mut Shared<G>, index: usize, bytes: &[u8]) {
        let tick = match ticks::receive_tick(shared, index, bytes) {
            Ok(tick) => tick,
            Err(problem) => {
                trace!(
                    seat = shared.opponents[index].seat,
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
        if let Clock::Starting(starting) = &mut self.clock {
            starting.on_tick(index, shared.now);
        }
    }

    /// Plays the frames that are due. The error says why play must stop.
    pub(super) fn update(
        &mut self,
        shared: &mut Shared<G>,
        transport: &mut dyn Transport,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Stop> {
        if let Clock::Starting(starting) = &mut self.clock
            && let Some(start) = starting.update(shared, transport)
        {
            debug!(frame = self.played_frames(), "the match's clock starts");
            self.clock = Clock::Running(start);
            self.last_progress = shared.now;
        }
        if let Clock::Running(frame_start) = &mut self.clock {
            // If we were held up for longer than the window, the opponents have stalled too. So
            // there is never more than a window to catch up.
            let window = frame_time::<G>() * G::WINDOW_FRAMES;
            *frame_start = shared.now.saturating_sub(window).max(*frame_start);
        }

        while !shared.record.is_complete() && self.next_frame(shared).end <= shared.now {
            self.play_frame(shared, input);
            self.confirm_frames(shared);
            self.send_ticks(shared, transport);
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

    /// When we give up, unless a frame is confirmed first.
    fn deadline(&self, shared: &Shared<G>) -> Deadline {
        let opponents = shared.opponents.iter();
        let away = opponents.filter_map(|opponent| opponent.away.as_ref());
        if let Some(deadline) = away.map(|away| away.deadline).min() {
            return deadline;
        }
        let end_of_wait = Deadline::after(shared.wait, self.last_progress);
        match self.clock {
            Clock::Starting(_) => end_of_wait.max(self.start_deadline),
            Clock::Running(_) => end_of_wait,
        }
    }

    fn play_frame(&mut self, shared: &mut Shared<G>, input: &mut dyn FnMut(Turn<G>) -> G::Input) {
        let span = self.next_frame(shared);
        self.clock = Clock::Running(span.end);

        // A frame that stalled has its input already, and the player's newer keys stay queued. So
        // has a frame whose input was delivered before we crashed.
        let needed_frames = self.played_frames() + G::INPUT_DELAY_FRAMES + 1;
        if shared.inputs[shared.seat].frames() < needed_frames {
            let given = input(Turn {
                setup: shared.record.setup(),
                state: self.rollback.state(shared),
                seat: shared.seat,
                span,
            });
            shared.inputs[shared.seat].push(given);
        }
        self.rollback.advance(shared);
    }

    fn confirm_frames(&mut self, shared: &mut Shared<G>) {
        while !shared.record.is_complete()
            && let Some(played) = self.rollback.take_confirmed()
        {
            if played.frame.after.own_checksum(shared.seat) != played.first_own_checksum {
                shared.stats.own_state_rewrites += 1;
            }
            shared.confirm(played.frame, played.events);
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

    fn send_ticks(&mut self, shared: &mut Shared<G>, transport: &mut dyn Transport) {
        let checksum = self.checksums_to_send.pop();
        let has_timing = self.sent_ticks.is_multiple_of(TICKS_PER_TIMING);
        self.sent_ticks += 1;

        for index in 0..shared.opponents.len() {
            let mut tick = ticks::next_tick(shared, index);
            let opponent = &mut shared.opponents[index];
            let lead = f64::from(self.played_frames()) - f64::from(tick.received_frames);
            opponent.sync.on_frame(lead);
            tick.timing = has_timing.then(|| opponent.sync.timing(shared.now));
            tick.checksum = checksum;

            let bytes = tick.encode(shared.id);
            shared.stats.bytes_sent += bytes.len() as u64;
            opponent.send_unreliably(bytes, transport);
        }
    }
}
