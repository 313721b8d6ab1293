//! Replays in which players come and go, with large setups, or with awkward inputs.

use serde::{Deserialize, Serialize};
use twinwell_core::{Mulberry32, Seating, Simulation};
use twinwell_replay::{Ending, Error, Failure, Header, Journal, Origin, Playhead, Replay};

/// Folds all that it is told into one number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Table {
    seated: [bool; 4],
    total: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Setup {
    is_drop_in: bool,
    level: Vec<u8>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Input {
    stick: f32,
    /// With this, the input is 69 bytes long.
    extras: Option<[f32; 16]>,
}

impl Table {
    fn add(&mut self, value: u32) {
        self.total = self.total.wrapping_mul(31).wrapping_add(value);
    }
}

impl Simulation for Table {
    type Setup = Setup;
    type Input = Input;
    type Event = ();
    const NAME: &'static str = "table";

    fn players(_: &Setup) -> usize {
        4
    }

    fn seating(setup: &Setup) -> Seating {
        if setup.is_drop_in {
            Seating::DropIn { min_players: 1 }
        } else {
            Seating::Fixed
        }
    }

    fn start(_: &Setup, seed: u32) -> Self {
        Self {
            seated: [true; 4],
            total: seed,
        }
    }

    fn step(&mut self, _: &Setup, inputs: &[Input], _: &mut dyn FnMut(())) {
        assert!(!self.is_over());
        for input in inputs {
            self.add(input.stick.to_bits().rotate_left(1));
        }
    }

    fn on_join(&mut self, _: &Setup, seat: usize, _: &mut dyn FnMut(())) {
        self.seated[seat] = true;
        self.add(seat as u32);
    }

    fn on_leave(&mut self, _: &Setup, seat: usize, _: &mut dyn FnMut(())) {
        self.seated[seat] = false;
        self.add(seat as u32 + 9);
    }

    fn is_over(&self) -> bool {
        self.seated == [false; 4]
    }
}

fn header(is_drop_in: bool, level_bytes: usize) -> Header<Table> {
    let level = vec![7; level_bytes];
    Header::new(Setup { is_drop_in, level }, 1)
}

fn play_frame(replay: &mut Replay<Table>, game: &mut Table, stick: f32) {
    let setup = &replay.header().setup;
    for change in replay.seat_changes_at(replay.frames()) {
        change.apply(game, setup, &mut |()| {});
    }
    let inputs = [Input {
        stick,
        extras: None,
    }; 4];
    if !game.is_over() {
        game.step(setup, &inputs, &mut |()| {});
    }
    replay.push(&inputs, game);
}

/// Players come and go until the table is empty. Returns the state after each count of frames too.
fn busy_table(
    seed: u32,
    mut after_frame: impl FnMut(&Replay<Table>),
) -> (Replay<Table>, Vec<Table>) {
    let mut header = header(true, 0);
    header.empty_seats = vec![1, 3];
    let mut replay = Replay::with_checkpoints(header, 10).unwrap();
    let mut game = replay.header().start();
    let mut states = vec![game.clone()];
    let mut rng = Mulberry32::new(seed);
    while !game.is_over() {
        let seat = rng.below(60) as usize;
        match game.seated.get(seat) {
            Some(true) => replay.leave(seat).unwrap(),
            Some(false) => replay.join(seat, format!("Guest {seed}")).unwrap(),
            None => {}
        }
        play_frame(&mut replay, &mut game, rng.below(2) as f32);
        states.push(game.clone());
        after_frame(&replay);
    }
    replay.finish(Ending::Finished, &game);
    (replay, states)
}

fn format_of(replay: &Replay<Table>) -> u8 {
    replay.to_bytes().unwrap()[4]
}

#[test]
fn joins_and_leaves_are_stored_verified_and_sought_through() {
    for seed in 0..40 {
        let (recorded, states) = busy_table(seed, |_| {});
        let replay = Replay::<Table>::from_bytes(&recorded.to_bytes().unwrap()).unwrap();
        assert_eq!(replay.seat_changes(), recorded.seat_changes());
        assert_eq!(
            replay.verify_with_rollback().as_ref(),
            Ok(states.last().unwrap())
        );

        let mut playhead = Playhead::new(&replay);
        for (frame, state) in states.iter().enumerate().rev().step_by(7) {
            playhead.seek(&replay, frame as u32);
            assert_eq!(playhead.state(), state);
            let occupants = replay.occupants(frame as u32);
            assert!(occupants.iter().map(Option::is_some).eq(state.seated));
        }
    }
}

#[test]
fn a_journal_that_is_cut_anywhere_keeps_the_changes_of_its_frames() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.twr");
    let mut journal = None;
    let seed = (0..).find(|&seed| busy_table(seed, |_| {}).0.frames() > 200);
    let (whole, _) = busy_table(seed.unwrap(), |replay| {
        let journal = journal.get_or_insert_with(|| Journal::create(&path, replay).unwrap());
        journal.update(replay).unwrap();
    });

    let bytes = std::fs::read(&path).unwrap();
    let mut most_frames = 0;
    for length in 0..=bytes.len() {
        if let Ok(cut) = Replay::<Table>::from_bytes(&bytes[..length]) {
            let expected = whole.branch(cut.frames(), Origin::Live);
            assert_eq!(cut.seat_changes(), expected.seat_changes());
            assert_eq!(cut.verify(), Err(Failure::Unfinished(cut.frames())));
            most_frames = cut.frames();
        }
    }
    assert!(most_frames >= 180);
}

#[test]
fn an_impossible_seat_change_is_refused_by_name() {
    let problem = |result: Result<(), Error>| result.unwrap_err().to_string();
    let mut fixed = Replay::new(header(false, 0)).unwrap();
    assert!(problem(fixed.leave(0)).contains("lets nobody leave"));
    assert!(problem(fixed.join(0, "A")).contains("lets nobody join"));

    let mut open = Replay::new(header(true, 0)).unwrap();
    assert!(problem(open.join(0, "A")).contains("taken"));
    assert!(problem(open.leave(4)).contains("no such seat"));
    open.leave(0).unwrap();
    assert!(problem(open.leave(0)).contains("empty already"));
    assert!(problem(open.join(0, "x".repeat(129))).contains("128 bytes"));

    for (is_drop_in, empty_seats) in [(false, vec![1]), (true, vec![4]), (true, vec![1, 1])] {
        let mut header = header(is_drop_in, 0);
        header.empty_seats = empty_seats;
        assert!(matches!(Replay::new(header), Err(Error::BadSetup(_))));
    }
}

#[test]
fn format_2_is_written_only_where_it_is_needed() {
    let new = |is_drop_in, level_bytes| Replay::new(header(is_drop_in, level_bytes));
    assert_eq!(format_of(&new(false, 1_000_000).unwrap()), 1);
    assert_eq!(format_of(&new(true, 0).unwrap()), 2);

    let large = new(false, 4_190_000).unwrap();
    assert_eq!(format_of(&large), 2);
    let read = Replay::<Table>::from_bytes(&large.to_bytes().unwrap()).unwrap();
    assert_eq!(read.header().setup.level.len(), 4_190_000);

    let refusal = new(false, 4 << 20).unwrap_err().to_string();
    assert!(refusal.contains("4 MiB a setup"), "{refusal}");
}

#[test]
fn inputs_are_told_apart_by_their_bytes() {
    let record = |sticks: &[f32]| {
        let mut replay = Replay::new(header(false, 0)).unwrap();
        let mut game = replay.header().start();
        for &stick in sticks {
            play_frame(&mut replay, &mut game, stick);
        }
        replay.finish(Ending::FrameLimit, &game);
        replay.to_bytes().unwrap()
    };
    let file = record(&[0.0, -0.0, 0.0, f32::NAN, -f32::NAN]);
    assert!(Replay::<Table>::from_bytes(&file).unwrap().verify().is_ok());
    assert!(record(&[f32::NAN; 5000]).len() < record(&[f32::NAN]).len() + 50);
}

#[test]
fn an_input_that_cannot_be_saved_fails_at_its_frame() {
    let folder = tempfile::tempdir().unwrap();
    let mut replay = Replay::new(header(false, 0)).unwrap();
    let mut journal = Journal::create(folder.path().join("table.twr"), &replay).unwrap();
    let mut game = replay.header().start();
    for _ in 0..5 {
        play_frame(&mut replay, &mut game, 1.0);
    }
    let oversize = [Input {
        stick: 0.0,
        extras: Some([0.0; 16]),
    }];
    let is_refused = |result| matches!(result, Err(Error::TooLarge("64 bytes an input")));
    assert!(is_refused(replay.try_push(&oversize, &game)));

    replay.push(&oversize, &game);
    assert!(is_refused(journal.update(&replay)));
    assert_eq!(Replay::<Table>::open(journal.path()).unwrap().frames(), 5);
    assert_eq!(replay.verify(), Err(Failure::InputTooLarge(6)));
    assert!(is_refused(replay.to_bytes().map(drop)));
    assert!(replay.branch(5, Origin::Live).to_bytes().is_ok());
}
