//! Measures the round trip to one peer, from timestamps that each end echoes to the other.

use std::time::Duration;

use crate::wire::Stamps;

/// How many samples the moving average follows.
const SAMPLES: u8 = 32;
/// Timestamps wrap, so after this long any timestamp counts as newer than the last.
const TIMESTAMP_LIFE: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub(crate) struct Ping {
    newest: Option<Heard>,
    mean_ms: Option<f64>,
    samples: u8,
}

#[derive(Clone, Copy)]
struct Heard {
    sent_ms: u16,
    received_at: Duration,
}

impl Ping {
    /// Returns whether this is the peer's newest packet, rather than one that was overtaken.
    pub(crate) fn on_stamps(&mut self, stamps: Stamps, now: Duration) -> bool {
        if let Some(echo_ms) = stamps.echo_ms {
            let sample = f64::from(wrapped_difference(wrapped_ms(now), echo_ms).max(0));
            let mean_ms = self.mean_ms.get_or_insert(sample);
            self.samples = (self.samples + 1).min(SAMPLES);
            *mean_ms += (sample - *mean_ms) / f64::from(self.samples);
        }

        let was_overtaken = self.newest.is_some_and(|newest| {
            wrapped_difference(stamps.sent_ms, newest.sent_ms) < 0
                && now < newest.received_at + TIMESTAMP_LIFE
        });
        if !was_overtaken {
            self.newest = Some(Heard {
                sent_ms: stamps.sent_ms,
                received_at: now,
            });
        }
        !was_overtaken
    }

    /// What to send the peer.
    pub(crate) fn stamps(&self, now: Duration) -> Stamps {
        let echo_ms = self.newest.map(|newest| {
            let held_for = now.saturating_sub(newest.received_at);
            newest.sent_ms.wrapping_add(wrapped_ms(held_for))
        });
        Stamps {
            sent_ms: wrapped_ms(now),
            echo_ms,
        }
    }

    pub(crate) fn round_trip(&self) -> Option<Duration> {
        self.mean_ms.map(|ms| Duration::from_secs_f64(ms / 1000.0))
    }
}

fn wrapped_ms(time: Duration) -> u16 {
    time.as_millis() as u16
}

fn wrapped_difference(later_ms: u16, earlier_ms: u16) -> i16 {
    later_ms.wrapping_sub(earlier_ms) as i16
}
