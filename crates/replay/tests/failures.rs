//! A game's panic or broken invariant, as verification reports it and cuts a replay at it.

mod fragile;

use fragile::{Bug, FRAMES, Fragile, panicking_at, record};
use twinwell_replay::{Failure, Pass, Replay, panics::catch_quietly};

fn failure(replay: &Replay<Fragile>, rollback: bool) -> Option<Failure> {
    let verify = || match rollback {
        true => replay.verify_with_rollback(),
        false => replay.verify(),
    };
    catch_quietly(verify).expect("the panic is caught").err()
}

fn frame_and_pass(failure: &Failure) -> (u32, Pass) {
    match *failure {
        Failure::Panic { frame, pass, .. } | Failure::Invariant { frame, pass, .. } => {
            (frame, pass)
        }
        _ => panic!("{failure}"),
    }
}

fn saved_cut(replay: &Replay<Fragile>, failure: &Failure) -> Replay<Fragile> {
    let cut = replay.cut_at(failure).unwrap();
    assert_eq!(Some(cut.frames()), failure.frame());
    Replay::from_bytes(&cut.to_bytes().unwrap()).unwrap()
}

#[test]
fn a_game_with_no_bug_passes_and_its_empty_seat_is_never_given_an_input() {
    assert_eq!(failure(&record(Bug::None, 25), true), None);
}

#[test]
fn a_panic_in_any_frame_is_named_and_its_cut_replay_repeats_it() {
    for at in 1..=FRAMES {
        let replay = panicking_at(at, "boom");
        for rollback in [false, true] {
            let found = failure(&replay, rollback).unwrap();
            assert_eq!(frame_and_pass(&found), (at, Pass::Straight));
            let Failure::Panic {
                message,
                location: Some(location),
                ..
            } = &found
            else {
                panic!("{found}");
            };
            assert_eq!(message, "boom");
            assert!(location.contains("mod.rs:"), "{location}");
            assert_eq!(failure(&saved_cut(&replay, &found), false), Some(found));
        }
    }
}

#[test]
fn a_panic_outside_step_has_the_frame_of_its_state() {
    for (bug, frame) in [
        (Bug::PanicsInStart, 0),
        (Bug::PanicsInChecksum { frame: 50 }, 50),
    ] {
        let replay = record(bug, 25);
        for rollback in [false, true] {
            let found = failure(&replay, rollback).unwrap();
            assert_eq!(frame_and_pass(&found), (frame, Pass::Straight));
            assert_eq!(failure(&saved_cut(&replay, &found), false), Some(found));
        }
    }
}

#[test]
fn a_panic_that_needs_serde_says_so() {
    let replay = record(Bug::PanicsAfterSerde { frame: 37 }, 25);
    assert_eq!(failure(&replay, false), None);
    let found = failure(&replay, true).unwrap();
    assert_eq!(frame_and_pass(&found), (37, Pass::ThroughSerde));
    assert_eq!(failure(&saved_cut(&replay, &found), true), Some(found));
}

#[test]
fn a_failure_on_wrong_inputs_is_cut_with_those_inputs() {
    for bug in [Bug::PanicsOnLateOpening, Bug::BreaksOnLateOpening] {
        for checkpoint_frames in [1, 25] {
            let replay = record(bug.clone(), checkpoint_frames);
            assert_eq!(failure(&replay, false), None);
            let found = failure(&replay, true).unwrap();
            let (frame, pass) = frame_and_pass(&found);
            assert!(frame > 30 && pass == Pass::Mispredicted, "{found}");

            let repeated = failure(&saved_cut(&replay, &found), false).unwrap();
            assert_eq!(frame_and_pass(&repeated), (frame, Pass::Straight));
        }
    }
}

#[test]
fn a_broken_invariant_is_traced_to_its_first_frame() {
    // With checkpoints 30 frames apart, the last ten frames are checked only by the end.
    for from in 1..=FRAMES {
        let replay = record(Bug::Breaks { from, until: 999 }, 30);
        for rollback in [false, true] {
            let found = failure(&replay, rollback).unwrap();
            assert_eq!(
                found.to_string(),
                format!("frame {from} breaks the game's invariant: a ship is inside a wall")
            );
            assert_eq!(failure(&saved_cut(&replay, &found), false), Some(found));
        }
    }
}

#[test]
fn only_the_rollback_check_sees_an_invariant_that_mends_between_checkpoints() {
    let replay = record(Bug::Breaks { from: 7, until: 8 }, 25);
    assert_eq!(failure(&replay, false), None);
    assert_eq!(failure(&replay, true).unwrap().frame(), Some(7));
}
