//! The layout of a fumen code, which the reader and the writer share.
//!
//! A code is `v115@` and then its pages. Every number is in base 64, lowest digit first. A page is:
//!
//! 1. Its field, as each square's change of colour from what the page before it left. The changes
//!    are stored in runs. A field with no change is followed by a count of further unchanged pages,
//!    and those pages leave out this part.
//! 2. Its [`Operation`]: a piece, where it lies, and some flags.
//! 3. Its comment, if a flag says so.
//!
//! Version 110 differs only in having two rows fewer.

use twinwell_sim::{Board, Cell, Piece, Placement};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Version {
    V110 = 110,
    V115 = 115,
}

impl Version {
    /// How many squares its codes store. They are the last ones of a [`Field`].
    pub(super) fn squares(self) -> usize {
        match self {
            Self::V110 => SQUARES - 2 * Board::WIDTH,
            Self::V115 => SQUARES,
        }
    }
}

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
    /// Once the piece has locked, the row under the field rises into it.
    pub(super) const RISES: usize = 1;
    /// Once the piece has locked, left and right change places.
    pub(super) const MIRRORS: usize = 2;
    /// On the first page: the pieces have today's usual colours.
    pub(super) const GUIDELINE_COLOURS: usize = 4;
    pub(super) const HAS_COMMENT: usize = 8;
    /// The piece is only shown, and does not join the field.
    pub(super) const DOES_NOT_LOCK: usize = 16;
    const ALL_FLAGS: usize = 31;

    const COLOURS: usize = 8;
    const ORIENTATIONS: usize = 4;
    /// Fumen's orientation for each of our rotations, and our rotation for each of its own.
    const TURNS: [u8; 4] = [2, 1, 0, 3];

    /// `None` if the number is too large to be an operation.
    pub(super) fn from_number(mut number: usize, version: Version) -> Option<Self> {
        let mut next_part = |values: usize| {
            let part = number % values;
            number /= values;
            part
        };
        let operation = Self {
            colour: next_part(Self::COLOURS) as u8,
            orientation: next_part(Self::ORIENTATIONS),
            square: SQUARES - version.squares() + next_part(version.squares()),
            flags: number,
        };
        (operation.flags <= Self::ALL_FLAGS).then_some(operation)
    }

    pub(super) fn to_number(self) -> usize {
        let number = self.flags * SQUARES + self.square;
        let number = number * Self::ORIENTATIONS + self.orientation;
        number * Self::COLOURS + usize::from(self.colour)
    }

    pub(super) fn has(self, flag: usize) -> bool {
        self.flags & flag != 0
    }

    /// Locks a piece, which must lie within the field.
    pub(super) fn locking(placement: Placement) -> Self {
        let (dx, dy) = anchor(placement.piece, placement.rotation);
        Self {
            colour: colour_of(Cell::Piece(placement.piece)),
            orientation: Self::TURNS[usize::from(placement.rotation)].into(),
            square: square((placement.x + dx) as usize, (placement.y + dy) as usize),
            flags: 0,
        }
    }

    pub(super) fn placement(self) -> Option<Placement> {
        let Cell::Piece(piece) = cell_of(self.colour)? else {
            return None;
        };
        let rotation = Self::TURNS[self.orientation];
        let (dx, dy) = anchor(piece, rotation);
        let column = (self.square % Board::WIDTH) as i8;
        let row = ROWS as i8 - 1 - (self.square / Board::WIDTH) as i8;
        Some(Placement {
            piece,
            rotation,
            x: column - dx,
            y: row - dy,
        })
    }

    /// Turns a page's field into the one that the next page starts from.
    pub(super) fn apply_to(self, field: &mut Field) {
        if self.has(Self::DOES_NOT_LOCK) {
            return;
        }
        for (x, y) in self.placement().into_iter().flat_map(Placement::cells) {
            // As in fumen, a cell beyond a wall wraps round to the next row.
            let from_floor = isize::from(y) * Board::WIDTH as isize + isize::from(x);
            if let Ok(at) = usize::try_from(from_floor)
                && at < ROWS * Board::WIDTH
            {
                field[square(at % Board::WIDTH, at / Board::WIDTH)] = self.colour;
            }
        }
        clear_full_rows(field);

        if self.has(Self::RISES) {
            field.copy_within(Board::WIDTH.., 0);
            field[ROWS * Board::WIDTH..].fill(EMPTY);
        }
        if self.has(Self::MIRRORS) {
            for row in field.chunks_mut(Board::WIDTH).take(ROWS) {
                row.reverse();
            }
        }
    }
}

/// Fumen places a piece by one of its cells. This is that cell, within the piece's box.
fn anchor(piece: Piece, rotation: u8) -> (i8, i8) {
    match (piece, rotation) {
        (Piece::I, 0 | 3) | (Piece::S | Piece::Z, 0) => (1, 2),
        (Piece::I, 1) => (2, 2),
        (Piece::S, 1) => (2, 1),
        (Piece::O, _) | (Piece::Z, 3) => (0, 1),
        _ => (1, 1),
    }
}

fn clear_full_rows(field: &mut Field) {
    for start in (0..ROWS * Board::WIDTH).step_by(Board::WIDTH) {
        if !field[start..][..Board::WIDTH].contains(&EMPTY) {
            field.copy_within(..start, Board::WIDTH);
            field[..Board::WIDTH].fill(EMPTY);
        }
    }
}
