//! Sound effects: an event becomes a [`Cue`], and a cue becomes notes.

mod cue;
mod recipes;

#[cfg(test)]
pub(crate) use cue::Clear;
pub use cue::Sound;
pub(crate) use cue::{Cue, Effect};
use twinwell_core::Mulberry32;

use crate::synth::{BLOCK_SECONDS, Bus, Voices, noise};

/// Ticks any closer than this would fuse into a buzz, as when a held key repeats every frame.
const TICK_GAP_SECONDS: f32 = 0.03;

pub(crate) struct Effects {
    voices: Voices,
    rng: Mulberry32,
    /// For the wells to the left and to the right.
    since_shift_seconds: [f32; 2],
}

impl Effects {
    pub(crate) fn new() -> Self {
        Self {
            voices: Voices::new(3),
            rng: Mulberry32::new(4),
            since_shift_seconds: [TICK_GAP_SECONDS; 2],
        }
    }

    pub(crate) fn play(&mut self, cue: Cue) {
        let Cue { effect, gain, pan } = cue;
        if effect == Effect::Shift {
            let since_seconds = &mut self.since_shift_seconds[usize::from(pan > 0.0)];
            if *since_seconds < TICK_GAP_SECONDS {
                return;
            }
            *since_seconds = 0.0;
        }
        // The ear tires of exact repeats, so what comes with every piece varies a little.
        let is_routine = matches!(
            effect,
            Effect::Shift | Effect::Turn(_) | Effect::Lock { .. }
        );
        let spread = if is_routine { 1.0 } else { 0.0 };
        let semitones = 0.3 * spread * noise(&mut self.rng);
        let gain = gain * (1.0 + 0.12 * spread * noise(&mut self.rng));
        recipes::play(effect, &mut |mut note| {
            note.key += semitones;
            self.voices.play(note.gain(gain).pan(pan));
        });
    }

    /// Adds the next block to the bus.
    pub(crate) fn mix(&mut self, gain: f32, bus: &mut Bus) {
        self.since_shift_seconds = self.since_shift_seconds.map(|since| since + BLOCK_SECONDS);
        self.voices.mix(gain, bus);
    }
}
