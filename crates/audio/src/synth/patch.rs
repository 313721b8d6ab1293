//! Instruments, and the notes that are played on them.

use super::{Pass, Wave};

/// An instrument. Its decays and sweeps are exponential, and their times are time constants.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub(super) wave: Wave,
    pub(super) gain: f32,
    pub(super) attack_seconds: f32,
    pub(super) decay_seconds: f32,
    pub(super) sustain: f32,
    pub(super) bend_semitones: f32,
    pub(super) bend_seconds: f32,
    pub(super) detune_semitones: f32,
    pub(super) vibrato_semitones: f32,
    pub(super) sweep: Option<Sweep>,
    pub(super) reverb: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Sweep {
    pub(super) pass: Pass,
    pub(super) from_hz: f32,
    pub(super) to_hz: f32,
    pub(super) seconds: f32,
}

impl Patch {
    /// Starts at once, and dies away.
    pub(crate) const fn new(wave: Wave, gain: f32, decay_seconds: f32) -> Self {
        Self {
            wave,
            gain,
            attack_seconds: 0.001,
            decay_seconds,
            sustain: 0.0,
            bend_semitones: 0.0,
            bend_seconds: 1.0,
            detune_semitones: 0.0,
            vibrato_semitones: 0.0,
            sweep: None,
            reverb: 0.0,
        }
    }

    pub(crate) const fn attack(self, attack_seconds: f32) -> Self {
        Self {
            attack_seconds,
            ..self
        }
    }

    /// Decays only to this level while the note is held.
    pub(crate) const fn sustain(self, sustain: f32) -> Self {
        Self { sustain, ..self }
    }

    /// Starts this far from the note's key, and slides to it.
    pub(crate) const fn bend(self, bend_semitones: f32, bend_seconds: f32) -> Self {
        Self {
            bend_semitones,
            bend_seconds,
            ..self
        }
    }

    /// Plays two oscillators, this far either side of the key and spread left and right.
    pub(crate) const fn detune(self, detune_semitones: f32) -> Self {
        Self {
            detune_semitones,
            ..self
        }
    }

    pub(crate) const fn vibrato(self, vibrato_semitones: f32) -> Self {
        Self {
            vibrato_semitones,
            ..self
        }
    }

    pub(crate) const fn filter(self, pass: Pass, from_hz: f32, to_hz: f32, seconds: f32) -> Self {
        Self {
            sweep: Some(Sweep {
                pass,
                from_hz,
                to_hz,
                seconds,
            }),
            ..self
        }
    }

    pub(crate) const fn reverb(self, reverb: f32) -> Self {
        Self { reverb, ..self }
    }

    /// A note on a MIDI key: 69 is the A at 440 Hz.
    pub(crate) fn at(&'static self, key: i32) -> Note {
        Note {
            patch: self,
            key: key as f32,
            gain: 1.0,
            pan: 0.0,
            brightness: 1.0,
            delay_seconds: 0.0,
            hold_seconds: 0.0,
        }
    }

    /// A note of a patch that has no pitch.
    pub(crate) fn hit(&'static self) -> Note {
        self.at(0)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Note {
    pub(crate) patch: &'static Patch,
    pub(crate) key: f32,
    pub(crate) gain: f32,
    /// From -1 at the left to 1 at the right.
    pub(crate) pan: f32,
    /// Multiplies the filter's cutoff.
    pub(crate) brightness: f32,
    pub(crate) delay_seconds: f32,
    pub(crate) hold_seconds: f32,
}

impl Note {
    pub(crate) fn gain(self, factor: f32) -> Self {
        Self {
            gain: self.gain * factor,
            ..self
        }
    }

    pub(crate) fn pan(self, shift: f32) -> Self {
        Self {
            pan: (self.pan + shift).clamp(-1.0, 1.0),
            ..self
        }
    }

    pub(crate) fn brighten(self, factor: f32) -> Self {
        Self {
            brightness: self.brightness * factor,
            ..self
        }
    }

    pub(crate) fn after(self, seconds: f32) -> Self {
        Self {
            delay_seconds: self.delay_seconds + seconds,
            ..self
        }
    }

    pub(crate) fn hold(self, hold_seconds: f32) -> Self {
        Self {
            hold_seconds,
            ..self
        }
    }
}
