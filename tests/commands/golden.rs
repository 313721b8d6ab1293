//! The golden replays in `replays/`, which every change to the rules must still play the same.

use std::fs;

use twinwell_analysis::{Analysis, MarkKind};
use twinwell_play::Replay;
use twinwell_replay::{Ending, tool::assert_replays_verify};
use twinwell_sim::{Game, Mode, Outcome};

fn golden_replays() -> Vec<Replay> {
    let files = fs::read_dir("replays/v1").unwrap();
    files
        .map(|file| Replay::open(file.unwrap().path()).unwrap())
        .collect()
}

#[test]
fn the_golden_replays_verify() {
    assert_replays_verify::<Game>("replays");
}

#[test]
fn the_golden_replays_cover_every_mode_and_a_forfeit() {
    let replays = golden_replays();
    for &mode in Mode::ALL.iter() {
        let is_in_mode = |replay: &Replay| replay.header().setup.mode == mode;
        assert!(replays.iter().any(is_in_mode), "no {}", mode.name());
    }
    let is_forfeit = |replay: &Replay| matches!(replay.ending(), Some(Ending::Forfeit(_)));
    assert!(replays.iter().any(is_forfeit));
}

#[test]
fn the_golden_replays_cover_a_draw_a_spin_and_cleared_garbage() {
    let analyses: Vec<_> = golden_replays().iter().map(Analysis::of).collect();

    let mut rounds = analyses.iter().flat_map(|analysis| &analysis.rounds);
    assert!(rounds.any(|round| round.outcome == Some(Outcome::Drawn)));

    let mut marks = analyses.iter().flat_map(|analysis| &analysis.marks);
    assert!(marks.any(|mark| mark.kind == MarkKind::Spin));

    let mut seconds = analyses.iter().flat_map(|analysis| &analysis.seconds);
    assert!(seconds.any(|totals| totals[1].garbage_cleared > 0));
}
