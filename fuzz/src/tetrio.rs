//! TETR.IO's replay files.

use twinwell_replay::Replay;
use twinwell_tetrio::{Game, Record, import};

/// Playing a longer one again would only slow the search.
const MAX_PLAYED_FRAMES: u32 = 20_000;

pub fn check(bytes: &[u8]) -> bool {
    match import(bytes) {
        Ok(replay) => {
            if replay.frames() <= MAX_PLAYED_FRAMES {
                check_imported(&replay);
            }
            true
        }
        Err(error) => {
            assert_printable(error);
            false
        }
    }
}

/// An import must save, open again, verify, and get the same verdict.
fn check_imported(replay: &Replay<Game>) {
    let saved = replay.to_bytes().expect("an import can be saved");
    let reopened = Replay::<Game>::from_bytes(&saved).expect("a saved import opens");
    reopened.verify().expect("an import verifies");
    let differences = twinwell_tetrio::check(replay).expect("an import has its record");
    assert_eq!(twinwell_tetrio::check(&reopened).unwrap(), differences);
    for difference in differences {
        assert_printable(difference);
    }
    for refused in Record::of(&reopened).unwrap().refused {
        assert_printable(refused);
    }
}

fn assert_printable(message: impl ToString) {
    assert!(!message.to_string().contains(char::is_control));
}

#[test]
fn a_tetrio_replay_gets_through() {
    let sample = std::fs::read("../crates/tetrio/tests/samples/new.ttrm").unwrap();
    assert!(check(&sample));
    assert!(!check(b"{}"));
}
