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

/// A turn of the falling piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// A quarter turn clockwise.
    Clockwise = 1,
    /// A half turn.
    Half = 2,
    /// A quarter turn counter-clockwise.
    CounterClockwise = 3,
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

/// The offsets that a blocked turn tries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kicks {
    /// SRS with symmetric I kicks and half turns.
    #[default]
    #[serde(rename = "srs+")]
    SrsPlus,
    /// Plain SRS, which has no half turns.
    #[serde(rename = "srs")]
    Srs,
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

type Offset = (i8, i8);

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
    pub fn cells(self) -> [(i8, i8); 4] {
        self.shape()
            .map(|(dx, dy)| (self.x.wrapping_add(dx), self.y.wrapping_add(dy)))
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

    #[inline]
    pub(crate) fn shape(self) -> &'static [Offset; 4] {
        &SHAPES[self.piece as usize][usize::from(self.rotation & 3)]
    }

    /// The offsets to try for a turn, in order; none if the turn does not exist.
    #[inline]
    pub(crate) fn kicks(self, turn: Turn, kicks: Kicks) -> &'static [Offset] {
        let from = usize::from(self.rotation & 3);
        let side = usize::from(turn == Turn::CounterClockwise);
        match (turn, self.piece, kicks) {
            (Turn::Half, _, Kicks::Srs) => &[],
            (_, Piece::O, _) => &[(0, 0)],
            (Turn::Half, Piece::I, _) => &HALF_I[from],
            (Turn::Half, ..) => &HALF[from],
            (_, Piece::I, Kicks::SrsPlus) => &QUARTER_I_PLUS[from][side],
            (_, Piece::I, Kicks::Srs) => &QUARTER_I[from][side],
            _ => &QUARTER[from][side],
        }
    }
}

static SHAPES: [[[Offset; 4]; 4]; 7] = [
    rotations(4, [(0, 2), (1, 2), (2, 2), (3, 2)]),
    rotations(2, [(0, 0), (1, 0), (0, 1), (1, 1)]),
    rotations(3, [(0, 1), (1, 1), (2, 1), (1, 2)]),
    rotations(3, [(0, 1), (1, 1), (1, 2), (2, 2)]),
    rotations(3, [(1, 1), (2, 1), (0, 2), (1, 2)]),
    rotations(3, [(0, 1), (1, 1), (2, 1), (0, 2)]),
    rotations(3, [(0, 1), (1, 1), (2, 1), (2, 2)]),
];

const fn rotations(box_size: i8, spawn: [Offset; 4]) -> [[Offset; 4]; 4] {
    let mut shapes = [spawn; 4];
    let mut index = 4;
    while index < 16 {
        let (x, y) = shapes[index / 4 - 1][index % 4];
        shapes[index / 4][index % 4] = (y, box_size - 1 - x);
        index += 1;
    }
    shapes
}

/// By starting rotation, then clockwise before counter-clockwise.
type QuarterKicks = [[[Offset; 5]; 2]; 4];

#[rustfmt::skip]
static QUARTER: QuarterKicks = [
    [[(0, 0), (-1, 0), (-1, 1), (0, -2), (-1, -2)], [(0, 0), (1, 0), (1, 1), (0, -2), (1, -2)]],
    [[(0, 0), (1, 0), (1, -1), (0, 2), (1, 2)],     [(0, 0), (1, 0), (1, -1), (0, 2), (1, 2)]],
    [[(0, 0), (1, 0), (1, 1), (0, -2), (1, -2)],    [(0, 0), (-1, 0), (-1, 1), (0, -2), (-1, -2)]],
    [[(0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)],  [(0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)]],
];

#[rustfmt::skip]
static QUARTER_I_PLUS: QuarterKicks = [
    [[(0, 0), (1, 0), (-2, 0), (-2, -1), (1, 2)], [(0, 0), (-1, 0), (2, 0), (2, -1), (-1, 2)]],
    [[(0, 0), (-1, 0), (2, 0), (-1, 2), (2, -1)], [(0, 0), (-1, 0), (2, 0), (-1, -2), (2, 1)]],
    [[(0, 0), (2, 0), (-1, 0), (2, 1), (-1, -2)], [(0, 0), (-2, 0), (1, 0), (-2, 1), (1, -2)]],
    [[(0, 0), (1, 0), (-2, 0), (1, -2), (-2, 1)], [(0, 0), (1, 0), (-2, 0), (1, 2), (-2, -1)]],
];

#[rustfmt::skip]
static QUARTER_I: QuarterKicks = [
    [[(0, 0), (-2, 0), (1, 0), (-2, -1), (1, 2)], [(0, 0), (-1, 0), (2, 0), (-1, 2), (2, -1)]],
    [[(0, 0), (-1, 0), (2, 0), (-1, 2), (2, -1)], [(0, 0), (2, 0), (-1, 0), (2, 1), (-1, -2)]],
    [[(0, 0), (2, 0), (-1, 0), (2, 1), (-1, -2)], [(0, 0), (1, 0), (-2, 0), (1, -2), (-2, 1)]],
    [[(0, 0), (1, 0), (-2, 0), (1, -2), (-2, 1)], [(0, 0), (-2, 0), (1, 0), (-2, -1), (1, 2)]],
];

static HALF: [[Offset; 6]; 4] = [
    [(0, 0), (0, 1), (1, 1), (-1, 1), (1, 0), (-1, 0)],
    [(0, 0), (1, 0), (1, 2), (1, 1), (0, 2), (0, 1)],
    [(0, 0), (0, -1), (-1, -1), (1, -1), (-1, 0), (1, 0)],
    [(0, 0), (-1, 0), (-1, 2), (-1, 1), (0, 2), (0, 1)],
];

static HALF_I: [[Offset; 2]; 4] = [
    [(0, 0), (0, 1)],
    [(0, 0), (1, 0)],
    [(0, 0), (0, -1)],
    [(0, 0), (-1, 0)],
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_srs_kicks_reverse_when_the_turn_does() {
        for table in [&QUARTER, &QUARTER_I] {
            for from in 0..4 {
                assert_eq!(
                    table[from][0].map(|(x, y)| (-x, -y)),
                    table[(from + 1) % 4][1]
                );
            }
        }
    }

    #[test]
    fn srs_plus_i_kicks_mirror_left_to_right() {
        for from in 0..4 {
            let mirrored = QUARTER_I_PLUS[from][0].map(|(x, y)| (-x, y));
            assert_eq!(mirrored, QUARTER_I_PLUS[(4 - from) % 4][1]);
        }
    }
}
