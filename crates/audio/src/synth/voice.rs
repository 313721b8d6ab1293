//! Turns notes into samples.

use std::f32::consts::{FRAC_PI_4, SQRT_2, TAU};

use twinwell_core::Mulberry32;

use super::{
    BLOCK_SECONDS, Bus, Note, SAMPLE_SECONDS, filter::Filter, oscillator::Oscillator, ramp,
};

const MAX_VOICES: usize = 96;
const INAUDIBLE_LEVEL: f32 = 0.001;
const VIBRATO_HZ: f32 = 5.5;

/// Notes that sound together, under one volume.
pub(crate) struct Voices {
    /// Oldest first.
    playing: Vec<Voice>,
    gain: f32,
    rng: Mulberry32,
}

impl Voices {
    pub(crate) fn new(seed: u32) -> Self {
        Self {
            playing: Vec::with_capacity(MAX_VOICES),
            gain: 0.0,
            rng: Mulberry32::new(seed),
        }
    }

    /// When every voice is busy, the oldest note gives way.
    pub(crate) fn play(&mut self, note: Note) {
        if self.playing.len() == MAX_VOICES {
            self.playing.remove(0);
        }
        self.playing.push(Voice {
            note,
            age_seconds: -note.delay_seconds,
            envelope: 1.0,
            level: 0.0,
            oscillators: std::array::from_fn(|_| Oscillator::new(self.rng.next_u32())),
            filters: Default::default(),
        });
    }

    /// Lets held notes go, and forgets those that have not begun.
    pub(crate) fn release(&mut self) {
        self.playing.retain_mut(|voice| {
            voice.note.hold_seconds = 0.0;
            voice.age_seconds > 0.0
        });
    }

    /// Adds the next block to the bus.
    pub(crate) fn mix(&mut self, gain: f32, bus: &mut Bus) {
        self.playing
            .retain_mut(|voice| voice.mix(self.gain, gain, bus));
        self.gain = gain;
    }
}

struct Voice {
    note: Note,
    /// Negative while it waits to begin.
    age_seconds: f32,
    envelope: f32,
    /// The envelope with its attack, as the last block left it.
    level: f32,
    oscillators: [Oscillator; 2],
    filters: [Filter; 2],
}

impl Voice {
    /// Adds a block to the bus, with a gain that slides. Returns whether there is more to come.
    fn mix(&mut self, from_gain: f32, to_gain: f32, bus: &mut Bus) -> bool {
        self.age_seconds += BLOCK_SECONDS;
        if self.age_seconds <= 0.0 {
            return true;
        }
        let Note {
            patch,
            gain,
            pan,
            brightness,
            ..
        } = self.note;
        let age = self.age_seconds;
        let from_level = self.level;
        self.advance_envelope();
        let levels = ramp(from_level * from_gain, self.level * to_gain);

        let key = self.bent_key();
        let sides: &[f32] = if patch.detune_semitones > 0.0 {
            &[-1.0, 1.0]
        } else {
            &[0.0]
        };
        for (index, side) in sides.iter().enumerate() {
            let oscillator = &mut self.oscillators[index];
            let filter = &mut self.filters[index];
            let hz = 440.0 * ((key + side * patch.detune_semitones - 69.0) / 12.0).exp2();
            let angle = ((pan + 0.6 * side).clamp(-1.0, 1.0) + 1.0) * FRAC_PI_4;
            let (right, left) = angle.sin_cos();
            let strike = 1.2 * brightness * self.envelope.powi(3);
            if let Some(sweep) = patch.sweep {
                let remaining = (-age / sweep.seconds).exp();
                filter.tune(brightness * (sweep.to_hz + (sweep.from_hz - sweep.to_hz) * remaining));
            }
            for ((dry, send), level) in bus.dry.iter_mut().zip(&mut bus.send).zip(levels) {
                let raw = oscillator.next(patch.wave, hz * SAMPLE_SECONDS, strike);
                let filtered = match patch.sweep {
                    Some(sweep) => filter.next(sweep.pass, raw),
                    None => raw,
                };
                let sample = filtered * level * gain * patch.gain;
                dry[0] += sample * left * SQRT_2;
                dry[1] += sample * right * SQRT_2;
                *send += sample * patch.reverb;
            }
        }
        self.envelope > INAUDIBLE_LEVEL
    }

    /// The note's key, with its bend and vibrato.
    fn bent_key(&self) -> f32 {
        let patch = self.note.patch;
        let age = self.age_seconds;
        // Vibrato fades in late, so that short notes stay in tune.
        let vibrato = (TAU * VIBRATO_HZ * age).sin() * (4.0 * age - 0.6).clamp(0.0, 1.0);
        self.note.key
            + patch.bend_semitones * (-age / patch.bend_seconds).exp()
            + patch.vibrato_semitones * vibrato
    }

    fn advance_envelope(&mut self) {
        let patch = self.note.patch;
        if self.age_seconds > patch.attack_seconds {
            let floor = if self.age_seconds < self.note.hold_seconds {
                patch.sustain
            } else {
                0.0
            };
            self.envelope += (floor - self.envelope) * BLOCK_SECONDS / patch.decay_seconds;
        }
        self.level = self.envelope * (self.age_seconds / patch.attack_seconds).min(1.0);
    }
}
