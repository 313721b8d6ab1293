//! Games for the unit tests to start from.

use twinwell_core::Mulberry32;
use twinwell_sim::{Board, Cell, Kicks, Mode, Setup};

use crate::Cpu;

pub(crate) fn setup(mode: Mode) -> Setup {
    let mut setup = Setup::new(mode);
    setup.handling = [Cpu::handling(); 2];
    setup
}

/// A stack of scattered cells, which has far more tucks and kicks than a played one.
pub(crate) fn ragged_setup(seed: u32, most_rows: u32) -> Setup {
    let mut rng = Mulberry32::new(seed);
    let mut setup = setup(Mode::Practice);
    let rows = rng.below(most_rows + 1);
    let filled_percent = 10 + rng.below(50);
    for y in 0..rows as usize {
        let gap = rng.below(10) as usize;
        for x in 0..Board::WIDTH {
            if x != gap && rng.below(100) < filled_percent {
                setup.board.fill(x, y, Cell::Garbage);
            }
        }
    }
    setup.kicks = [Kicks::SrsPlus, Kicks::Srs][rng.below(2) as usize];
    if rng.below(5) == 0 {
        setup.handling[0].sdf_tenths = Some(60);
    }
    setup
}

/// A board from a picture of its rows, highest first.
pub(crate) fn board(rows: &[&str]) -> Board {
    let mut board = Board::default();
    for (y, row) in rows.iter().rev().enumerate() {
        for (x, _) in row.match_indices('#') {
            board.fill(x, y, Cell::Garbage);
        }
    }
    board
}
