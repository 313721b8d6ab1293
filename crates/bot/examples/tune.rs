//! Tunes the weights by self-play: `tune [ROUNDS] [BUDGET_NODES] [SEED]`.
//!
//! Each round moves every weight up or down at random, and plays the result against its mirror
//! image. The weights then take a small step towards the winner. The result is checked against the
//! present weights, and printed for the first column of `src/weights.rs`.

use std::{env, num::ParseIntError};

use twinwell_bot::{Bot, Cpu, Style, Weights, arena};
use twinwell_core::Mulberry32;
use twinwell_sim::Outcome;

/// A trial moves a weight by this share of itself, plus `SMALLEST_TRIAL`.
const TRIAL_SHARE: f64 = 0.3;
const SMALLEST_TRIAL: f64 = 3.0;
/// The share of a winning trial that is kept, at the start. It shrinks to a third of that.
const FIRST_STEP: f64 = 0.05;
/// Tuning plays only seeds with this bit, which leaves the low ones for measuring the ladder.
const TUNING_SEED_BIT: u32 = 1 << 31;

fn main() -> Result<(), ParseIntError> {
    let argument = |index, default| env::args().nth(index).map_or(Ok(default), |it| it.parse());
    let (rounds, budget_nodes): (u32, u32) = (argument(1, 4000)?, argument(2, 600)?);
    let mut rng = Mulberry32::new(argument(3, 1)?);
    let style = Style { depth_pieces: 3, budget_nodes, ..Bot::Hard.style().expect("it searches") };

    let mut present = Weights::TUNED;
    let mut values: Vec<_> = present.named().into_iter().map(|(_, it)| f64::from(*it)).collect();
    for round in 0..rounds {
        let size = |value: &f64| value.abs() * TRIAL_SHARE + SMALLEST_TRIAL;
        let trial: Vec<_> =
            values.iter().map(|it| size(it) * [-1.0, 1.0][rng.below(2) as usize]).collect();
        let rivals = [1.0, -1.0].map(|sign| rounded(&moved(&values, &trial, sign)));
        let step = FIRST_STEP / (1.0 + 2.0 * f64::from(round) / f64::from(rounds));
        values = moved(&values, &trial, step * result(style, rivals, &mut rng));
    }

    let (mut tuned, checks) = (rounded(&values), rounds.div_ceil(10));
    let lead: f64 = (0..checks).map(|_| result(style, [tuned, present], &mut rng)).sum();
    for (name, weight) in tuned.named() {
        println!("{name}: {weight}");
    }
    let percent = 50.0 + 50.0 * lead / f64::from(checks);
    eprintln!("These won {percent:.0}% of {checks} rounds against the present weights.");
    Ok(())
}

/// 1 if the first wins a round, -1 if the second does, and 0 for a draw.
fn result(style: Style, rivals: [Weights; 2], rng: &mut Mulberry32) -> f64 {
    let seed = rng.next_u32() | TUNING_SEED_BIT;
    let cpu = |weights| Cpu::with_style(Style { weights, ..style }, Cpu::DEFAULT_PPS, seed);
    match arena::play_round(rivals.map(cpu), seed).last_round() {
        Some(Outcome::Won(0)) => 1.0,
        Some(Outcome::Won(_)) => -1.0,
        _ => 0.0,
    }
}

fn moved(values: &[f64], trial: &[f64], share: f64) -> Vec<f64> {
    values.iter().zip(trial).map(|(value, change)| value + share * change).collect()
}

fn rounded(values: &[f64]) -> Weights {
    let mut weights = Weights::TUNED;
    for ((_, weight), value) in weights.named().into_iter().zip(values) {
        *weight = value.round() as i32;
    }
    weights
}
