//! Tests that hold the search's model of the rules to the simulation itself.

mod reach;
mod search;

use twinwell_sim::{Board, Cell, Mode, Setup};

use crate::Cpu;

fn setup(mode: Mode) -> Setup {
    let mut setup = Setup::new(mode);
    setup.handling = [Cpu::handling(); 2];
    setup
}

/// A board from a picture of its rows, highest first.
fn board(rows: &[&str]) -> Board {
    let mut board = Board::default();
    for (y, row) in rows.iter().rev().enumerate() {
        row.match_indices('#')
            .for_each(|(x, _)| board.fill(x, y, Cell::Garbage));
    }
    board
}
