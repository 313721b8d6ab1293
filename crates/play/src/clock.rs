//! When each frame of a local match falls on the caller's clock.
//!
//! Frames are counted from the moment that the clock started, so rounding never adds up.

use std::{ops::Range, time::Duration};

use twinwell_core::Simulation;
use twinwell_sim::Game;

/// A longer gap between updates is a suspended machine, and is skipped rather than played.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(crate) enum FrameClock {
    /// Before the first update, and in a pause.
    Stopped,
    /// `first_frame` began at `start`.
    Running { start: Duration, first_frame: u32 },
}

impl FrameClock {
    /// The time that a frame covers; `None` while the clock is stopped.
    pub(crate) fn span(self, frame: u32) -> Option<Range<Duration>> {
        let Self::Running { start, first_frame } = self else {
            return None;
        };
        let after =
            |frames: u32| start + Duration::from_secs(frames.into()) / Game::FRAMES_PER_SECOND;
        let played = frame - first_frame;
        Some(after(played)..after(played + 1))
    }

    /// Makes `next_frame` begin now, if the clock is stopped or has fallen too far behind.
    /// Returns whether it had fallen behind, and so skipped some time.
    pub(crate) fn keep_running(&mut self, now: Duration, next_frame: u32) -> bool {
        let span = self.span(next_frame);
        if let Some(span) = &span
            && now <= span.end + LONGEST_CATCH_UP
        {
            return false;
        }
        *self = Self::Running {
            start: now,
            first_frame: next_frame,
        };
        span.is_some()
    }
}
