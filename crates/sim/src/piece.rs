//! The pieces, and the cells that each covers in each rotation.

use serde::{Deserialize, Serialize};

/// One of the seven tetrominoes, in the order that fills a bag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the letters are their names")]
pub enum Piece {
    I,
    O,
    T,
    S,
    Z,
    J,
    L,
}

impl Piece {
    /// Every piece, in the order that fills a bag.
    pub const ALL: [Self; 7] = [
        Self::I,
        Self::O,
        Self::T,
        Self::S,
        Self::Z,
        Self::J,
        Self::L,
    ];

    /// Its capital letter.
    pub const fn letter(self) -> char {
        b"IOTSZJL"[self as usize] as char
    }

    /// The piece with this letter, in either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|piece| piece.letter().eq_ignore_ascii_case(&letter))
    }
}

/// Whether a T was turned into a tight spot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spin {
    /// No spin.
    #[default]
    None,
    /// Three solid corners, but only one on the side that the T points to.
    Mini,
    /// Both front corners solid, or a far kick.
    Full,
}

/// A piece at a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Placement {
    /// Which piece.
    pub piece: Piece,
    /// Quarter turns clockwise from the spawn, 0 to 3.
    pub rotation: u8,
    /// The left column of the box that it turns in.
    pub x: i8,
    /// The bottom row of that box.
    pub y: i8,
}

/// Columns to the right, and rows up.
pub(crate) type Offset = (i8, i8);

impl Placement {
    /// Where a piece enters: flat side down, its lowest cells in row 20.
    pub const fn spawn(piece: Piece) -> Self {
        let (x, y) = match piece {
            Piece::I => (3, 18),
            Piece::O => (4, 20),
            _ => (3, 19),
        };
        Self {
            piece,
            rotation: 0,
            x,
            y,
        }
    }

    /// The column and row of each of its cells.
    #[inline]
    pub const fn cells(self) -> [(i8, i8); 4] {
        let mut cells = *self.shape();
        let mut index = 0;
        while index < cells.len() {
            let (dx, dy) = cells[index];
            cells[index] = (self.x.wrapping_add(dx), self.y.wrapping_add(dy));
            index += 1;
        }
        cells
    }

    /// The same piece, moved right and up.
    #[inline]
    #[must_use]
    pub const fn moved(self, dx: i8, dy: i8) -> Self {
        Self {
            x: self.x.wrapping_add(dx),
            y: self.y.wrapping_add(dy),
            ..self
        }
    }

    /// Its cells, measured from the bottom left of its box.
    #[inline]
    pub(crate) const fn shape(self) -> &'static [Offset; 4] {
        &SHAPES[self.piece as usize][self.rotation as usize & 3]
    }
}

/// By piece, then rotation.
static SHAPES: [[[Offset; 4]; 4]; 7] = [
    rotations(4, [(0, 2), (1, 2), (2, 2), (3, 2)]),
    rotations(2, [(0, 0), (1, 0), (0, 1), (1, 1)]),
    rotations(3, [(0, 1), (1, 1), (2, 1), (1, 2)]),
    rotations(3, [(0, 1), (1, 1), (1, 2), (2, 2)]),
    rotations(3, [(1, 1), (2, 1), (0, 2), (1, 2)]),
    rotations(3, [(0, 1), (1, 1), (2, 1), (0, 2)]),
    rotations(3, [(0, 1), (1, 1), (2, 1), (2, 2)]),
];

/// Turns the spawn's cells clockwise in their box, three times.
const fn rotations(box_size: i8, spawn: [Offset; 4]) -> [[Offset; 4]; 4] {
    let mut shapes = [spawn; 4];
    let mut rotation = 1;
    while rotation < 4 {
        let mut cell = 0;
        while cell < 4 {
            let (x, y) = shapes[rotation - 1][cell];
            shapes[rotation][cell] = (y, box_size - 1 - x);
            cell += 1;
        }
        rotation += 1;
    }
    shapes
}
