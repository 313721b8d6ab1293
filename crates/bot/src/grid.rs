use twinwell_sim::{Board, Placement};

/// A board without its colours, which is a third of the size to copy. Bit y of a column is row y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid(pub(crate) [u64; Board::WIDTH]);

impl Grid {
    pub(crate) fn heights(&self) -> [i32; Board::WIDTH] {
        self.0.map(|column| 64 - column.leading_zeros() as i32)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(|&column| column == 0)
    }

    /// Whether none of the piece's cells is filled or below the floor.
    pub(crate) fn fits(&self, at: Placement) -> bool {
        at.cells().iter().all(|&(x, y)| y >= 0 && self.0[x as usize] >> y & 1 == 0)
    }

    /// Locks a piece, and returns how many rows it clears.
    pub(crate) fn place(&mut self, at: Placement) -> u8 {
        for (x, y) in at.cells() {
            self.0[x as usize] |= 1 << y;
        }
        let (mut full, mut lines) = (self.0.iter().fold(u64::MAX, |all, column| all & column), 0);
        while full != 0 {
            let below = (1 << full.ilog2()) - 1;
            self.0 = self.0.map(|column| column & below | column >> 1 & !below);
            full &= below;
            lines += 1;
        }
        lines
    }
}
