//! The filter that shapes each note's tone.

use std::f32::consts::PI;

use super::SAMPLE_SECONDS;

#[derive(Clone, Copy)]
pub(crate) enum Pass {
    Low,
    Band,
    High,
}

/// The inverse of Q: a slight peak at the cutoff, which makes a sweep audible.
const DAMPING: f32 = 1.0;

/// A two-pole state-variable filter, which stays stable while its cutoff moves.
#[derive(Default)]
pub(super) struct Filter {
    slope: f32,
    scale: f32,
    band: f32,
    low: f32,
}

impl Filter {
    pub(super) fn tune(&mut self, cutoff_hz: f32) {
        self.slope = (PI * cutoff_hz.clamp(20.0, 18_000.0) * SAMPLE_SECONDS).tan();
        self.scale = 1.0 / (1.0 + self.slope * (self.slope + DAMPING));
    }

    #[inline]
    pub(super) fn next(&mut self, pass: Pass, input: f32) -> f32 {
        let band = self.scale * (self.band + self.slope * (input - self.low));
        let low = self.low + self.slope * band;
        self.band = 2.0 * band - self.band;
        self.low = 2.0 * low - self.low;
        match pass {
            Pass::Low => low,
            Pass::Band => band,
            Pass::High => input - DAMPING * band - low,
        }
    }
}
