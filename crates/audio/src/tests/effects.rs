use twinwell_sim::Spin;

use super::*;
use crate::{
    Sound,
    effects::{Clear, Cue, Effect},
    music::Section,
};

fn clearing(clear: Clear) -> Effect {
    Effect::Lock {
        is_hard: true,
        clear,
    }
}

pub(super) fn every_effect() -> Vec<Effect> {
    let single = Clear {
        lines: 1,
        combo: 1,
        ..Clear::default()
    };
    let mut effects = vec![
        Effect::Shift,
        Effect::Turn(Spin::None),
        Effect::Turn(Spin::Full),
        Effect::Hold,
        Effect::Lock {
            is_hard: false,
            clear: Clear::default(),
        },
        clearing(Clear::default()),
        clearing(single),
        clearing(Clear { lines: 4, ..single }),
        clearing(Clear {
            lines: 4,
            is_back_to_back: true,
            ..single
        }),
        clearing(Clear {
            spin: Spin::Mini,
            ..single
        }),
        clearing(Clear {
            spin: Spin::Full,
            ..single
        }),
        clearing(Clear {
            is_perfect: true,
            ..single
        }),
        clearing(Clear {
            combo: u8::MAX,
            ..single
        }),
        Effect::Attacked { lines: u8::MAX },
        Effect::GarbageRose { rows: u8::MAX },
        Effect::Count,
        Effect::Go,
        Effect::LevelUp,
        Effect::KnockOut,
    ];
    let menu = [Sound::MenuMove, Sound::MenuConfirm, Sound::MenuBack];
    effects.extend(
        menu.into_iter()
            .chain([Sound::Win, Sound::Loss])
            .map(Effect::Sound),
    );
    effects
}

fn alone(effect: Effect, seconds: f32) -> Vec<Stereo> {
    let mut mixer = Mixer::new();
    mixer.play(Cue::centred(effect));
    record(&mut mixer, seconds)
}

#[test]
fn every_effect_has_a_sound_of_its_own_that_ends() {
    let mut heard = Vec::new();
    for effect in every_effect() {
        let sound = alone(effect, 3.0);
        assert!(peak(&sound) > 0.05, "{effect:?} is too faint");
        assert!(peak(&sound[samples(2.8)..]) < 0.001, "{effect:?} goes on");
        assert!(!heard.contains(&sound), "{effect:?} sounds like another");
        heard.push(sound);
    }
}

#[test]
fn what_comes_with_every_piece_is_prompt_and_brief() {
    for effect in [
        Effect::Shift,
        Effect::Turn(Spin::None),
        clearing(Clear::default()),
    ] {
        let sound = alone(effect, 0.5);
        assert!(
            peak(&sound[..samples(0.004)]) > peak(&sound) / 2.0,
            "{effect:?} is late"
        );
        assert!(
            peak(&sound[samples(0.2)..]) < peak(&sound) / 30.0,
            "{effect:?} lingers"
        );
    }
}

#[test]
fn combos_rise_in_pitch() {
    let pitch = |combo| {
        let sound = alone(
            clearing(Clear {
                lines: 1,
                combo,
                ..Clear::default()
            }),
            0.2,
        );
        let strengths = (65..105).map(|key| (key, amplitude(&sound, hz(key))));
        strengths.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
    };
    let keys: Vec<i32> = (1..=10).map(pitch).collect();
    assert!(keys.is_sorted_by(|a, b| a < b), "{keys:?}");
}

#[test]
fn nothing_clips_even_when_everything_sounds_at_once() {
    let mut mixer = Mixer::new();
    mixer.set_section(Some(Section::Play(15)));
    let mut loudest = 0.0_f32;
    for effect in every_effect() {
        for _ in 0..8 {
            mixer.play(Cue::centred(effect));
        }
        loudest = loudest.max(peak(&record(&mut mixer, 0.1)));
    }
    assert!((0.85..0.9).contains(&loudest), "the peak is {loudest}");
}
