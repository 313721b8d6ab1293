//! Seeking, and catching games that are not deterministic.

mod common;

use common::{FAULT_FRAME, Fault, Walk, record, record_with};
use twinwell_core::Mulberry32;
use twinwell_replay::{Ending, Failure, Header, Playhead, Replay};

#[test]
fn random_seeks_equal_straight_playback() {
    let replay = record(5, 5000);
    let mut straight = Playhead::new(&replay);
    let mut states = vec![straight.state().clone()];
    while straight.step(&replay, &mut |()| {}).is_some() {
        states.push(straight.state().clone());
    }
    let mut playhead = Playhead::new(&replay);
    let mut rng = Mulberry32::new(5);
    for _ in 0..300 {
        let near_a_snapshot = (1024 * rng.below(5)).saturating_add_signed(rng.between(-1, 1));
        let frame = if rng.below(3) == 0 {
            near_a_snapshot
        } else {
            rng.below(5200)
        };
        playhead.seek(&replay, frame);
        assert_eq!(playhead.state(), &states[frame.min(5000) as usize]);
    }
}

#[test]
fn each_planted_fault_is_named_by_frame_and_field() {
    for (fault, suspect) in [
        (Fault::OutsideTheSnapshot, "state outside the snapshot"),
        (Fault::SkippedBySerde, "a skipped field"),
        (Fault::UnseededDraw, "unseeded random draw"),
        (Fault::HashMapOrder, "HashMap order"),
    ] {
        let report = record_with(fault, 1, 200, |_| {})
            .0
            .verify_with_rollback()
            .unwrap_err()
            .to_string();
        let names_it = report.starts_with(&format!("frame {FAULT_FRAME} differs"))
            && report.contains("): weather: ");
        assert!(names_it && report.contains(suspect), "{fault:?}: {report}");
    }
    assert!(record(1, 200).verify_with_rollback().is_ok());
}

#[test]
fn plain_verification_names_the_first_bad_checkpoint() {
    let failure = record_with(Fault::UnseededDraw, 1, 200, |_| {})
        .0
        .verify()
        .unwrap_err();
    assert_eq!(
        failure.to_string(),
        "the checkpoint at frame 50 does not match; the last good one is at frame 25"
    );
}

#[test]
fn an_ending_that_cannot_be_is_recorded_as_an_interruption() {
    for ending in [Ending::Finished, Ending::Forfeit(2)] {
        let mut replay = Replay::<Walk>::new(Header::new(Fault::None, 1)).unwrap();
        replay.finish(ending, &replay.header().start());
        let saved = Replay::<Walk>::from_bytes(&replay.to_bytes().unwrap()).unwrap();
        assert_eq!(saved.ending(), Some(Ending::Interrupted));
        assert_eq!(saved.verify().err(), None);
    }
}

#[test]
fn a_game_is_never_stepped_past_its_end() {
    let replay = record(1, 100_010);
    let mut playhead = Playhead::new(&replay);
    playhead.seek(&replay, u32::MAX);
    assert_eq!(playhead.frame(), 100_010);
    assert_eq!(playhead.state().frame, 100_000);
    assert_eq!(replay.verify(), Err(Failure::EndsEarly(100_000)));
}
