//! The notes of each effect. The more often one comes, the shorter, softer and drier it is.

use twinwell_sim::Spin;

use super::cue::{Clear, Effect, Sound};
use crate::{
    music::score::{D4, pentatonic},
    synth::{
        Note,
        Pass::{Band, Low},
        Patch,
        Wave::{Bell, Noise, Saw, Sine, Square},
    },
};

/// Combos stop climbing here, nearly two octaves up, before they turn shrill.
const TOP_COMBO: u8 = 10;

static TICK: Patch = Patch::new(Sine, 0.13, 0.009).bend(7.0, 0.003);
static CLICK: Patch = Patch::new(Noise, 0.16, 0.004).filter(Band, 3200.0, 1800.0, 0.006);
static BLIP: Patch = Patch::new(Bell, 0.13, 0.022)
    .attack(0.002)
    .bend(-5.0, 0.012)
    .reverb(0.05);
static SWISH: Patch = Patch::new(Noise, 0.2, 0.03)
    .attack(0.025)
    .filter(Band, 500.0, 3000.0, 0.06);
static THUMP: Patch = Patch::new(Sine, 0.36, 0.045).bend(19.0, 0.014);
/// What a laptop's speakers, which cannot play the thump, make of a lock.
static KNOCK: Patch = Patch::new(Noise, 0.5, 0.016)
    .filter(Low, 2600.0, 500.0, 0.012)
    .reverb(0.1);
static BOOM: Patch = Patch::new(Sine, 0.3, 0.2).bend(14.0, 0.05);
static GLASS: Patch = Patch::new(Bell, 0.16, 0.12).attack(0.002).reverb(0.35);
static SPARK: Patch = Patch::new(Sine, 0.09, 0.08).attack(0.002).reverb(0.7);
static WASH: Patch = Patch::new(Noise, 0.09, 0.08)
    .attack(0.012)
    .detune(1.0)
    .filter(Band, 1200.0, 7000.0, 0.15);
static WARP: Patch = Patch::new(Square, 0.09, 0.1)
    .attack(0.01)
    .bend(-19.0, 0.045)
    .detune(0.15)
    .filter(Low, 700.0, 4200.0, 0.08)
    .reverb(0.4);
static BRASS: Patch = Patch::new(Saw, 0.06, 0.13)
    .attack(0.006)
    .sustain(0.7)
    .detune(0.09)
    .vibrato(0.1)
    .filter(Low, 5000.0, 1700.0, 0.2)
    .reverb(0.4);
static ALARM: Patch = Patch::new(Square, 0.2, 0.04)
    .bend(3.0, 0.03)
    .filter(Low, 1900.0, 800.0, 0.06)
    .reverb(0.15);
static GRIND: Patch = Patch::new(Saw, 0.2, 0.035)
    .bend(-5.0, 0.03)
    .filter(Low, 1300.0, 300.0, 0.04);
static RUMBLE: Patch = Patch::new(Noise, 0.7, 0.1)
    .attack(0.005)
    .filter(Low, 900.0, 180.0, 0.08)
    .reverb(0.2);
static BEEP: Patch = Patch::new(Bell, 0.24, 0.05)
    .attack(0.003)
    .sustain(0.7)
    .reverb(0.25);
static BLAST: Patch = Patch::new(Noise, 0.33, 0.22)
    .detune(1.0)
    .filter(Low, 5000.0, 200.0, 0.14)
    .reverb(0.4);
static DIVE: Patch = Patch::new(Saw, 0.1, 0.22)
    .bend(26.0, 0.18)
    .detune(0.2)
    .filter(Low, 2600.0, 300.0, 0.2)
    .reverb(0.3);

type Play<'a> = &'a mut dyn FnMut(Note);

pub(super) fn play(effect: Effect, play: Play) {
    match effect {
        Effect::Shift => {
            play(TICK.at(pentatonic(5)));
            play(CLICK.hit().gain(0.5));
        }
        Effect::Turn(spin) => {
            play(BLIP.at(pentatonic(8)).brighten(0.4));
            if spin != Spin::None {
                play(CLICK.hit().gain(1.6));
                play(
                    GLASS
                        .at(pentatonic(if spin == Spin::Full { 10 } else { 9 }))
                        .gain(0.5),
                );
            }
        }
        Effect::Hold => {
            play(SWISH.hit());
            play(BLIP.at(pentatonic(3)).gain(0.8));
        }
        Effect::Lock { is_hard, clear } => {
            let (gain, brightness) = if is_hard { (1.0, 1.0) } else { (0.6, 0.6) };
            play(THUMP.at(D4 - 19).gain(gain));
            play(KNOCK.hit().gain(gain).brighten(brightness));
            play(TICK.at(D4).gain(gain));
            reward(clear, play);
        }
        Effect::Attacked { lines } => {
            for pulse in 0..(1 + lines / 2).min(4) {
                let key = pentatonic(if pulse.is_multiple_of(2) { -1 } else { -2 });
                play(ALARM.at(key).after(0.075 * f32::from(pulse)));
            }
        }
        Effect::GarbageRose { rows } => {
            play(RUMBLE.hit().gain(0.6 + 0.08 * f32::from(rows.min(8))));
            for row in 0..rows.min(8) {
                play(
                    GRIND
                        .at(pentatonic(i32::from(row) - 10))
                        .after(0.03 * f32::from(row)),
                );
            }
        }
        Effect::Count => play(BEEP.at(pentatonic(3)).hold(0.09)),
        Effect::Go => {
            play(BEEP.at(pentatonic(5)).hold(0.25));
            chord(&[0, 7, 12, 19], 0.0, 0.15, play);
            play(WASH.hit());
        }
        Effect::LevelUp => {
            // It waits for the clear that earned it.
            for (index, degree) in (0_u8..).zip([3, 5, 8, 10]) {
                let note = BRASS
                    .at(pentatonic(degree))
                    .after(0.2 + 0.07 * f32::from(index));
                play(note.hold(if index == 3 { 0.2 } else { 0.0 }));
            }
        }
        Effect::KnockOut => {
            play(BLAST.hit());
            play(BOOM.at(D4 - 29));
            play(DIVE.at(D4 - 24));
        }
        Effect::Sound(sound) => self::sound(sound, play),
    }
}

/// A run of bells: a note longer for each line, and a step of the scale higher for each combo.
fn reward(clear: Clear, play: Play) {
    if clear.spin != Spin::None {
        let (degree, gain) = if clear.spin == Spin::Full {
            (5, 1.0)
        } else {
            (3, 0.6)
        };
        play(WARP.at(pentatonic(degree)).gain(gain));
    }
    if clear.lines == 0 {
        return;
    }
    let first = 4 + i32::from(clear.combo.clamp(1, TOP_COMBO));
    // High bells seem louder, and their overtones would reach past hearing.
    let softening = 1.0 - 0.04 * (first - 5) as f32;
    for index in 0..=clear.lines.min(4) {
        let note = GLASS
            .at(pentatonic(first + i32::from(index)))
            .after(0.04 * f32::from(index));
        play(note.gain(softening).brighten(softening * softening));
    }
    play(WASH.hit().gain(0.5 + 0.2 * f32::from(clear.lines)));
    if clear.lines >= 4 || clear.spin == Spin::Full {
        play(BOOM.at(D4 - 24).gain(0.7));
        chord(&[-12, 0, 7, 12], 0.0, 0.08, play);
    }
    if clear.is_back_to_back {
        sparkle(13, 3, 0.14, play);
    }
    if clear.is_perfect {
        chord(&[3, 7, 10, 15, 19], 0.22, 0.4, play);
        sparkle(8, 10, 0.22, play);
    }
}

fn sound(sound: Sound, play: Play) {
    match sound {
        // B flat and C lead up to D major, the only time that the home chord is major.
        Sound::Win => {
            chord(&[-16, 0, 3, 8], 0.0, 0.06, play);
            chord(&[-14, 2, 5, 10], 0.18, 0.06, play);
            chord(&[-12, 0, 4, 7, 12, 16], 0.36, 0.75, play);
            play(BOOM.at(D4 - 24).after(0.36));
            for (index, interval) in (0_u8..).zip([12, 16, 19, 24, 28, 31]) {
                play(
                    GLASS
                        .at(D4 + interval)
                        .gain(0.5)
                        .after(0.36 + 0.06 * f32::from(index)),
                );
            }
        }
        Sound::Loss => {
            for (index, interval) in (0_u8..).zip([7, 3, 2]) {
                let note = BRASS.at(D4 + interval).after(0.2 * f32::from(index));
                play(note.hold(0.1).gain(1.6).brighten(0.5));
            }
            for interval in [-24, -12, -9, -5, 0] {
                play(BRASS.at(D4 + interval).after(0.6).hold(0.55).brighten(0.35));
            }
        }
        // A call on an open fifth, which no event in a well makes.
        Sound::OpponentFound => {
            chord(&[-5, 2], 0.0, 0.05, play);
            chord(&[0, 7, 12], 0.14, 0.3, play);
        }
        Sound::MenuMove => play(BLIP.at(pentatonic(5)).brighten(0.5)),
        Sound::MenuConfirm => {
            play(GLASS.at(pentatonic(5)).gain(0.7));
            play(GLASS.at(pentatonic(8)).gain(0.7).after(0.06));
        }
        Sound::MenuBack => {
            play(BLIP.at(pentatonic(3)));
            play(GLASS.at(pentatonic(0)).gain(0.7).brighten(0.5).after(0.06));
        }
    }
}

/// The intervals are semitones from middle D.
fn chord(intervals: &[i32], after_seconds: f32, hold_seconds: f32, play: Play) {
    for interval in intervals {
        play(
            BRASS
                .at(D4 + interval)
                .after(after_seconds)
                .hold(hold_seconds),
        );
    }
}

fn sparkle(first_degree: i32, count: u8, after_seconds: f32, play: Play) {
    for index in 0..count {
        let note = SPARK.at(pentatonic(first_degree + i32::from(index)));
        let side = if index.is_multiple_of(2) { -0.4 } else { 0.4 };
        play(
            note.after(after_seconds + 0.045 * f32::from(index))
                .pan(side),
        );
    }
}
