use twinwell_bevy::{EffectStatus, LocalMatch, Playback};
use twinwell_core::Mulberry32;
use twinwell_replay::{Header, Playhead, Replay};

use crate::{
    harness::{Machine, events_of},
    range::Range,
};

/// 200 frames. The player in seat 1 leaves after 50.
fn recorded() -> Replay<Range> {
    let mut machine = Machine::new(LocalMatch::<Range>::new(Header::new(200, 1)).unwrap());
    machine.run(1000);
    machine.get::<LocalMatch<Range>>().leave(1).unwrap();
    machine.run(4000);
    machine.end().replay.clone()
}

#[test]
fn a_replay_raises_what_the_match_did() {
    let replay = recorded();
    let mut machine = Machine::new(Playback::new(replay.clone()));
    machine.run(5000);
    assert!(machine.get::<Playback<Range>>().is_at_end());
    assert_eq!(machine.shown(), 200.0);
    assert_eq!(machine.effects(EffectStatus::Confirmed), events_of(&replay));
    assert_eq!(machine.seat_changes(), [(50, 1, None)]);
    assert_eq!(machine.view().name(1), None);
    assert!(machine.view().local_seats().is_empty());
}

#[test]
fn it_pauses_and_changes_speed() {
    let mut machine = Machine::new(Playback::new(recorded()));
    machine.get::<Playback<Range>>().set_speed(0.25);
    machine.run(200);
    assert_eq!(machine.shown(), 2.5);

    machine.get::<Playback<Range>>().set_paused(true);
    machine.run(200);
    assert_eq!(machine.shown(), 2.5);

    let mut playback = machine.get::<Playback<Range>>();
    playback.set_paused(false);
    playback.set_speed(f64::INFINITY);
    playback.set_speed(f64::NAN);
    machine.run(10);
    assert_eq!(machine.shown(), 2.5 + 64.0 / 2.0);
}

#[test]
fn a_seek_shows_its_frame_and_raises_nothing() {
    let replay = recorded();
    let mut machine = Machine::new(Playback::new(replay.clone()));
    machine.get::<Playback<Range>>().set_paused(true);
    let mut rng = Mulberry32::new(5);
    let drawn = std::iter::repeat_with(|| rng.below(200)).take(30);
    for target in drawn.chain([0, 50, 51, u32::MAX]) {
        machine.get::<Playback<Range>>().seek(target);
        machine.run(5);

        let frame = target.min(200);
        let mut expected = Playhead::new(&replay);
        expected.seek(&replay, frame);
        assert_eq!(machine.view().state(), expected.state());
        assert_eq!(machine.view().previous().frame, frame.saturating_sub(1));
        assert_eq!(machine.shown(), frame as f32);
        assert_eq!(machine.view().name(1).is_some(), frame <= 50);
    }
    assert_eq!(machine.effects(EffectStatus::Confirmed), []);
    assert_eq!(machine.seat_changes(), []);
}
