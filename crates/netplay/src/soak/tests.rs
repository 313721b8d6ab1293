//! Panics in simulated matches, and players who come and go.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use twinwell_core::{Seating, Simulation};
use twinwell_replay::{Failure, Replay};

use super::{Chaos, Fault, Panicked, Trial, fault};
use crate::{Conditions, Error, Turn};

/// Two rowers pull and rest in turns. From the frame in its setup, two pulls in a row panic.
#[derive(Clone, Serialize, Deserialize)]
struct Rowing {
    frame: u32,
    pulled: [bool; 2],
}

impl Simulation for Rowing {
    type Setup = u32;
    type Input = bool;
    type Event = ();
    const NAME: &'static str = "rowing";

    fn players(_: &u32) -> usize {
        2
    }

    fn start(&fragile_from: &u32, _: u32) -> Self {
        assert!(fragile_from > 0, "the boat sinks");
        Self {
            frame: 0,
            pulled: [false; 2],
        }
    }

    fn step(&mut self, &fragile_from: &u32, pulls: &[bool], _: &mut dyn FnMut(())) {
        self.frame += 1;
        for (pulled, &pulls) in self.pulled.iter_mut().zip(pulls) {
            assert!(
                self.frame < fragile_from || !(*pulled && pulls),
                "an oar breaks"
            );
            *pulled = pulls;
        }
    }

    fn is_over(&self) -> bool {
        self.frame == 300
    }
}

/// Never pulls twice in a row, though a prediction that repeats the last input does.
fn row(turn: Turn<Rowing>) -> bool {
    turn.state.frame.is_multiple_of(2)
}

fn trial(fragile_from: u32) -> Trial<Rowing> {
    let conditions = Conditions {
        delay: Duration::from_millis(60),
        ..Conditions::default()
    };
    let mut trial = Trial::new(fragile_from, 5, &conditions);
    trial.out = None;
    trial
}

fn panic_of<T>(played: Result<T, Error>) -> Panicked {
    match played.err() {
        Some(Error::Panicked(panicked)) => *panicked,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_verify_shows(replay: &[u8], expected_frame: u32, expected_message: &str) {
    let replay = Replay::<Rowing>::from_bytes(replay).unwrap();
    let Err(Failure::Panic { frame, message, .. }) = replay.verify() else {
        panic!("the replay does not panic");
    };
    assert_eq!((frame, &*message), (expected_frame, expected_message));
    assert_eq!(replay.frames(), frame);
}

#[test]
fn a_panic_on_a_predicted_frame_leaves_a_replay_that_shows_it() {
    assert_eq!(fault(&trial(u32::MAX).play(row).unwrap()), None);

    let folder = tempfile::tempdir().unwrap();
    let mut trial = trial(100);
    trial.out = Some(folder.path().into());
    let panicked = panic_of(trial.play(row));
    assert!((100..110).contains(&panicked.frame), "{panicked}");
    let text = panicked.to_string();
    assert!(text.contains(&format!("in frame {}, at ", panicked.frame)));
    assert!(text.ends_with("seed-5-panic.twr` shows it again"), "{text}");

    let file = std::fs::read(panicked.path.unwrap()).unwrap();
    assert_verify_shows(&file, panicked.frame, "an oar breaks");
}

#[test]
fn a_panic_on_a_predicted_frame_of_a_chaotic_match_does_too() {
    let chaos = Chaos::<Rowing> {
        setup: 200,
        seed: 3,
        frame_limit: u32::MAX,
        has_planted_fault: false,
    };
    let panicked = panic_of(chaos.play(|_| row));
    assert_verify_shows(panicked.replay().unwrap(), panicked.frame, "an oar breaks");
}

#[test]
fn a_panic_in_start_is_at_frame_0() {
    let panicked = panic_of(trial(0).play(row));
    assert_verify_shows(panicked.replay().unwrap(), 0, "the boat sinks");
}

#[test]
fn a_panic_in_a_bot_is_not_blamed_on_the_game() {
    let panicked = panic_of(trial(u32::MAX).play(|turn| {
        assert!(turn.state.frame < 50, "the cox faints");
        row(turn)
    }));
    assert!(!panicked.is_repeatable);
    assert_eq!((panicked.frame, &*panicked.message), (50, "the cox faints"));
}

#[cfg(feature = "tool")]
#[test]
fn the_command_fails_on_a_panic_and_saves_its_replay() {
    use std::process::ExitCode;

    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().to_str().unwrap();
    let soak = |setup| {
        let words = [
            "rowing",
            "soak",
            "--matches",
            "2",
            "--out",
            out,
            "--setup",
            setup,
        ];
        crate::tool::run::<Rowing>(words)
    };
    assert_eq!(soak("301"), ExitCode::SUCCESS);
    assert_eq!(soak("20"), ExitCode::from(1));
    let replay = Replay::<Rowing>::open(folder.path().join("seed-2-panic.twr")).unwrap();
    assert!(matches!(replay.verify(), Err(Failure::Panic { .. })));
}

/// Four seats that anyone may take.
#[derive(Clone, Serialize, Deserialize)]
struct Cafe {
    frame: u32,
    total: u32,
    joins: u32,
    is_closed: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Hours {
    frames: u32,
    lets_newcomers_in: bool,
    /// One more panics.
    max_joins: u32,
}

impl Simulation for Cafe {
    type Setup = Hours;
    type Input = u8;
    type Event = ();
    const NAME: &'static str = "cafe";

    fn players(_: &Hours) -> usize {
        4
    }

    fn seating(hours: &Hours) -> Seating {
        if hours.lets_newcomers_in {
            Seating::DropIn { min_players: 1 }
        } else {
            Seating::DropOut
        }
    }

    fn start(_: &Hours, seed: u32) -> Self {
        Self {
            frame: 0,
            total: seed,
            joins: 0,
            is_closed: false,
        }
    }

    fn step(&mut self, hours: &Hours, orders: &[u8], _: &mut dyn FnMut(())) {
        self.frame += 1;
        for &order in orders {
            self.total = self.total.wrapping_mul(31).wrapping_add(order.into());
        }
        self.is_closed = self.frame == hours.frames;
    }

    fn on_join(&mut self, hours: &Hours, _: usize, _: &mut dyn FnMut(())) {
        self.joins += 1;
        assert!(self.joins <= hours.max_joins, "the cups run out");
    }

    fn is_over(&self) -> bool {
        self.is_closed
    }
}

fn order(turn: Turn<Cafe>) -> u8 {
    (turn.state.frame / 9) as u8 ^ turn.seat as u8
}

/// By its seed, it is open to newcomers or not, and ends by itself or is resigned.
fn cafe(seed: u32) -> Trial<Cafe> {
    let hours = Hours {
        frames: if seed.is_multiple_of(2) {
            700
        } else {
            u32::MAX
        },
        lets_newcomers_in: !seed.is_multiple_of(3),
        max_joins: u32::MAX,
    };
    let conditions = Conditions {
        delay: Duration::from_millis(50),
        loss: 0.1,
        ..Conditions::default()
    };
    let mut trial = Trial::new(hours, seed, &conditions);
    trial.frame_limit = 900;
    trial.players_come_and_go = true;
    trial.out = None;
    trial
}

#[test]
fn players_who_leave_crash_and_join_agree_on_the_match() {
    let mut joins = 0;
    let mut crashes = 0;
    for seed in 0..6 {
        let outcomes = cafe(seed).play(order).unwrap();
        assert_eq!(fault(&outcomes), None, "seed {seed}");
        let last = outcomes.last().unwrap();
        assert!(last.replay.frames() >= 700, "seed {seed}");
        let founders = 4 - last.replay.header().empty_seats.len();
        joins += last.state.joins;
        crashes += founders + last.state.joins as usize - outcomes.len();
    }
    assert!(joins > 1 && crashes > 1, "{joins} joins, {crashes} crashes");
}

#[test]
fn a_leaver_whose_replay_is_not_the_start_of_the_others_is_a_fault() {
    let mut trial = cafe(1);
    trial.frame_limit = 60;
    let mut outcomes = trial.play(order).unwrap();
    outcomes[0] = trial.play(|_| 7).unwrap().remove(0);
    assert_eq!(fault(&outcomes), Some(Fault::ReplaysDiffer));
}

#[test]
fn a_panic_as_a_player_joins_leaves_a_replay_with_that_join() {
    let mut trial = cafe(1);
    trial.frame_limit = u32::MAX;
    trial.setup.max_joins = 1;
    let panicked = panic_of(trial.play(order));
    assert!(panicked.is_repeatable, "{panicked}");
    assert_eq!(panicked.message, "the cups run out");
}

#[test]
fn a_chaotic_match_ends_although_the_rest_would_play_on() {
    for seed in [1, 3] {
        let chaos = Chaos::<Cafe> {
            setup: cafe(seed).setup,
            seed,
            frame_limit: 200,
            has_planted_fault: false,
        };
        assert_eq!(chaos.play(|_| order).unwrap().fault, None, "seed {seed}");
    }
}
