use std::time::Duration;

use bevy_time::{Time, TimeUpdateStrategy, Virtual};
use twinwell_bevy::{EffectStatus, LocalMatch, MatchStarted, Playback, View};
use twinwell_replay::{Ending, Header, Replay};

use crate::{
    harness::{Machine, Turns, events_of},
    range::{Event, Range},
};

fn local(frames: u32) -> LocalMatch<Range> {
    LocalMatch::new(Header::new(frames, 1)).unwrap()
}

#[test]
fn a_match_is_played_to_its_end_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let mut machine = Machine::new(local(100).saving_in(folder.path()));
    machine.run(3000);

    assert_eq!(machine.messages::<MatchStarted>().len(), 1);
    let file = machine.end().file.as_ref().unwrap();
    assert_eq!(file, &folder.path().join("shooting-range.twr"));
    let replay = Replay::<Range>::open(file).unwrap();
    replay.verify_with_rollback().unwrap();
    assert_eq!(replay.ending(), Some(Ending::Finished));
    assert_eq!(machine.view().state().shots, [28, 24, 21].map(Some));
    assert_eq!(machine.effects(EffectStatus::Confirmed), events_of(&replay));
    assert_eq!(machine.shown(), 100.0);
    assert_eq!(
        machine.get::<Turns>().0,
        [(0, 0), (1, 1), (2, 2)].repeat(100)
    );
}

#[test]
fn the_picture_moves_evenly_at_any_display_rate() {
    for hertz in [13, 50, 60, 144] {
        let mut machine = Machine::new(local(1000));
        let update = Duration::from_secs(1) / hertz;
        machine
            .0
            .insert_resource(TimeUpdateStrategy::ManualDuration(update));
        for updates in 1..=100 {
            machine.0.update();
            let expected = updates as f32 * 50.0 / hertz as f32;
            assert!((machine.shown() - expected).abs() < 0.001, "{hertz} Hz");
        }
    }
}

#[test]
fn pausing_virtual_time_pauses_the_match() {
    let mut machine = Machine::new(local(1000));
    machine.run(205);
    machine.get::<Time<Virtual>>().pause();
    machine.run(1000);
    assert_eq!(machine.shown(), 10.25);
}

#[test]
fn players_join_and_leave() {
    let mut header = Header::new(100, 1);
    header.empty_seats = vec![2];
    let mut machine = Machine::new(LocalMatch::<Range>::new(header).unwrap());
    machine.run(400);
    assert_eq!(machine.view().local_seats(), [0, 1]);

    let mut playing = machine.get::<LocalMatch<Range>>();
    assert!(playing.join(0, "Usurper").is_err());
    playing.join(2, "Late").unwrap();
    playing.leave(0).unwrap();
    machine.run(2000);

    assert_eq!(machine.view().local_seats(), [1, 2]);
    assert_eq!(machine.view().name(2), Some("Late"));
    let turns = [[(0, 0), (1, 1)].repeat(20), [(1, 1), (2, 2)].repeat(80)];
    assert_eq!(machine.get::<Turns>().0, turns.concat());
    assert_eq!(
        machine.seat_changes(),
        [(20, 2, Some("Late")), (20, 0, None)]
    );
    let replay = &machine.end().replay;
    replay.verify_with_rollback().unwrap();
    let effects = machine.effects(EffectStatus::Confirmed);
    assert!(effects.contains(&(21, Event::Came(2))));
    assert_eq!(effects, events_of(replay));
}

#[test]
fn closing_the_app_in_mid_match_leaves_a_whole_replay() {
    let folder = tempfile::tempdir().unwrap();
    let mut machine = Machine::new(local(1000).saving_in(folder.path()));
    machine.run(1500);
    let file = folder.path().join("shooting-range.twr");
    assert_eq!(Replay::<Range>::open(&file).unwrap().frames(), 50);

    drop(machine);
    let replay = Replay::<Range>::open(&file).unwrap();
    assert_eq!(replay.frames(), 75);
    assert_eq!(replay.ending(), Some(Ending::Interrupted));
    replay.verify_with_rollback().unwrap();
}

#[test]
fn a_folder_that_cannot_be_written_loses_nothing() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let mut machine = Machine::new(local(100).saving_in(not_a_folder.path()));
    machine.run(1000);
    let [problem] = machine.problems() else {
        panic!("{:?}", machine.problems());
    };
    assert!(problem.starts_with("cannot save in"), "{problem}");

    machine.run(2000);
    assert_eq!(machine.end().file, None);
    assert_eq!(machine.end().replay.frames(), 100);
}

#[test]
fn what_is_inserted_last_is_played() {
    let mut machine = Machine::new(local(1000));
    machine.run(1000);
    let replay = machine.get::<LocalMatch<Range>>().replay().clone();

    machine.0.insert_resource(Playback::new(replay));
    machine.run(105);
    assert!(!machine.has::<LocalMatch<Range>>());
    assert_eq!(machine.view().frame(), 5);

    machine.0.insert_resource(local(1000));
    machine.run(5);
    assert!(!machine.has::<Playback<Range>>());
    assert_eq!(machine.messages::<MatchStarted>().len(), 3);

    machine.0.world_mut().remove_resource::<LocalMatch<Range>>();
    machine.run(5);
    assert!(!machine.has::<View<Range>>());
}

#[test]
#[should_panic(expected = "the input system given to TwinwellPlugin failed")]
fn an_input_system_that_cannot_run_reaches_the_error_handler() {
    let mut machine = Machine::new(local(100));
    machine.0.world_mut().remove_resource::<Turns>();
    machine.run(100);
}
