//! The frames of a running match: when each is due, whose input it takes, and what is sent after it.

use std::{ops::Range, time::Duration};

use tracing::{debug, trace};
use twinwell_core::Simulation;

use super::{
    ggrs_socket::GgrsSocket,
    local_inputs::LocalInputs,
    rollback::Rollback,
    shared::{Shared, Stop, frame_time},
    turn::{Certainty, Turn},
};
use crate::{
    Channel, Transport,
    timer::Timer,
    wire::{Datagram, Tick, to_bytes},
};

pub(super) struct Playing<G: Simulation> {
    rollback: Rollback<G>,
    /// The other end of the socket that `rollback` gave to ggrs.
    socket: GgrsSocket,
    local_inputs: LocalInputs<G>,
    /// When the coming frame began.
    frame_start: Duration,
    /// When a frame was last confirmed.
    last_progress: Duration,
}

impl<G: Simulation> Playing<G> {
    pub(super) fn new(shared: &Shared<G>, start: Duration) -> Self {
        let seats = shared.record.seats();
        let socket = GgrsSocket::new(seats, G::WINDOW_FRAMES);
        Self {
            rollback: Rollback::new(
                shared.record.state().clone(),
                seats,
                shared.seat,
                socket.clone(),
            ),
            socket,
            local_inputs: LocalInputs::new(),
            frame_start: start,
            last_progress: shared.now,
        }
    }

    pub(super) fn predicted_state(&self) -> &G {
        self.rollback.state()
    }

    pub(super) fn local_inputs(&self) -> &LocalInputs<G> {
        &self.local_inputs
    }

    /// If no frame has been confirmed for a while: how long is left until we give up.
    pub(super) fn paused(&self, now: Duration) -> Option<Duration> {
        if !Timer::Pause.start(self.last_progress).has_passed(now) {
            return None;
        }
        Some(Timer::GiveUp.start(self.last_progress).remaining(now))
    }

    pub(super) fn next_frame(&self, shared: &Shared<G>) -> Range<Duration> {
        let total: f64 = shared
            .opponents
            .iter()
            .map(|opponent| opponent.sync.stretch())
            .sum();
        let mean_stretch = total / shared.opponents.len().max(1) as f64;
        self.frame_start..self.frame_start + frame_time::<G>().mul_f64(1.0 + mean_stretch)
    }

    pub(super) fn on_tick(&mut self, shared: &mut Shared<G>, opponent: usize, tick: Tick) {
        let opponent = &mut shared.opponents[opponent];
        let timing = tick.timing;
        match self
            .socket
            .receive_tick(opponent.seat, tick, self.local_inputs.given())
        {
            Ok(()) => {
                opponent.sync.on_timing(timing, shared.now);
                self.rollback.poll();
            }
            Err(problem) => trace!(seat = opponent.seat, ?problem, "ignoring a tick"),
        }
    }

    /// Plays the frames that are due. The error says why play must stop.
    pub(super) fn update(
        &mut self,
        shared: &mut Shared<G>,
        transport: &mut dyn Transport,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Stop> {
        // If we were held up for longer than the window, the opponents have stalled too. So there
        // is never more than a window to catch up.
        let window = frame_time::<G>() * G::WINDOW_FRAMES;
        self.frame_start = self.frame_start.max(shared.now.saturating_sub(window));

        while self.next_frame(shared).end <= shared.now {
            let desync_frame = self.play_frame(shared, input);
            self.confirm_frames(shared);
            self.send_ticks(shared, transport);

            if let Some(frame) = desync_frame {
                return Err(Stop::Desync(frame));
            }
            if shared.record.is_complete() {
                return Err(Stop::GameOver);
            }
            if Timer::GiveUp
                .start(self.last_progress)
                .has_passed(shared.now)
            {
                return Err(Stop::GaveUp);
            }
        }
        Ok(())
    }

    /// Returns the frame of a desync, if ggrs has found one.
    fn play_frame(
        &mut self,
        shared: &mut Shared<G>,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Option<u32> {
        let span = self.next_frame(shared);
        self.frame_start = span.end;
        let setup = shared.record.setup();

        // A frame that stalled has its input already. The player's newer keys then stay queued.
        if self.local_inputs.given() == self.rollback.frames() {
            let turn = Turn {
                setup,
                state: self.rollback.state(),
                seat: shared.seat,
                span,
            };
            self.local_inputs.push(input(turn));
        }
        debug_assert_eq!(self.local_inputs.given(), self.rollback.frames() + 1);

        let report = &mut |event| shared.events.push((event, Certainty::Predicted));
        let advance = self
            .rollback
            .advance(setup, self.local_inputs.due(), report);
        if !advance.is_new_frame {
            shared.stats.stalled_frames += 1;
        }
        if advance.rolled_back_frames > 0 {
            shared.stats.add_rollback(advance.rolled_back_frames);
        }
        advance.desync_frame
    }

    fn confirm_frames(&mut self, shared: &mut Shared<G>) {
        while !shared.record.is_complete()
            && let Some(played) = self.rollback.take_confirmed()
        {
            if played.frame.after.own_checksum(shared.seat) != played.first_own_checksum {
                shared.stats.own_state_rewrites += 1;
            }
            shared.confirm(played.frame, played.events);

            if self.paused(shared.now).is_some() {
                debug!(pause = ?(shared.now - self.last_progress), "the match resumes");
            }
            self.last_progress = shared.now;
        }
    }

    fn send_ticks(&mut self, shared: &mut Shared<G>, transport: &mut dyn Transport) {
        for opponent in &mut shared.opponents {
            let received = self.socket.received_frames(opponent.seat);
            opponent
                .sync
                .on_frame(f64::from(self.rollback.frames()) - f64::from(received));

            let timing = opponent.sync.timing(shared.now);
            if let Some(tick) = self.socket.next_tick(opponent.seat, shared.id, timing) {
                let bytes = to_bytes(&Datagram::Tick(tick));
                shared.stats.bytes_sent += bytes.len() as u64;
                transport.send(opponent.peer, Channel::Unreliable, bytes);
            }
        }
    }
}
