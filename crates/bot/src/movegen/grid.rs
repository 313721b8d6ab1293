//! Boards as the move generator and the search hold them.

use fearless_simd::prelude::*;
use twinwell_sim::{Board, Placement};

use super::{
    lanes::{Lanes, Tall},
    shapes::Shape,
};

pub(crate) const WIDTH: usize = Board::WIDTH;
/// The top bit of every column is solid.
pub(crate) const FLOOR: u32 = 1 << 31;

/// The lowest 31 rows of a board, without colours. That leaves eight rows over a new piece.
///
/// Lower rows take higher bits, so that the carry of one addition drops a piece to where it rests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid(pub(crate) [u32; WIDTH]);

/// The bit of a row; none for one that a grid does not hold.
pub(crate) fn row_bit(y: i8) -> u32 {
    FLOOR.checked_shr((i32::from(y) + 1) as u32).unwrap_or(0)
}

pub(crate) fn row_of(bit: u32) -> i8 {
    bit.leading_zeros() as i8 - 1
}

/// The bits of this row and all above it.
pub(crate) fn rows_from(y: i8) -> u32 {
    u32::MAX
        .checked_shr(y.max(-1).wrapping_add(1) as u32)
        .unwrap_or(0)
}

impl Grid {
    pub(crate) fn of(board: &Board) -> Self {
        Self(
            board
                .columns()
                .map(|column| (column as u32).reverse_bits() >> 1 | FLOOR),
        )
    }

    #[inline(always)]
    pub(crate) fn in_lane<S: Simd>(columns: &[Tall<S>; WIDTH], lane: usize) -> Self {
        let mut grid = Self([0; WIDTH]);
        for (own, column) in grid.0.iter_mut().zip(columns) {
            *own = column[lane] as u32;
        }
        grid
    }

    #[inline(always)]
    pub(crate) fn put_in_lane<S: Simd>(&self, columns: &mut [Tall<S>; WIDTH], lane: usize) {
        for (&own, column) in self.0.iter().zip(columns) {
            column[lane] = own as i32;
        }
    }

    /// Whether a piece that is between the walls and above the floor overlaps nothing.
    pub(crate) fn fits(&self, at: Placement) -> bool {
        at.cells()
            .iter()
            .all(|&(x, y)| self.0[x as usize] & row_bit(y) == 0)
    }
}

/// Boards in which nothing fits, for the lanes that have no work.
#[inline(always)]
pub(crate) fn solid<S: Simd, V: Lanes<S>>(simd: S) -> [V; WIDTH] {
    [V::all(simd, u32::MAX); WIDTH]
}

/// Locks a shape with its left cell in column `x` and its lowest in each lane's `row`, where that
/// is not zero. Returns the rows that it fills.
#[inline(always)]
pub(crate) fn place<S: Simd>(
    columns: &mut [Tall<S>; WIDTH],
    shape: &Shape,
    x: usize,
    row: Tall<S>,
) -> Tall<S> {
    for (dx, dy) in shape.cells {
        columns[x + usize::from(dx)] |= row >> u32::from(dy);
    }
    let mut full = Tall::all(row.token(), !FLOOR).only(!row.is_zero());
    for &column in &*columns {
        full &= column;
    }
    full
}

/// Removes these rows from each lane's board, and lets what was over them fall.
#[inline(always)]
pub(crate) fn remove_rows<S: Simd>(columns: &mut [Tall<S>; WIDTH], mut rows: Tall<S>) {
    while rows.any() {
        let row = rows.top();
        let above = (row - 1).only(!row.is_zero());
        let below = !(row + row - 1) | row.is_zero().to_vector();
        for column in &mut *columns {
            *column = (*column & below) | ((*column & above) << 1);
        }
        rows ^= row;
    }
}
