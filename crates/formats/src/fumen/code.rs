//! The layout of a version 115 fumen code, which the reader and the writer share.
//!
//! A code is `v115@` and then its pages. Every number is in base 64, lowest digit first. A page is:
//!
//! 1. Its field, as each square's change of colour from what the page before it left. The changes
//!    are stored in runs. A field with no change is followed by a count of further unchanged pages,
//!    and those pages leave out this part.
//! 2. Its [`Operation`]: a piece, where it lies, and some flags.
//! 3. Its comment, if a flag says so.

use twinwell_sim::{Board, Cell, Piece};

pub(super) const DIGITS: &[u8; 64] =
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
pub(super) const BITS_PER_DIGIT: usize = 6;
pub(super) const RUN_DIGITS: usize = 2;
pub(super) const OPERATION_DIGITS: usize = 3;

pub(super) const ROWS: usize = 23;
/// The field's rows, and one below them that holds garbage.
pub(super) const SQUARES: usize = (ROWS + 1) * Board::WIDTH;

pub(super) const EMPTY: u8 = 0;
const GREY: u8 = 8;
/// A change is stored with this added, so that it is never negative.
pub(super) const NO_CHANGE: u8 = 8;

/// Each square's colour, or its change of colour, row by row from the top left.
pub(super) type Field = [u8; SQUARES];

/// In the order of their colours, which count from 1.
const PIECES: [Piece; 7] = [
    Piece::I,
    Piece::L,
    Piece::O,
    Piece::Z,
    Piece::T,
    Piece::J,
    Piece::S,
];

/// The index in a [`Field`] of a board's cell, whose rows count from the bottom.
pub(super) fn square(x: usize, y: usize) -> usize {
    (ROWS - 1 - y) * Board::WIDTH + x
}

pub(super) fn colour_of(cell: Cell) -> u8 {
    match PIECES.iter().position(|&piece| cell == Cell::Piece(piece)) {
        Some(index) => index as u8 + 1,
        None => GREY,
    }
}

/// `None` for an empty square, and for a number that is no colour.
pub(super) fn cell_of(colour: u8) -> Option<Cell> {
    match colour {
        1..GREY => Some(Cell::Piece(PIECES[usize::from(colour) - 1])),
        GREY => Some(Cell::Garbage),
        _ => None,
    }
}

/// What a page does with a piece.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Operation {
    /// The piece's colour, or [`EMPTY`] for no piece.
    pub(super) colour: u8,
    /// 0 is upside down, 1 is turned right, 2 is upright and 3 is turned left.
    pub(super) orientation: usize,
    /// Where the piece's anchor lies.
    pub(super) square: usize,
    pub(super) flags: usize,
}

impl Operation {
    /// On the first page: the pieces have today's usual colours.
    pub(super) const GUIDELINE_COLOURS: usize = 4;
    pub(super) const HAS_COMMENT: usize = 8;
    /// The piece is only shown, and does not join the field.
    pub(super) const DOES_NOT_LOCK: usize = 16;

    const COLOURS: usize = 8;
    const ORIENTATIONS: usize = 4;

    pub(super) fn from_number(mut number: usize) -> Self {
        let mut next_part = |values: usize| {
            let part = number % values;
            number /= values;
            part
        };
        Self {
            colour: next_part(Self::COLOURS) as u8,
            orientation: next_part(Self::ORIENTATIONS),
            square: next_part(SQUARES),
            flags: number,
        }
    }

    pub(super) fn to_number(self) -> usize {
        let number = self.flags * SQUARES + self.square;
        let number = number * Self::ORIENTATIONS + self.orientation;
        number * Self::COLOURS + usize::from(self.colour)
    }

    pub(super) fn has(self, flag: usize) -> bool {
        self.flags & flag != 0
    }
}
