//! Keeps peers level by stretching frames, so that nobody suffers the deeper rollbacks.
//!
//! Each peer reports how far it runs ahead of the other's inputs. Latency adds the same to both
//! figures, so their difference is the clocks' alone. ggrs's own estimate is in whole frames, too
//! coarse to settle within one.

use std::time::Duration;

use crate::wire::Timing;

/// Stretch for each frame of difference. Any more would overshoot at half a second's round trip.
const GAIN: f64 = 0.005;
/// A slow average adds this many times as much again, which absorbs a steady clock skew.
const SLOW_GAIN: f64 = 3.0;
const MAX_STRETCH: f64 = 0.04;

#[derive(Clone, Default)]
pub(super) struct TimeSync {
    lead: f64,
    their_lead: f64,
    slow_difference: f64,
    /// Their newest timestamp, and when it came.
    heard: Option<(u16, Duration)>,
    ping_ms: Option<f64>,
    ping_samples: u8,
}

impl TimeSync {
    pub(super) fn hear(&mut self, timing: Timing, now: Duration) {
        let is_stale = |(newest, at): (u16, Duration)| {
            (timing.sent_ms.wrapping_sub(newest) as i16) < 0 && now < at + Duration::from_secs(1)
        };
        if !self.heard.is_some_and(is_stale) {
            self.heard = Some((timing.sent_ms, now));
            self.their_lead = f64::from(timing.lead_sixteenths) / 16.0;
        }
        if let Some(echo_ms) = timing.echo_ms {
            let sample = f64::from((wrapped_ms(now).wrapping_sub(echo_ms) as i16).max(0));
            let ping_ms = self.ping_ms.get_or_insert(sample);
            self.ping_samples = (self.ping_samples + 1).min(32);
            *ping_ms += (sample - *ping_ms) / f64::from(self.ping_samples);
        }
    }

    /// Notes this frame's lead, and returns what to tell the peer.
    pub(super) fn measure(&mut self, lead_frames: f64, now: Duration) -> Timing {
        self.lead += (lead_frames - self.lead) / 8.0;
        self.slow_difference += (self.difference().clamp(-1.5, 1.5) - self.slow_difference) / 400.0;
        self.timing(now)
    }

    pub(super) fn timing(&self, now: Duration) -> Timing {
        Timing {
            sent_ms: wrapped_ms(now),
            echo_ms: self
                .heard
                .map(|(sent, at)| sent.wrapping_add(wrapped_ms(now.saturating_sub(at)))),
            lead_sixteenths: (self.lead * 16.0) as i16,
        }
    }

    /// The share by which the next frame should last longer.
    pub(super) fn stretch(&self) -> f64 {
        (GAIN * (self.difference() + SLOW_GAIN * self.slow_difference))
            .clamp(-MAX_STRETCH, MAX_STRETCH)
    }

    pub(super) fn round_trip(&self) -> Option<Duration> {
        self.ping_ms.map(|ms| Duration::from_secs_f64(ms / 1000.0))
    }

    fn difference(&self) -> f64 {
        if self.heard.is_some() {
            self.lead - self.their_lead
        } else {
            0.0
        }
    }
}

fn wrapped_ms(time: Duration) -> u16 {
    time.as_millis() as u16
}
