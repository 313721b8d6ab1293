//! A duel's frame and snapshot, beside two boards of `falling-tetromino-engine`.
//!
//! The peer has no garbage, so both replay the same keys from duels in which none rises, and must
//! clear the same lines. Benchmark libraries time one subject after another and print no ratios;
//! here the subjects take turns, so that a busy machine slows them alike.

#[path = "../common/mod.rs"]
mod common;
mod peer;

use std::{hint::black_box, time::Instant};

use common::{MINUTE_FRAMES, long_duel, record};
use twinwell_core::Simulation;
use twinwell_sim::{Game, Input, Setup};

/// An hour in all, which is too much for a branch predictor to learn.
const DUELS: u32 = 60;
const TURNS: usize = 100;
const COPIES: u32 = 2000;

/// A minute of play, in each engine's terms.
struct Duel {
    setup: Setup,
    seed: u32,
    inputs: Vec<[Input; 2]>,
    updates: [Vec<peer::Update>; 2],
}

impl Duel {
    fn new(setup: &Setup, seed: u32) -> Self {
        let replay = record(setup, seed, MINUTE_FRAMES);
        let frame = |frame| [0, 1].map(|seat| replay.input(seat, frame));
        let inputs: Vec<_> = (0..MINUTE_FRAMES).map(frame).collect();
        let updates = [0, 1].map(|seat| peer::updates(inputs.iter().map(|frame| frame[seat])));
        Self {
            setup: setup.clone(),
            seed,
            inputs,
            updates,
        }
    }

    #[inline(never)]
    fn ours(&self) -> Game {
        let mut game = Game::start(&self.setup, self.seed);
        for inputs in &self.inputs {
            game.step(&self.setup, inputs, &mut |event| _ = black_box(event));
        }
        game
    }

    #[inline(never)]
    fn theirs(&self) -> [peer::Board; 2] {
        self.updates.each_ref().map(|updates| {
            let mut board = peer::start(self.seed);
            for &(time, key) in updates.iter() {
                drop(board.update(time, key));
            }
            board
        })
    }
}

fn main() {
    let mut calm = long_duel();
    calm.rules.garbage_cap_rows = 0;
    let duels = |setup: &Setup| {
        (0..DUELS)
            .map(|seed| Duel::new(setup, seed))
            .collect::<Vec<_>>()
    };
    let with_garbage = duels(&long_duel());
    let calm = duels(&calm);
    let ends: Vec<_> = calm
        .iter()
        .map(|duel| (duel.ours(), duel.theirs()))
        .collect();
    for (ours, theirs) in &ends {
        for (player, board) in ours.players().iter().zip(theirs) {
            let theirs = (
                board.state().pieces_locked.iter().sum(),
                board.state().lineclears,
            );
            assert_eq!(
                (player.stats().pieces, player.stats().lines),
                theirs,
                "the games differ"
            );
        }
    }

    let [ours, ours_with_garbage, theirs] = best_nanoseconds(
        MINUTE_FRAMES,
        [
            &|index| _ = black_box(calm[index].ours()),
            &|index| _ = black_box(with_garbage[index].ours()),
            &|index| _ = black_box(calm[index].theirs()),
        ],
    );
    compare("a frame, same keys", ours, theirs);
    compare("a frame, with garbage for us", ours_with_garbage, theirs);

    let copy_boards =
        |boards: &[peer::Board; 2]| boards.each_ref().map(|board| board.try_clone().unwrap());
    let copy_ours = |index: usize| copies(&ends[index].0, |game| *game);
    let copy_theirs = |index: usize| copies(&ends[index].1, copy_boards);
    let [ours, theirs] = best_nanoseconds(COPIES, [&copy_ours, &copy_theirs]);
    compare("a snapshot", ours, theirs);

    let heap = allocation_counter::measure(|| {
        for duel in &with_garbage {
            black_box(duel.ours());
        }
    });
    let mut pieces = 0;
    for (game, _) in &ends {
        pieces += game.player(0).stats().pieces + game.player(1).stats().pieces;
    }
    let pace = f64::from(pieces) / f64::from(2 * 60 * DUELS);
    let allocations = heap.count_total;
    let bytes = size_of::<Game>();
    println!(
        "{pace:.2} pieces a second a player, {allocations} allocations, {bytes} bytes a state"
    );
}

fn copies<T>(state: &T, copy: impl Fn(&T) -> T) {
    for _ in 0..COPIES {
        black_box(&copy(black_box(state)));
    }
}

/// Each subject's time for one of its `repeats`: the mean over the duels of each duel's best turn.
fn best_nanoseconds<const N: usize>(repeats: u32, subjects: [&dyn Fn(usize); N]) -> [f64; N] {
    let mut best = [[f64::MAX; DUELS as usize]; N];
    for _ in 0..TURNS {
        for (subject, best) in subjects.iter().zip(&mut best) {
            for (index, best) in best.iter_mut().enumerate() {
                let started = Instant::now();
                subject(index);
                *best = best.min(started.elapsed().as_nanos() as f64);
            }
        }
    }
    best.map(|best| best.iter().sum::<f64>() / f64::from(DUELS * repeats))
}

fn compare(work: &str, ours: f64, theirs: f64) {
    let ratio = theirs / ours;
    println!("{work:<30} {ours:>6.1} ns, the peer {theirs:>6.1} ns: {ratio:.1} times as fast");
}
