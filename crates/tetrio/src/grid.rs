//! The locked cells of a well. Unlike Twinwell's own `Board`, it can have any height.

use std::fmt;

use serde::{Deserialize, Serialize};
use twinwell_sim::{Board, Cell, Piece, Placement};

const WIDTH: usize = Board::WIDTH;

/// Four bits a cell: 0 if it is empty, 1 to 7 for a piece, and 8 for garbage.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Row([u8; WIDTH / 2]);

impl Row {
    fn code(self, x: usize) -> u8 {
        self.0[x / 2] >> (x % 2 * 4) & 15
    }

    fn cell(self, x: usize) -> Option<Cell> {
        let index = usize::from(self.code(x)).checked_sub(1)?;
        let piece = Piece::ALL.get(index);
        Some(piece.map_or(Cell::Garbage, |&piece| Cell::Piece(piece)))
    }

    /// The square must be empty.
    fn fill(&mut self, x: usize, cell: Cell) {
        let code = match cell {
            Cell::Piece(piece) => piece as u8 + 1,
            Cell::Garbage => 8,
        };
        self.0[x / 2] |= code << (x % 2 * 4);
    }

    fn cells(self) -> impl Iterator<Item = Option<Cell>> {
        (0..WIDTH).map(move |x| self.cell(x))
    }

    fn is_full(self) -> bool {
        self.cells().all(|cell| cell.is_some())
    }
}

/// The locked cells of one well. Column 0 is on the left and row 0 at the bottom.
///
/// It displays as rows of letters and dots, from the highest that holds a cell to the floor.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    /// From the floor to the highest that holds a cell.
    stack: Vec<Row>,
    rows: u8,
}

/// The rows that a lock removed.
pub(crate) struct Removed {
    /// Bit y is set if row y was.
    pub(crate) rows: u128,
    pub(crate) garbage_rows: u8,
}

impl Grid {
    pub(crate) fn new(rows: u8) -> Self {
        let stack = Vec::new();
        Self { stack, rows }
    }

    /// Rows in all: those of the well, and 20 above it.
    pub fn rows(&self) -> usize {
        self.rows.into()
    }

    /// How many rows reach up to the highest filled square.
    pub fn height(&self) -> usize {
        self.stack.len()
    }

    /// What fills a square; nothing outside the grid.
    pub fn cell(&self, x: usize, y: usize) -> Option<Cell> {
        self.stack.get(y).filter(|_| x < WIDTH)?.cell(x)
    }

    /// The same cells as a Twinwell board. Only an unusually tall well has rows that do not fit.
    pub fn to_board(&self) -> Board {
        let mut board = Board::default();
        for (y, row) in self.stack.iter().enumerate() {
            for (x, cell) in row.cells().enumerate() {
                if let Some(cell) = cell {
                    board.fill(x, y, cell);
                }
            }
        }
        board
    }

    /// One row as letters and dots.
    pub(crate) fn row_text(&self, y: usize) -> String {
        let letter = |x| self.cell(x, y).map_or('.', Cell::letter);
        (0..WIDTH).map(letter).collect()
    }

    /// Everything outside the grid is solid.
    pub(crate) fn is_solid(&self, x: i8, y: i8) -> bool {
        let (x, y) = (usize::from(x as u8), usize::from(y as u8));
        x >= WIDTH || y >= self.rows() || self.stack.get(y).is_some_and(|row| row.code(x) != 0)
    }

    pub(crate) fn fits(&self, placement: Placement) -> bool {
        let cells = placement.cells();
        cells.iter().all(|&(x, y)| !self.is_solid(x, y))
    }

    /// Fills an empty square. Squares outside the grid are ignored.
    pub(crate) fn fill(&mut self, x: usize, y: usize, cell: Cell) {
        if x < WIDTH && y < self.rows() {
            self.stack.resize(self.height().max(y + 1), Row::default());
            self.stack[y].fill(x, cell);
        }
    }

    /// Locks a piece that fits, and removes the full rows.
    pub(crate) fn place(&mut self, placement: Placement) -> Removed {
        for (x, y) in placement.cells() {
            self.fill(x as usize, y as usize, Cell::Piece(placement.piece));
        }
        let mut removed = Removed {
            rows: 0,
            garbage_rows: 0,
        };
        for y in (0..self.height()).rev() {
            if self.stack[y].is_full() {
                let mut cells = self.stack.remove(y).cells();
                removed.rows |= 1 << y;
                removed.garbage_rows += u8::from(cells.any(|cell| cell == Some(Cell::Garbage)));
            }
        }
        while self.stack.last() == Some(&Row::default()) {
            self.stack.pop();
        }
        removed
    }

    /// Pushes in a row of garbage from below, unless the stack already reaches the top.
    pub(crate) fn raise(&mut self, hole: u8) -> bool {
        if self.height() >= self.rows() {
            return false;
        }
        let mut row = Row::default();
        for x in (0..WIDTH).filter(|&x| x != usize::from(hole).min(WIDTH - 1)) {
            row.fill(x, Cell::Garbage);
        }
        self.stack.insert(0, row);
        true
    }

    pub(crate) fn has_full_row(&self) -> bool {
        self.stack.iter().any(|row| row.is_full())
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for y in (0..self.height()).rev() {
            writeln!(out, "{}", self.row_text(y))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{self}")
    }
}
