//! Writing scripts and fumens: they stream, and they open again however long the game was.

use std::io::{self, Write};

use twinwell_core::{Mulberry32, Simulation};
use twinwell_formats::{fumen, script};
use twinwell_replay::{Ending, Header};
use twinwell_sim::{Action, Edge, Game, Input, Mode, Piece, Setup};

type Replay = twinwell_replay::Replay<Game>;

fn record(setup: Setup, frames: u32, mut input_at: impl FnMut(u32) -> Input) -> Replay {
    let mut replay = Replay::new(Header::new(setup, 1)).unwrap();
    let mut game = replay.header().start();
    while replay.frames() < frames && replay.ending().is_none() && !game.is_over() {
        let inputs = [input_at(replay.frames()); 2];
        game.step(&replay.header().setup, &inputs, &mut |_| {});
        replay.push(&inputs, &game);
    }
    replay.finish(Ending::FrameLimit, &game);
    replay
}

/// A game that never ends, since its first piece never falls.
fn weightless_practice() -> Setup {
    let mut setup = Setup::new(Mode::Practice);
    setup.rules.gravity = 0;
    setup
}

/// The input that takes the most text.
fn fullest_input() -> Input {
    let mut input = Input::default();
    while input.push(Edge::new(9, Action::PressRight)) {}
    input.set_hole(9);
    input.set_received(255, 9);
    input
}

/// Both players drop a piece in every frame, so each round is a draw and the duel never ends.
fn endless_draws(frames: u32) -> Replay {
    let mut drop = Input::default();
    drop.push(Edge::new(0, Action::HardDrop));
    record(Setup::new(Mode::Duel), frames, |_| drop)
}

/// Exports a replay as a script, checks that it plays the same game, and gives the script's size.
fn round_trip(replay: &Replay) -> u64 {
    let file = tempfile::NamedTempFile::new().unwrap();
    script::write(replay, file.as_file()).unwrap();

    let again = script::run_file(file.path()).unwrap();
    assert_eq!(again.frames(), replay.frames());
    assert_eq!(again.verify().unwrap(), replay.verify().unwrap());
    for frame in 0..replay.frames() {
        assert_eq!(again.input(0, frame), replay.input(0, frame));
    }
    file.as_file().metadata().unwrap().len()
}

#[test]
fn a_script_of_over_16_mib_opens_again() {
    let replay = record(weightless_practice(), 65_000, |_| fullest_input());
    assert!(round_trip(&replay) > 16 << 20);
}

#[test]
#[ignore = "plays over two million frames several times, which is slow without optimisation"]
fn the_script_of_a_ten_hour_duel_opens_again() {
    const TEN_HOURS: u32 = 10 * 60 * 60 * 60;
    let mut drop = Input::default();
    drop.push(Edge::new(0, Action::HardDrop));
    let replay = record(Setup::new(Mode::Duel), TEN_HOURS, |frame| {
        if frame % 3 == 0 {
            drop
        } else {
            Input::default()
        }
    });
    assert_eq!(replay.frames(), TEN_HOURS);
    assert!(round_trip(&replay) > 35 << 20);
}

#[test]
#[ignore = "writes and reads 588 MiB, which takes minutes without optimisation"]
fn the_script_of_the_fullest_replay_opens_again() {
    // Late frames have the longest numbers. The replay fills up just before it runs out of frames.
    let replay = record(weightless_practice(), u32::MAX, |frame| {
        if frame < 5_900_000 {
            Input::default()
        } else {
            fullest_input()
        }
    });
    assert!(replay.frames() < Replay::MAX_FRAMES);
    assert!(round_trip(&replay) > 580 << 20);
}

#[test]
#[ignore = "reads a script of 29 MB, which is slow without optimisation"]
fn a_script_that_overfills_a_replay_is_refused_rather_than_cut_short() {
    let holes: Vec<String> = (0..2_200_000).map(|frame| format!("[{frame},9]")).collect();
    let text = format!(
        r#"{{"mode": "practice", "frames": 2200000, "rules": {{"gravity": 0}},
            "players": [{{"holes": [{}]}}]}}"#,
        holes.join(",\n")
    );
    let error = script::run(text.as_bytes()).err().unwrap().to_string();
    assert!(error.contains("of its 2200000 frames fit"), "{error}");
}

#[test]
fn any_inputs_come_back_from_a_script() {
    let mut rng = Mulberry32::new(1);
    for countdown_frames in 0..20 {
        let mut setup = weightless_practice();
        setup.countdown_frames = countdown_frames;
        round_trip(&record(setup, 60, |_| {
            let mut input = Input::default();
            for _ in 0..rng.below(9) {
                let action = Action::ALL[rng.below(Action::ALL.len() as u32) as usize];
                input.push(Edge::new(rng.below(10), action));
            }
            input.set_hole(rng.below(10) as u8);
            input.set_received(rng.below(3) as u8, rng.below(10) as u8);
            input
        }));
    }
}

#[test]
fn a_fumen_of_more_pieces_than_a_queue_holds_deals_its_first_ones() {
    let replay = endless_draws(20_000);
    let mut code = Vec::new();
    fumen::write(&replay, 0, 0..u32::MAX, &mut code).unwrap();
    let code = String::from_utf8(code).unwrap();

    let reference = ::fumen::Fumen::decode(code.trim_end()).unwrap();
    assert_eq!(reference.encode(), code.trim_end());
    let pieces: Vec<_> = reference
        .pages
        .iter()
        .filter_map(|page| page.piece)
        .collect();
    assert!(pieces.len() > 4096);

    // The words make the text longer than a mebibyte.
    let text = format!("{}{code}", "look ".repeat(300_000));
    let setup = fumen::Practice::from_text(&text).unwrap().setup;
    let dealt: String = setup.queue().iter().copied().map(Piece::letter).collect();
    let expected: String = pieces[..4096]
        .iter()
        .map(|piece| format!("{:?}", piece.kind))
        .collect();
    assert_eq!(dealt, expected);
}

/// A disk that fills up, and notes the most that it was handed at once.
struct SmallDisk {
    free_bytes: usize,
    largest_write: usize,
}

impl Write for SmallDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.largest_write = self.largest_write.max(bytes.len());
        let left = self.free_bytes.checked_sub(bytes.len());
        self.free_bytes = left.ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn exports_are_written_in_small_parts_and_report_a_full_disk() {
    type Export = fn(&Replay, &mut SmallDisk) -> io::Result<()>;
    let exports: [Export; 2] = [
        |replay, disk| script::write(replay, disk),
        |replay, disk| fumen::write(replay, 0, 0..u32::MAX, disk),
    ];

    // The short game's only write is the final flush.
    for (replay, free_bytes) in [(endless_draws(20_000), 20_000), (endless_draws(1), 0)] {
        for export in exports {
            let mut disk = SmallDisk {
                free_bytes,
                largest_write: 0,
            };
            let error = export(&replay, &mut disk).unwrap_err();
            assert_eq!(error.kind(), io::ErrorKind::StorageFull);
            assert!(disk.largest_write <= 16 << 10);
        }
    }
}

#[test]
fn a_script_is_laid_out_with_one_key_on_each_line() {
    let mut text = Vec::new();
    let tap = |frame| {
        let mut input = Input::default();
        input.push(Edge::new(
            5,
            [Action::PressLeft, Action::ReleaseLeft][frame as usize],
        ));
        input
    };
    script::write(&record(Setup::new(Mode::Sprint), 2, tap), &mut text).unwrap();
    let expected = r#"{
 "version": 1,
 "mode": "sprint",
 "seed": 1,
 "frames": 2,
 "players": [
  {
   "name": "Player 1",
   "handling": {"das":10.0,"arr":2.0,"dcd":0.0,"sdf":6.0,"guard":0.0},
   "keys": [
    [0.5,"left","down"],
    [1.5,"left","up"]
   ]
  }
 ]
}
"#;
    assert_eq!(String::from_utf8(text).unwrap(), expected);
}
