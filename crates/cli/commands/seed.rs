//! `twinwell seed`: test vectors for anyone who implements the same random numbers and pieces.

use std::fmt;

use serde::Serialize;
use twinwell_core::Mulberry32;
use twinwell_sim::{Bag, Piece};

use crate::{failure::Result, output::OutputFormat, values};

const MAX_COUNT: i64 = 10_000_000;

/// Show the numbers and pieces that a seed gives
#[derive(clap::Args)]
pub(crate) struct Seed {
    #[arg(value_name = "N", value_parser = values::seed, allow_negative_numbers = true)]
    seed: u32,
    /// How many draws, and numbers from 0 to 99
    #[arg(long, value_name = "K", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=MAX_COUNT))]
    numbers: u32,
    /// How many pieces
    #[arg(long, value_name = "K", default_value_t = 14)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=MAX_COUNT))]
    pieces: u32,
    #[command(flatten)]
    format: OutputFormat,
}

/// Each sequence starts afresh from the seed.
#[derive(Serialize)]
struct Sequences {
    draws: Vec<u32>,
    numbers: Vec<u32>,
    pieces: String,
}

impl Seed {
    pub(crate) fn run(self) -> Result {
        let pieces = Bag::new(self.seed).take(self.pieces as usize);
        self.format.print(&Sequences {
            draws: self.sequence(Mulberry32::next_u32),
            numbers: self.sequence(|rng| rng.below(100)),
            pieces: pieces.map(Piece::letter).collect(),
        })
    }

    fn sequence(&self, draw: fn(&mut Mulberry32) -> u32) -> Vec<u32> {
        let mut rng = Mulberry32::new(self.seed);
        (0..self.numbers).map(|_| draw(&mut rng)).collect()
    }
}

impl fmt::Display for Sequences {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (label, sequence) in [("draws:  ", &self.draws), ("numbers:", &self.numbers)] {
            out.write_str(label)?;
            for number in sequence {
                write!(out, " {number}")?;
            }
            writeln!(out)?;
        }
        write!(out, "pieces:  {}", self.pieces)
    }
}
