//! Who plays what, at each level.

use super::{
    Section,
    score::{self, BAR_STEPS, Chord},
};
use crate::synth::{
    Note,
    Pass::{Band, High, Low},
    Patch, Voices,
    Wave::{Bell, Noise, Saw, Sine, Square},
};

// The level at which each part enters. The pad, bass, kick and hi-hat are there from the first.
const SNARE_LEVEL: u8 = 2;
const ARPEGGIO_LEVEL: u8 = 3;
const LEAD_LEVEL: u8 = 5;
const DRIVE_LEVEL: u8 = 7;
const OPEN_HAT_LEVEL: u8 = 9;
const DOUBLED_LEAD_LEVEL: u8 = 11;

static KICK: Patch = Patch::new(Sine, 0.38, 0.065).bend(26.0, 0.02);
static BEATER: Patch = Patch::new(Noise, 0.12, 0.005).filter(Band, 3000.0, 1500.0, 0.01);
static SNARE: Patch = Patch::new(Noise, 0.38, 0.05)
    .filter(Band, 3800.0, 2000.0, 0.04)
    .reverb(0.3);
static SHELL: Patch = Patch::new(Sine, 0.15, 0.035).bend(7.0, 0.015);
static HAT: Patch = Patch::new(Noise, 0.15, 0.016).filter(Band, 10_000.0, 9000.0, 0.02);
static OPEN_HAT: Patch = Patch::new(Noise, 0.1, 0.07).filter(Band, 10_000.0, 8500.0, 0.05);
static CRASH: Patch = Patch::new(Noise, 0.03, 0.4)
    .filter(High, 4000.0, 7000.0, 0.4)
    .detune(1.0)
    .reverb(0.3);
static BASS: Patch = Patch::new(Saw, 0.17, 0.025)
    .sustain(0.8)
    .filter(Low, 1500.0, 320.0, 0.07);
static SUB: Patch = Patch::new(Sine, 0.09, 0.09).attack(0.03).sustain(0.9);
static PAD: Patch = Patch::new(Saw, 0.022, 0.2)
    .attack(0.18)
    .sustain(0.9)
    .detune(0.08)
    .filter(Low, 500.0, 1100.0, 0.8)
    .reverb(0.5);
static PLUCK: Patch = Patch::new(Square, 0.12, 0.075)
    .filter(Low, 4200.0, 1200.0, 0.05)
    .reverb(0.35);
static LEAD: Patch = Patch::new(Saw, 0.09, 0.04)
    .attack(0.008)
    .sustain(0.75)
    .bend(-0.6, 0.02)
    .detune(0.05)
    .vibrato(0.18)
    .filter(Low, 4200.0, 2200.0, 0.15)
    .reverb(0.35);
static CHIME: Patch = Patch::new(Bell, 0.085, 0.35).attack(0.003).reverb(0.6);

pub(super) fn beats_per_minute(section: Section) -> f32 {
    match section {
        Section::Menu | Section::Countdown => 88.0,
        Section::Play(level) => 108.0 + 4.0 * f32::from(level),
    }
}

/// One sixteenth note of the song.
pub(super) struct Step {
    pub(super) bar: u32,
    /// From 0 to 15.
    pub(super) in_bar: u32,
    pub(super) seconds: f32,
}

impl Step {
    pub(super) fn play(&self, section: Section, drums: &mut Voices, tones: &mut Voices) {
        match section {
            Section::Menu => {
                self.pad(0.8, tones);
                self.menu(tones);
            }
            // It holds the last chord, so the round begins on the resolution.
            Section::Countdown => Self { bar: 3, ..*self }.pad(0.7, tones),
            Section::Play(level) => {
                let brightness = 0.85 + 0.05 * f32::from(level);
                self.drums(level, drums);
                self.pad(brightness, tones);
                self.bass(level, brightness, tones);
                if level >= ARPEGGIO_LEVEL {
                    tones.play(self.arpeggio(self.in_bar).brighten(brightness));
                }
                if level >= LEAD_LEVEL {
                    self.lead(level, tones);
                }
            }
        }
    }

    fn chord(&self) -> &'static Chord {
        &score::PROGRESSION[self.bar as usize % score::PROGRESSION.len()]
    }

    /// The key that the melody begins on this step, if any, and how many steps it lasts.
    fn melody(&self) -> Option<(i32, u32)> {
        let bar = score::MELODY.get(self.bar as usize)?;
        score::starting(bar, self.in_bar).filter(|&(key, _)| key != score::REST)
    }

    fn drums(&self, level: u8, drums: &mut Voices) {
        let step = self.in_bar;
        if step.is_multiple_of(4) {
            drums.play(KICK.at(31));
            drums.play(BEATER.hit());
        }
        if level >= SNARE_LEVEL {
            let fill_bars = if level >= DRIVE_LEVEL { 4 } else { 8 };
            let is_fill = (self.bar + 1).is_multiple_of(fill_bars) && step > 12;
            if step % 8 == 4 || is_fill {
                let gain = if is_fill {
                    0.2 * (step - 11) as f32
                } else {
                    1.0
                };
                drums.play(SNARE.hit().gain(gain));
                drums.play(SHELL.at(55).gain(gain));
            }
        }
        match step % 4 {
            2 if level >= OPEN_HAT_LEVEL => drums.play(OPEN_HAT.hit().pan(0.2)),
            2 => drums.play(HAT.hit().pan(0.2)),
            _ if level >= DRIVE_LEVEL => drums.play(HAT.hit().gain(0.5).pan(-0.3)),
            _ => {}
        }
        if level >= ARPEGGIO_LEVEL && step == 0 && self.bar.is_multiple_of(8) {
            drums.play(CRASH.hit());
        }
    }

    fn pad(&self, brightness: f32, tones: &mut Voices) {
        if self.in_bar == 0 {
            for key in self.chord().keys {
                tones.play(PAD.at(key).hold(15.0 * self.seconds).brighten(brightness));
            }
        }
    }

    fn bass(&self, level: u8, brightness: f32, tones: &mut Voices) {
        let line = if level >= DRIVE_LEVEL {
            score::DRIVING_BASS
        } else {
            score::WALKING_BASS
        };
        if let Some((Some(interval), steps)) = score::starting(line, self.in_bar) {
            let note = BASS.at(self.chord().root + interval).brighten(brightness);
            tones.play(note.hold(0.7 * steps as f32 * self.seconds));
        }
    }

    fn arpeggio(&self, position: u32) -> Note {
        let index = score::ARPEGGIO[position as usize];
        let key = self.chord().keys[index % 4] + 12 * (index / 4) as i32;
        // Accents in threes pull against the kick. It moves up an octave while the melody rests.
        let accent = if position.is_multiple_of(3) {
            1.0
        } else {
            0.65
        };
        let lift = if self.bar as usize >= score::MELODY.len() {
            12
        } else {
            0
        };
        let side = if position.is_multiple_of(2) {
            -0.5
        } else {
            0.5
        };
        PLUCK.at(key + lift).gain(accent).pan(side)
    }

    fn lead(&self, level: u8, tones: &mut Voices) {
        let Some((key, steps)) = self.melody() else {
            return;
        };
        let hold_seconds = (steps as f32 - 0.6) * self.seconds;
        self.with_echo(LEAD.at(key).hold(hold_seconds), tones);
        if level >= DOUBLED_LEAD_LEVEL {
            tones.play(LEAD.at(key - 12).hold(hold_seconds).gain(0.6));
        }
    }

    fn menu(&self, tones: &mut Voices) {
        if self.in_bar == 0 {
            let seconds = (BAR_STEPS - 1) as f32 * self.seconds;
            tones.play(SUB.at(self.chord().root + 12).hold(seconds));
        }
        if self.in_bar.is_multiple_of(2) {
            tones.play(self.arpeggio(self.in_bar / 2).gain(0.7).brighten(0.5));
        }
        if let Some((key, _)) = self.melody() {
            self.with_echo(CHIME.at(key).brighten(0.5), tones);
        }
    }

    /// The echo is a second note, so it follows the tempo as a delay line could not.
    fn with_echo(&self, note: Note, tones: &mut Voices) {
        tones.play(note);
        let side = if self.bar.is_multiple_of(2) {
            0.7
        } else {
            -0.7
        };
        tones.play(
            note.after(3.0 * self.seconds)
                .gain(0.22)
                .brighten(0.6)
                .pan(side),
        );
    }
}
