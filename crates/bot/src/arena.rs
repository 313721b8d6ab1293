//! Rounds between CPUs with no clock or screen, for tuning and for measuring the ladder.

use std::ops::Range;

use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{Board, Game, Mode, Outcome, Setup};

use crate::{Bot, Cpu};

/// Plays a standard round, to its end or for `most_frames`. The seed deals pieces and holes.
pub fn play_round(mut cpus: [Cpu; 2], seed: u32, most_frames: u32) -> Game {
    let mut setup = Setup::new(Mode::Duel);
    setup.handling = [Cpu::handling(); 2];
    let (mut game, mut holes) = (Game::start(&setup, seed), Mulberry32::new(!seed));
    while game.last_round().is_none() && game.frame() < most_frames {
        let inputs = [0, 1].map(|seat| {
            let mut input = cpus[seat].input(&setup, &game, seat);
            input.set_hole(holes.below(Board::WIDTH as u32) as u8);
            input
        });
        game.step(&setup, &inputs, &mut |_| {});
    }
    game
}

/// One bot's totals over a series of rounds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub wins: u32,
    pub pieces: u32,
    pub attack: u32,
}

/// Plays a round on each seed at equal pace, changing seats each time.
pub fn play_series(bots: [Bot; 2], pieces_per_second: f64, seeds: Range<u32>) -> [Tally; 2] {
    let mut tallies = [Tally::default(); 2];
    for seed in seeds {
        let sides = if seed % 2 == 0 { [0, 1] } else { [1, 0] };
        let game = play_round(
            sides.map(|side| Cpu::new(bots[side], pieces_per_second, seed)),
            seed,
            u32::MAX,
        );
        for (seat, side) in sides.into_iter().enumerate() {
            let (tally, stats) = (&mut tallies[side], game.player(seat).stats());
            tally.wins += u32::from(game.last_round() == Some(Outcome::Won(seat as u8)));
            tally.pieces += stats.pieces;
            tally.attack += stats.attack;
        }
    }
    tallies
}
