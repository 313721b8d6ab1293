use twinwell_bot::{Bot, Cpu};
use twinwell_core::Simulation;
use twinwell_sim::{Cell, Game, Mode, Setup};

use super::*;
use crate::{Mood, music::Section};

fn playing(level: u8) -> Mixer {
    let mut mixer = Mixer::new();
    mixer.set_section(Some(Section::Play(level)));
    mixer
}

/// Finds the beat as the lag at which the sound's loudness best matches itself.
fn measure_bpm(sound: &[Stereo]) -> f32 {
    let millisecond = samples(0.001);
    let loudness: Vec<f32> = sound
        .windows(10 * millisecond)
        .step_by(millisecond)
        .map(peak)
        .collect();
    let mismatch = |lag: &usize| {
        let pairs = loudness
            .iter()
            .zip(&loudness[*lag..])
            .take(loudness.len() - 600);
        pairs.map(|(now, later)| (now - later).powi(2)).sum::<f32>()
    };
    let beat_millis = (330..600)
        .min_by(|a, b| mismatch(a).total_cmp(&mismatch(b)))
        .unwrap();
    60_000.0 / beat_millis as f32
}

#[test]
fn the_tempo_climbs_with_the_level() {
    for (level, bpm) in [(1, 112.0), (5, 128.0), (10, 148.0), (15, 168.0)] {
        let measured = measure_bpm(&record(&mut playing(level), 4.0));
        assert!(
            (measured - bpm).abs() < 1.5,
            "level {level} is at {measured} bpm"
        );
    }
}

#[test]
fn a_new_level_is_followed_without_starting_over() {
    let mut mixer = playing(1);
    record(&mut mixer, 0.25);
    mixer.set_section(Some(Section::Play(4)));
    assert!(record(&mut mixer, 1.0) == record(&mut playing(1), 1.25)[samples(0.25)..]);
    record(&mut mixer, 4.5);
    let measured = measure_bpm(&record(&mut mixer, 4.0));
    assert!((measured - 124.0).abs() < 1.5, "{measured} bpm");
}

#[test]
fn each_part_enters_at_its_level() {
    type Measure = fn(&[Stereo]) -> f32;
    // Each is looked for on a step, and at a pitch, that it has to itself.
    let parts: [(&str, u8, f32, Measure); 6] = [
        ("snare", 2, 4.0, |sound| band(sound, 3000, 5000)),
        ("arpeggio", 3, 11.0, |sound| amplitude(sound, 3.0 * hz(76))),
        ("lead", 5, 3.0, |sound| amplitude(sound, hz(74))),
        ("driving bass", 7, 2.0, |sound| amplitude(sound, hz(50))),
        ("open hi-hat", 9, 14.4, |sound| band(sound, 9000, 12_000)),
        ("doubled lead", 11, 40.5, |sound| amplitude(sound, hz(67))),
    ];
    for (part, level, step, measure) in parts {
        let [before, after] = [level - 1, level].map(|level| {
            let step_seconds = 15.0 / (108.0 + 4.0 * f32::from(level));
            let sound = record(&mut playing(level), (step + 1.0) * step_seconds);
            measure(&sound[samples(step * step_seconds)..][..samples(0.08)])
        });
        assert!(
            after > 2.0 * before,
            "the {part} goes from {before} to {after}"
        );
    }
}

#[test]
fn the_bass_walks_a_four_bar_progression() {
    let mut mixer = playing(1);
    let roots = [38, 34, 31, 33];
    for root in roots.repeat(2) {
        let bar = record(&mut mixer, 240.0 / 112.0);
        // Its last note is the root's octave, well clear of the kick.
        let last_note = &bar[bar.len() * 7 / 8..];
        let strength = |key: &&i32| amplitude(last_note, hz(**key + 12));
        assert_eq!(
            roots
                .iter()
                .max_by(|a, b| strength(a).total_cmp(&strength(b))),
            Some(&root)
        );
    }
}

#[test]
fn no_section_fades_out_to_silence() {
    let mut mixer = playing(8);
    record(&mut mixer, 1.0);
    mixer.set_section(None);
    record(&mut mixer, 0.1);
    assert!(peak(&record(&mut mixer, 0.1)) > 0.05, "it stopped dead");
    record(&mut mixer, 2.0);
    assert_eq!(peak(&record(&mut mixer, 0.5)), 0.0);
}

#[test]
fn a_marathon_plays_at_its_level() {
    let setup = Setup::new(Mode::Marathon);
    let mut game = Game::start(&setup, 1);
    let mut cpu = Cpu::new(Bot::Classic, 20.0, 1);
    while game.player(0).stats().lines < 20 && !game.is_over() {
        game.step(&setup, &[cpu.input(&setup, &game, 0)], &mut |_| {});
    }
    assert_eq!(Mood::of(&setup, &game, Some(0)).section, Section::Play(3));
}

#[test]
fn a_duel_climbs_with_time_and_with_the_listeners_danger() {
    let mut setup = Setup::new(Mode::Duel);
    let mut game = Game::start(&setup, 1);
    assert_eq!(Mood::of(&setup, &game, Some(0)).section, Section::Play(4));
    for _ in 0..30 * 60 {
        game.step(&setup, &[], &mut |_| {});
    }
    assert_eq!(Mood::of(&setup, &game, Some(0)).section, Section::Play(6));

    setup.board.fill(0, 15, Cell::Garbage);
    assert_eq!(
        Mood::of(&setup, &Game::start(&setup, 1), Some(0)).section,
        Section::Play(7)
    );
}
