//! Keeps two players' clocks level by stretching frames, so that neither has the deeper rollbacks.
//!
//! A player's *lead* is how many frames it has played past the other's last input. Each reports its
//! lead to the other. Latency adds the same to both leads, so their difference comes from the clocks
//! alone. ggrs's own estimate is in whole frames, which is too coarse to settle within one.
//!
//! In a witnessed match the players follow the witness's clock instead, so that neither can slow the other.

use std::time::Duration;

use crate::{ping::Ping, wire::Timing};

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

#[derive(Clone, Default)]
pub(super) struct TimeSync {
    lead: f64,
    /// What the other player last told us.
    their_lead: Option<f64>,
    /// Then what we are told is our own lead over the witness's clock.
    follows_witness: bool,
    slow_difference: f64,
    ping: Ping,
}

impl TimeSync {
    pub(super) fn following_a_witness() -> Self {
        Self {
            follows_witness: true,
            ..Self::default()
        }
    }

    pub(super) fn on_timing(&mut self, timing: Timing, now: Duration) {
        if self.ping.on_stamps(timing.stamps, now) {
            self.their_lead = Some(f64::from(timing.lead_sixteenths) / 16.0);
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
        Timing {
            stamps: self.ping.stamps(now),
            lead_sixteenths: (self.lead * 16.0) as i16,
        }
    }

    /// The share by which the next frame should last longer. It is negative if we are behind.
    pub(super) fn stretch(&self) -> f64 {
        let stretch = GAIN * (self.difference() + SLOW_GAIN * self.slow_difference);
        stretch.clamp(-MAX_STRETCH, MAX_STRETCH)
    }

    pub(super) fn round_trip(&self) -> Option<Duration> {
        self.ping.round_trip()
    }

    fn difference(&self) -> f64 {
        match self.their_lead {
            None => 0.0,
            // Between peers, being one frame ahead makes the two leads differ by two.
            Some(over_clock) if self.follows_witness => 2.0 * over_clock,
            Some(theirs) => self.lead - theirs,
        }
    }
}
