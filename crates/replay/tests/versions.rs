//! A game changes its rules, its setup and its inputs, and its old replays still play.

use serde::{Deserialize, Deserializer, Serialize};
use twinwell_core::{Checksum, Simulation};
use twinwell_replay::{Ending, Error, Header, Replay};

/// As first released: each step goes one square.
mod first {
    use super::*;

    #[derive(Clone, Serialize, Deserialize)]
    pub(super) struct Race {
        square: u32,
        goal: u8,
    }

    #[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
    pub(super) enum Move {
        #[default]
        Rest,
        Step,
    }

    impl Simulation for Race {
        type Setup = u8;
        type Input = Move;
        type Event = ();
        const NAME: &'static str = "race";

        fn players(_: &u8) -> usize {
            1
        }

        fn start(&goal: &u8, _: u32) -> Self {
            Self { square: 0, goal }
        }

        fn step(&mut self, _: &u8, moves: &[Move], _: &mut dyn FnMut(())) {
            self.square += u32::from(moves[0] == Move::Step);
        }

        fn is_over(&self) -> bool {
            self.square >= self.goal.into()
        }
    }
}

/// Later: steps in a row go ever further, a runner can leap, and a course can be longer.
mod second {
    use super::*;

    #[derive(Clone, Serialize, Deserialize)]
    pub(super) struct Course {
        pub(super) rules: u32,
        pub(super) goal: u32,
    }

    #[derive(Clone, Serialize, Deserialize)]
    pub(super) struct Race {
        course: Course,
        pace: u32,
        square: u32,
    }

    #[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
    pub(super) enum Move {
        #[default]
        Rest,
        Step,
        Leap,
    }

    impl Simulation for Race {
        type Setup = Course;
        type Input = Move;
        type Event = ();
        const NAME: &'static str = "race";
        const VERSION: u32 = 2;

        fn upgrade<'de>(version: u32, stored: impl Deserializer<'de>) -> Option<Course> {
            if version != 1 {
                return None;
            }
            let goal = u8::deserialize(stored).ok()?;
            Some(Course {
                rules: 1,
                goal: goal.into(),
            })
        }

        fn players(_: &Course) -> usize {
            1
        }

        fn start(course: &Course, _: u32) -> Self {
            Self {
                course: course.clone(),
                pace: 0,
                square: 0,
            }
        }

        fn step(&mut self, course: &Course, moves: &[Move], _: &mut dyn FnMut(())) {
            self.pace = match moves[0] {
                Move::Rest => 0,
                Move::Step if course.rules == 1 => 1,
                Move::Step => self.pace + 1,
                Move::Leap => 5,
            };
            self.square += self.pace;
        }

        fn is_over(&self) -> bool {
            self.square >= self.course.goal
        }

        fn checksum(&self) -> u64 {
            match self.course.rules {
                1 => Checksum::of(&(self.square, self.course.goal as u8)),
                _ => Checksum::of(self),
            }
        }
    }
}

fn race<G: Simulation>(setup: G::Setup, moves: &[G::Input]) -> Replay<G> {
    let mut replay = Replay::<G>::with_checkpoints(Header::new(setup, 0), 1).unwrap();
    let mut game = replay.header().start();
    while !game.is_over() {
        let input = [moves[replay.frames() as usize % moves.len()]];
        game.step(&replay.header().setup, &input, &mut |_| {});
        replay.push(&input, &game);
    }
    replay.finish(Ending::Finished, &game);
    replay
}

#[test]
fn an_old_replay_verifies_under_new_rules_and_again_once_saved_by_them() {
    use second::{Course, Move, Race};
    let old = race::<first::Race>(
        252,
        &[first::Move::Step, first::Move::Step, first::Move::Rest],
    );
    let new = race::<Race>(
        Course {
            rules: 2,
            goal: 252,
        },
        &[Move::Step, Move::Step, Move::Rest],
    );
    assert_eq!(old.frames(), 377, "the rules should really differ");
    assert_eq!(new.frames(), 251, "the rules should really differ");

    let upgraded = Replay::<Race>::from_bytes(&old.to_bytes().unwrap()).unwrap();
    let saved_again = Replay::<Race>::from_link(&upgraded.to_link("").unwrap()).unwrap();
    for replay in [upgraded, saved_again] {
        assert_eq!(replay.frames(), 377);
        assert_eq!(replay.verify_with_rollback().err(), None);
    }
}

#[cfg(feature = "signing")]
#[test]
fn an_old_replay_is_still_signed_under_new_rules_and_once_saved_by_them() {
    use twinwell_replay::signing::{Secret, SecretKey, Signatures, Signer};

    let mut old = race::<first::Race>(252, &[first::Move::Step, first::Move::Rest]);
    let key = SecretKey::from_bytes([1; 32]);
    let secret = Secret::from_bytes([2; 32]);
    let signer = Signer::new(key.public(), false, &secret);
    let mut signatures = Signatures::new(old.header(), vec![signer]).unwrap();
    signatures.reveal(0, secret).unwrap();
    let endorsement = signatures.sign(&old, 0, old.frames(), &key);
    signatures.accept(&old, 0, endorsement).unwrap();
    signatures.attach(&mut old).unwrap();

    let mut file = old.to_bytes().unwrap();
    for _ in 0..2 {
        let upgraded = Replay::<second::Race>::from_bytes(&file).unwrap();
        let read = Signatures::read(&upgraded).unwrap().unwrap();
        assert!(read.is_signed_to_end(0));
        file = upgraded.to_bytes().unwrap();
    }

    // Under the new rules, the same inputs would be another race.
    let course = second::Course {
        rules: 2,
        goal: 252,
    };
    let mut forged = race::<second::Race>(course, &[second::Move::Step, second::Move::Rest]);
    signatures.attach(&mut forged).unwrap();
    let error = Signatures::read(&forged).err().unwrap();
    assert!(error.to_string().contains("another setup"), "{error}");
}

#[test]
fn an_old_build_refuses_a_new_replay_by_its_version() {
    let new = race::<second::Race>(
        second::Course {
            rules: 2,
            goal: 300,
        },
        &[second::Move::Leap],
    );
    let refusal = Replay::<first::Race>::from_bytes(&new.to_bytes().unwrap()).unwrap_err();
    assert!(
        matches!(
            refusal,
            Error::OtherRules {
                found: 2,
                supported: 1,
                ..
            }
        ),
        "{refusal}"
    );
}

/// A game that is nothing but its setup.
#[derive(Clone, Serialize, Deserialize)]
struct Still<S>(std::marker::PhantomData<S>);

impl<S: Clone + Serialize + serde::de::DeserializeOwned + 'static> Simulation for Still<S> {
    type Setup = S;
    type Input = ();
    type Event = ();
    const NAME: &'static str = "still";

    fn players(_: &S) -> usize {
        1
    }

    fn start(_: &S, _: u32) -> Self {
        Self(std::marker::PhantomData)
    }

    fn step(&mut self, _: &S, _: &[()], _: &mut dyn FnMut(())) {}

    fn is_over(&self) -> bool {
        false
    }
}

#[test]
fn a_setup_changed_without_a_new_version_is_not_called_damage() {
    let old = Replay::<Still<u8>>::new(Header::new(1, 0))
        .unwrap()
        .to_bytes()
        .unwrap();
    let refusal = Replay::<Still<(u8, u8)>>::from_bytes(&old).unwrap_err();
    assert!(refusal.to_string().contains("raise VERSION"), "{refusal}");
}

#[test]
fn a_setup_that_would_not_read_back_is_refused_before_the_game() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Sparse {
        #[serde(skip_serializing_if = "Option::is_none")]
        map: Option<u8>,
    }
    let refusal = Replay::<Still<Sparse>>::new(Header::new(Sparse { map: None }, 0)).unwrap_err();
    assert!(
        refusal.to_string().contains("skip_serializing_if"),
        "{refusal}"
    );
}
