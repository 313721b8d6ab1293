//! Keeps two players' clocks level by stretching frames, so that neither has the deeper rollbacks.
//!
//! A player's *lead* is how many frames it has played past the other's last input. Each reports its
//! lead to the other. Latency adds the same to both leads, so their difference comes from the clocks
//! alone. ggrs's own estimate is in whole frames, which is too coarse to settle within one.

use std::time::Duration;

use crate::wire::Timing;

/// Stretch for each frame of difference. Any more would overshoot at a round trip of half a second.
const GAIN: f64 = 0.005;
/// A slow average of the difference counts this many times as much. It absorbs a steady clock skew.
const SLOW_GAIN: f64 = 3.0;
/// The slow average takes in at most this difference, so that a late start does not wind it up.
const MAX_SLOW_DIFFERENCE: f64 = 1.5;
const MAX_STRETCH: f64 = 0.04;

// How many samples each moving average follows.
const LEAD_SAMPLES: f64 = 8.0;
const SLOW_SAMPLES: f64 = 400.0;
const PING_SAMPLES: u8 = 32;

/// Timestamps wrap, so after this long any timestamp counts as newer than the last.
const TIMESTAMP_LIFE: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub(super) struct TimeSync {
    lead: f64,
    slow_difference: f64,
    newest: Option<Report>,
    ping_ms: Option<f64>,
    ping_samples: u8,
}

/// What the other player last told us.
#[derive(Clone, Copy)]
struct Report {
    lead: f64,
    sent_ms: u16,
    received_at: Duration,
}

impl TimeSync {
    pub(super) fn on_timing(&mut self, timing: Timing, now: Duration) {
        let was_overtaken = self.newest.is_some_and(|newest| {
            wrapped_difference(timing.sent_ms, newest.sent_ms) < 0
                && now < newest.received_at + TIMESTAMP_LIFE
        });
        if !was_overtaken {
            self.newest = Some(Report {
                lead: f64::from(timing.lead_sixteenths) / 16.0,
                sent_ms: timing.sent_ms,
                received_at: now,
            });
        }

        if let Some(echo_ms) = timing.echo_ms {
            let sample = f64::from(wrapped_difference(wrapped_ms(now), echo_ms).max(0));
            let ping_ms = self.ping_ms.get_or_insert(sample);
            self.ping_samples = (self.ping_samples + 1).min(PING_SAMPLES);
            *ping_ms += (sample - *ping_ms) / f64::from(self.ping_samples);
        }
    }

    pub(super) fn on_frame(&mut self, lead_frames: f64) {
        self.lead += (lead_frames - self.lead) / LEAD_SAMPLES;
        let difference = self
            .difference()
            .clamp(-MAX_SLOW_DIFFERENCE, MAX_SLOW_DIFFERENCE);
        self.slow_difference += (difference - self.slow_difference) / SLOW_SAMPLES;
    }

    /// What to tell the other player.
    pub(super) fn timing(&self, now: Duration) -> Timing {
        let echo_ms = self.newest.map(|newest| {
            let held_for = now.saturating_sub(newest.received_at);
            newest.sent_ms.wrapping_add(wrapped_ms(held_for))
        });
        Timing {
            sent_ms: wrapped_ms(now),
            echo_ms,
            lead_sixteenths: (self.lead * 16.0) as i16,
        }
    }

    /// The share by which the next frame should last longer. It is negative if we are behind.
    pub(super) fn stretch(&self) -> f64 {
        let stretch = GAIN * (self.difference() + SLOW_GAIN * self.slow_difference);
        stretch.clamp(-MAX_STRETCH, MAX_STRETCH)
    }

    pub(super) fn round_trip(&self) -> Option<Duration> {
        self.ping_ms.map(|ms| Duration::from_secs_f64(ms / 1000.0))
    }

    fn difference(&self) -> f64 {
        self.newest.map_or(0.0, |theirs| self.lead - theirs.lead)
    }
}

fn wrapped_ms(time: Duration) -> u16 {
    time.as_millis() as u16
}

fn wrapped_difference(later_ms: u16, earlier_ms: u16) -> i16 {
    later_ms.wrapping_sub(earlier_ms) as i16
}
