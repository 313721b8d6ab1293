//! `twinwell perft`, named after the same test of a chess engine's move generator.

use std::fmt;

use serde::Serialize;
use twinwell_sim::Piece;

use crate::{failure::Result, output::OutputFormat};

/// Each further piece takes about thirty times as long, and this many take days.
const MAX_PIECES: usize = 10;

/// Count the ways to place some pieces on an empty board, to check and time the move generator
#[derive(clap::Args)]
pub(crate) struct Perft {
    /// Up to 10 of I, O, T, S, Z, J and L, placed in order with srs kicks and no hold
    #[arg(value_parser = parse_queue)]
    queue: Box<[Piece]>,
    #[command(flatten)]
    format: OutputFormat,
}

#[derive(Serialize)]
struct Count {
    nodes: u64,
}

impl Perft {
    pub(crate) fn run(self) -> Result {
        let nodes = twinwell_bot::perft(&self.queue);
        self.format.print(&Count { nodes })
    }
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.nodes.fmt(out)
    }
}

fn parse_queue(text: &str) -> Result<Box<[Piece]>, String> {
    let pieces: Option<Box<[Piece]>> = text.trim().chars().map(Piece::from_letter).collect();
    match pieces {
        Some(pieces) if (1..=MAX_PIECES).contains(&pieces.len()) => Ok(pieces),
        _ => Err(format!(
            "expected 1 to {MAX_PIECES} of the letters I, O, T, S, Z, J and L"
        )),
    }
}
