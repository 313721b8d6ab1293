//! Tunes the weights by self-play: `tune [BOUTS] [BUDGET_NODES] [SEED]`.
//!
//! Each bout moves every weight up or down at random, and plays the result against the opposite
//! move. The weights then take a small step towards whichever led. The outcome plays whole rounds
//! against the present weights, and is printed for the first column of `src/weights.rs`.

use std::{env, num::ParseIntError};

use twinwell_bot::{Bot, Cpu, Style, Weights, arena};
use twinwell_core::Mulberry32;
use twinwell_sim::{Game, Outcome};

/// A trial moves a weight by this share of its present value, plus `SMALLEST_TRIAL`.
const TRIAL_SHARE: f64 = 0.35;
const SMALLEST_TRIAL: f64 = 2.0;
/// The share of a trial that is kept for each line of lead.
const STEP_PER_LINE: f64 = 0.0012;
/// The lead after 40 seconds says more, for the time that it takes, than who wins a long round.
const BOUT_FRAMES: u32 = 2400;
const KNOCKOUT_LINES: f64 = 20.0;
/// Tuning plays only seeds with this bit, which leaves the low ones for measuring the ladder.
const TUNING_SEED_BIT: u32 = 1 << 31;

fn main() -> Result<(), ParseIntError> {
    let argument = |index, default| {
        env::args()
            .nth(index)
            .map_or(Ok(default), |word| word.parse())
    };
    let bouts: u32 = argument(1, 4000)?.max(1);
    let budget_nodes = argument(2, 4000)?;
    let mut rng = Mulberry32::new(argument(3, 1)?);
    let style = Style {
        budget_nodes,
        ..Bot::Expert.style().expect("it searches")
    };

    let mut present = Weights::TUNED;
    let mut values: Vec<_> = present
        .named()
        .into_iter()
        .map(|(_, weight)| f64::from(*weight))
        .collect();
    let sizes: Vec<_> = values
        .iter()
        .map(|value| value.abs() * TRIAL_SHARE + SMALLEST_TRIAL)
        .collect();
    let mut average = values.clone();
    for bout in 0..bouts {
        let trial: Vec<_> = sizes
            .iter()
            .map(|size| size * [-1.0, 1.0][rng.below(2) as usize])
            .collect();
        let rivals = [1.0, -1.0].map(|sign| rounded(&moved(&values, &trial, sign)));
        let lead = lead_lines(&play(style, rivals, BOUT_FRAMES, &mut rng));
        values = moved(&values, &trial, STEP_PER_LINE * lead);
        // The mean of the last third is steadier than wherever the walk happens to end.
        let count = f64::from(bout.saturating_sub(bouts - bouts / 3) + 1);
        for (mean, value) in average.iter_mut().zip(&values) {
            *mean += (value - *mean) / count;
        }
    }

    let mut tuned = rounded(&average);
    let rounds = bouts.div_ceil(40);
    let games = (0..rounds).map(|_| play(style, [tuned, present], u32::MAX, &mut rng));
    let wins = games
        .filter(|game| game.last_round() == Some(Outcome::Won(0)))
        .count();
    for (name, weight) in tuned.named() {
        println!("{name}: {weight}");
    }
    eprintln!("These won {wins} of {rounds} rounds against the present weights.");
    Ok(())
}

fn play(style: Style, rivals: [Weights; 2], most_frames: u32, rng: &mut Mulberry32) -> Game {
    let seed = rng.next_u32() | TUNING_SEED_BIT;
    let cpu = |weights| Cpu::with_style(Style { weights, ..style }, Cpu::DEFAULT_PPS, seed);
    arena::play_round(rivals.map(cpu), seed, most_frames)
}

/// How far the first seat is ahead, in lines sent and dug.
fn lead_lines(game: &Game) -> f64 {
    let [first, second] = [0, 1].map(|seat| {
        let stats = game.player(seat).stats();
        let is_out = game.player(seat).is_out();
        let has_lost = is_out || game.last_round() == Some(Outcome::Won(1 - seat as u8));
        // Digging counts for less, since the side that attacks less is given more to dig.
        f64::from(stats.attack) + 0.5 * f64::from(stats.garbage_cleared)
            - KNOCKOUT_LINES * f64::from(has_lost)
    });
    first - second
}

fn moved(values: &[f64], trial: &[f64], share: f64) -> Vec<f64> {
    values
        .iter()
        .zip(trial)
        .map(|(value, change)| value + share * change)
        .collect()
}

fn rounded(values: &[f64]) -> Weights {
    let mut weights = Weights::TUNED;
    for ((_, weight), value) in weights.named().into_iter().zip(values) {
        *weight = value.round() as i32;
    }
    weights
}
