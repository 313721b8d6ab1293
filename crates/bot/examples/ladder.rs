//! Plays each level against the one below: `ladder [ROUNDS] [FIRST_SEED]`.

use std::{env, num::ParseIntError, time::Instant};

use twinwell_bot::{Bot, Cpu, arena};

fn main() -> Result<(), ParseIntError> {
    let argument = |index, default| env::args().nth(index).map_or(Ok(default), |it| it.parse());
    let (rounds, first_seed): (u32, u32) = (argument(1, 100)?, argument(2, 0)?);
    for pair in Bot::LADDER.windows(2) {
        let (bots, started) = ([pair[1], pair[0]], Instant::now());
        let seeds = first_seed..first_seed.saturating_add(rounds);
        let tallies = arena::play_series(bots, Cpu::DEFAULT_PPS, seeds);
        for (bot, tally) in bots.iter().zip(tallies) {
            let attack = f64::from(tally.attack) / f64::from(tally.pieces);
            print!("{bot:>6} {:4} wins, {attack:.2} attack a piece; ", tally.wins);
        }
        let pieces = f64::from(tallies[0].pieces);
        let milliseconds = started.elapsed().as_secs_f64() * 1000.0 / pieces;
        let round_pieces = pieces / f64::from(rounds);
        println!("{round_pieces:.0} pieces a round, {milliseconds:.2} ms for one piece of each");
    }
    Ok(())
}
