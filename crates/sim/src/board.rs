//! The locked cells of a well: where a piece fits, and what locking and garbage do to them.

use core::fmt::{self, Write};

use crate::{Kicks, Piece, Placement, Spin, Turn};

/// What fills a square of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// Part of a locked piece.
    Piece(Piece),
    /// Garbage.
    Garbage,
}

impl Cell {
    /// The piece's letter, or `G`.
    pub const fn letter(self) -> char {
        match self {
            Self::Piece(piece) => piece.letter(),
            Self::Garbage => 'G',
        }
    }

    /// The cell with this letter, in either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        match letter {
            'G' | 'g' => Some(Self::Garbage),
            _ => Piece::from_letter(letter).map(Self::Piece),
        }
    }

    const fn code(self) -> u32 {
        match self {
            Self::Piece(piece) => piece as u32,
            Self::Garbage => 7,
        }
    }
}

/// The locked cells of one well. Column 0 is on the left and row 0 at the bottom.
///
/// It displays as rows of letters and dots, from the highest that holds a cell to the floor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Board {
    /// Bit y is set where row y is filled, which makes a drop one count of leading zeros.
    pub(crate) columns: [u64; Self::WIDTH],
    /// Three bits a cell, 0 where it is empty. The rules never read them.
    pub(crate) kinds: [u32; Self::HEIGHT],
}

/// Where a turn has taken a piece.
pub(crate) struct Turned {
    pub(crate) at: Placement,
    pub(crate) spin: Spin,
    /// How many rows it can fall from there.
    pub(crate) clearance: u8,
}

/// The rows that a lock removed.
pub(crate) struct Cleared {
    /// As a bitboard of the board before the clear.
    pub(crate) rows: u64,
    /// How many of them held garbage.
    pub(crate) garbage_row_count: u32,
}

/// A row of `kinds` that is all garbage, whose code is 7.
const GARBAGE_ROW: u32 = 0o77_7777_7777;
/// The lowest of each cell's three bits in a row of `kinds`.
const LOW_KIND_BITS: u32 = 0o11_1111_1111;
const ALL_ROWS: u64 = (1 << Board::HEIGHT) - 1;
/// A piece's box can hang below the floor, so collision masks are raised by this many rows.
const FLOOR: i8 = 8;
/// The solid rows under the floor and over the top, in a raised mask.
const OUTSIDE: u64 = !(ALL_ROWS << FLOOR);

impl Default for Board {
    fn default() -> Self {
        Self {
            columns: [0; Self::WIDTH],
            kinds: [0; Self::HEIGHT],
        }
    }
}

impl Board {
    /// Columns in a well.
    pub const WIDTH: usize = 10;
    /// Rows in all, of which the lower 20 are the well.
    pub const HEIGHT: usize = 40;

    /// What fills a square; nothing outside the grid.
    pub fn cell(&self, x: usize, y: usize) -> Option<Cell> {
        if y >= Self::HEIGHT || self.columns.get(x)? >> y & 1 == 0 {
            return None;
        }
        let code = (self.kinds[y] >> (3 * x) & 7) as usize;
        match Piece::ALL.get(code) {
            Some(&piece) => Some(Cell::Piece(piece)),
            None => Some(Cell::Garbage),
        }
    }

    /// Fills a square. Squares outside the grid are ignored.
    #[inline]
    pub fn fill(&mut self, x: usize, y: usize, cell: Cell) {
        if x < Self::WIDTH && y < Self::HEIGHT {
            self.columns[x] |= 1 << y;
            self.kinds[y] = self.kinds[y] & !(7 << (3 * x)) | cell.code() << (3 * x);
        }
    }

    /// Each column as a bitboard: bit y is set where row y is filled.
    #[inline]
    pub fn columns(&self) -> &[u64; Self::WIDTH] {
        &self.columns
    }

    /// How many rows reach up to the highest filled square.
    #[inline]
    pub fn height(&self) -> usize {
        let used_rows = self.columns.iter().fold(0, |rows, column| rows | column);
        (u64::BITS - used_rows.leading_zeros()) as usize
    }

    /// How many rows a piece can fall, or `None` if it does not fit where it is.
    #[inline]
    pub fn drop_distance(&self, placement: Placement) -> Option<u8> {
        let row = placement.y.wrapping_add(FLOOR) as u8;
        // Nothing fits far outside the grid, where the shifts below would overflow.
        if row >= 56 {
            return None;
        }
        // Bit y is set if the piece would collide with its box in row y.
        let mut blocked = 0;
        for &(dx, dy) in placement.shape() {
            let column = self
                .columns
                .get(placement.x.wrapping_add(dx) as u8 as usize)?;
            blocked |= (column << FLOOR | OUTSIDE) >> dy;
        }
        let free_rows = (blocked << (63 - row)).leading_zeros() as u8;
        free_rows.checked_sub(1)
    }

    /// Where a turn takes a piece, and the spin that it would be if the piece locked there.
    #[inline]
    pub fn turn(&self, from: Placement, turn: Turn, kicks: Kicks) -> Option<(Placement, Spin)> {
        let turned = self.kick(from, turn, kicks)?;
        Some((turned.at, turned.spin))
    }

    /// Tries a turn's kicks in order, and takes the first that fits.
    #[inline]
    pub(crate) fn kick(&self, from: Placement, turn: Turn, kicks: Kicks) -> Option<Turned> {
        for &(dx, dy) in kicks.offsets(from, turn) {
            let at = turn.applied_to(from).moved(dx, dy);
            if let Some(clearance) = self.drop_distance(at) {
                let spin = self.spin(at, turn.is_far_kick((dx, dy)));
                return Some(Turned {
                    at,
                    spin,
                    clearance,
                });
            }
        }
        None
    }

    fn spin(&self, at: Placement, far_kick: bool) -> Spin {
        if at.piece != Piece::T {
            return Spin::None;
        }
        // Clockwise from the top left, so rotation r points between corners r and r + 1.
        let solid = [(0, 2), (2, 2), (2, 0), (0, 0)].map(|(dx, dy)| {
            let column = self.columns.get((at.x + dx) as usize);
            column.is_none_or(|column| (column << FLOOR | OUTSIDE) >> (at.y + dy + FLOOR) & 1 == 1)
        });
        let front = usize::from(at.rotation);
        if solid.iter().filter(|&&corner| corner).count() < 3 {
            Spin::None
        } else if far_kick || solid[front] && solid[(front + 1) % 4] {
            Spin::Full
        } else {
            Spin::Mini
        }
    }

    /// Locks a piece and removes full rows. Returns those rows as a bitboard.
    #[inline]
    pub fn place(&mut self, placement: Placement) -> u64 {
        self.place_counting_garbage(placement).rows
    }

    #[inline]
    pub(crate) fn place_counting_garbage(&mut self, placement: Placement) -> Cleared {
        for (x, y) in placement.cells() {
            self.fill(
                x as u8 as usize,
                y as u8 as usize,
                Cell::Piece(placement.piece),
            );
        }
        let mut cleared = Cleared {
            rows: self.full_rows(),
            garbage_row_count: 0,
        };

        // From the top down, so that removing a row moves none of those still to go.
        let mut rows_left = cleared.rows;
        while rows_left != 0 {
            let row = rows_left.ilog2() as usize;
            rows_left ^= 1 << row;
            cleared.garbage_row_count += u32::from(self.has_garbage(row));
            self.remove_row(row);
        }
        cleared
    }

    /// Only garbage has all three of a cell's bits set.
    #[inline]
    fn has_garbage(&self, row: usize) -> bool {
        let kinds = self.kinds[row];
        kinds & kinds >> 1 & kinds >> 2 & LOW_KIND_BITS != 0
    }

    #[inline]
    fn remove_row(&mut self, row: usize) {
        let below = (1 << row) - 1;
        for column in &mut self.columns {
            *column = (*column & below) | (*column >> 1 & !below);
        }
        self.kinds.copy_within(row + 1.., row);
        self.kinds[Self::HEIGHT - 1] = 0;
    }

    #[inline]
    pub(crate) fn full_rows(&self) -> u64 {
        self.columns
            .iter()
            .fold(ALL_ROWS, |all, column| all & column)
    }

    /// Pushes garbage in from below. Returns whether the stack still fits.
    pub(crate) fn raise(&mut self, rows: u8, hole: u8) -> bool {
        let rows = usize::from(rows).min(Self::HEIGHT);
        let fits = self.height() + rows <= Self::HEIGHT;
        for (x, column) in self.columns.iter_mut().enumerate() {
            let garbage = if x == usize::from(hole) {
                0
            } else {
                (1 << rows) - 1
            };
            *column = (*column << rows | garbage) & ALL_ROWS;
        }
        self.kinds.copy_within(..Self::HEIGHT - rows, rows);
        self.kinds[..rows].fill(GARBAGE_ROW & !(7 << (3 * hole.min(9))));
        fits
    }

    fn row_letters(&self, y: usize) -> impl Iterator<Item = char> {
        (0..Self::WIDTH).map(move |x| self.cell(x, y).map_or('.', Cell::letter))
    }
}

impl fmt::Display for Board {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for y in (0..self.height()).rev() {
            for letter in self.row_letters(y) {
                out.write_char(letter)?;
            }
            out.write_char('\n')?;
        }
        Ok(())
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{self}")
    }
}
