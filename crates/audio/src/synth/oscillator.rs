//! The raw waves.

use std::f32::consts::TAU;

use twinwell_core::Mulberry32;

use super::noise;

#[derive(Clone, Copy)]
pub(crate) enum Wave {
    Sine,
    Saw,
    Square,
    /// A sine bent by another, two octaves up, that dies away first: a struck bar.
    Bell,
    Noise,
}

pub(super) struct Oscillator {
    /// From 0 to 1.
    phase: f32,
    rng: Mulberry32,
}

impl Oscillator {
    /// All start in phase. A detuned pair that did not could cancel, and swallow a short note.
    pub(super) fn new(noise_seed: u32) -> Self {
        Self {
            phase: 0.0,
            rng: Mulberry32::new(noise_seed),
        }
    }

    /// `step` is in cycles a sample. `strike` fades from 1, and only a bell uses it.
    #[inline]
    pub(super) fn next(&mut self, wave: Wave, step: f32, strike: f32) -> f32 {
        let phase = self.phase;
        self.phase = wrap(phase + step);
        match wave {
            Wave::Sine => (TAU * phase).sin(),
            Wave::Saw => saw(phase, step),
            Wave::Square => 0.7 * (saw(phase, step) - saw(wrap(phase + 0.5), step)),
            Wave::Bell => (TAU * phase + strike * (4.0 * TAU * phase).sin()).sin(),
            Wave::Noise => noise(&mut self.rng),
        }
    }
}

fn wrap(phase: f32) -> f32 {
    if phase >= 1.0 { phase - 1.0 } else { phase }
}

/// The samples beside the jump are rounded off (PolyBLEP), or high notes would alias.
fn saw(phase: f32, step: f32) -> f32 {
    let after_jump = (1.0 - phase / step).max(0.0);
    let before_jump = (1.0 - (1.0 - phase) / step).max(0.0);
    2.0 * phase - 1.0 + after_jump * after_jump - before_jump * before_jump
}
