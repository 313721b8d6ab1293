//! A speaker, with the test in the device's place.

use twinwell_core::Simulation;
use twinwell_sim::{Action, Edge, Game, Input, Mode, Setup};

use super::*;
use crate::{Mood, Sound, Speaker, effects::Cue, feed, music::Section};

fn listen(seconds: f32, act: impl FnOnce(&mut Speaker)) -> Vec<Stereo> {
    let (mut speaker, mut feed) = Speaker::unplugged();
    let mut mixer = Mixer::new();
    feed.fill(&mut mixer, &mut []);
    act(&mut speaker);
    let mut sound = vec![Stereo::default(); samples(seconds)];
    feed.fill(&mut mixer, &mut sound);
    sound
}

/// The peaks at the left and the right, when one seat presses one key.
fn hear(mode: Mode, seat: usize, action: Action, listener: Option<usize>) -> [f32; 2] {
    let setup = Setup::new(mode);
    let mut game = Game::start(&setup, 1);
    let mut inputs = [Input::default(); 2];
    inputs[seat].push(Edge::new(0, action));
    let sound = listen(0.1, |speaker| {
        speaker.set_volumes(1.0, 0.0);
        speaker.set_music(Some(Mood::of(&setup, &game, listener)));
        game.step(&setup, &inputs, &mut |event| {
            speaker.event(&event, listener)
        });
    });
    [0, 1].map(|side| {
        sound
            .iter()
            .fold(0.0, |peak, sample| sample[side].abs().max(peak))
    })
}

#[test]
fn the_opponent_is_quieter_to_one_side_and_moves_in_silence() {
    let [own, _] = hear(Mode::Duel, 0, Action::HardDrop, Some(0));
    let [left, right] = hear(Mode::Duel, 1, Action::HardDrop, Some(0));
    assert!(
        2.0 * left < right && right < 0.6 * own,
        "{left} and {right}, against {own}"
    );
    for action in [Action::PressLeft, Action::Clockwise] {
        assert_eq!(hear(Mode::Duel, 1, action, Some(0)), [0.0; 2]);
        assert!(hear(Mode::Duel, 1, action, Some(1))[0] > 0.05);
    }
}

#[test]
fn a_spectator_hears_each_well_on_its_side_and_a_lone_well_in_the_middle() {
    let [left, right] = hear(Mode::Duel, 0, Action::PressLeft, None);
    assert!(left > 2.0 * right);
    let [left, right] = hear(Mode::Duel, 1, Action::PressLeft, None);
    assert!(right > 2.0 * left);
    let [left, right] = hear(Mode::Sprint, 0, Action::PressLeft, None);
    assert!(left > 0.05 && (left - right).abs() < 0.001);
}

#[test]
fn the_volumes_are_separate() {
    let heard = |effects, music, sound: Option<Sound>, mood| {
        listen(0.3, |speaker| {
            speaker.set_volumes(effects, music);
            speaker.set_music(mood);
            if let Some(sound) = sound {
                speaker.play(sound);
            }
        })
    };
    let sound = Some(Sound::MenuConfirm);
    let mood = Some(Mood::menu());
    let effect = heard(1.0, 1.0, sound, None);
    let music = heard(1.0, 1.0, None, mood);
    assert!(peak(&effect) > 0.05 && peak(&music) > 0.05);
    assert!(heard(1.0, 0.0, sound, mood) == effect && heard(0.0, 1.0, sound, mood) == music);
    assert!(heard(7.0, f32::NAN, sound, mood) == effect);
    assert_eq!(peak(&heard(0.5, 0.0, sound, mood)), peak(&effect) / 4.0);
}

#[test]
fn a_late_device_gets_the_settings_and_one_sound_of_its_backlog() {
    let (mut speaker, mut feed) = Speaker::unplugged();
    for _ in 0..1000 {
        speaker.play(Sound::MenuBack);
    }
    speaker.set_music(Some(Mood::menu()));
    let mut sound = vec![Stereo::default(); samples(0.1)];
    feed.fill(&mut Mixer::new(), &mut sound);
    let expected = listen(0.1, |speaker| {
        speaker.play(Sound::MenuBack);
        speaker.set_music(Some(Mood::menu()));
    });
    assert!(sound == expected);
}

#[test]
fn the_callback_never_allocates() {
    let (mut sender, mut feed) = feed::open();
    let mut mixer = Mixer::new();
    let effects = super::effects::every_effect();
    let mut out = vec![Stereo::default(); 4000];
    let sections = [
        Some(Section::Menu),
        Some(Section::Countdown),
        None,
        Some(Section::Play(15)),
    ];
    let counted = allocation_counter::measure(|| {
        for section in sections {
            sender.set_section(section);
            for length in [1, 333, 4000].into_iter().cycle().take(24) {
                for &effect in &effects {
                    sender.play(Cue::centred(effect));
                }
                feed.fill(&mut mixer, &mut out[..length]);
            }
        }
    });
    assert_eq!(counted.count_total, 0);
    assert_eq!(counted.count_current, 0);
    assert!(peak(&out) > 0.1);
}
