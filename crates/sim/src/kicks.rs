//! Turns, and the tables of the offsets (kicks) that a turn tries until the piece fits.

use serde::{Deserialize, Serialize};

use crate::{Piece, Placement, piece::Offset};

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

// These are shared with Twinwell's bots, and are not part of the public API.
impl Turn {
    /// The piece turned in its box, with no kick.
    #[doc(hidden)]
    #[inline]
    pub const fn applied_to(self, from: Placement) -> Placement {
        let rotation = from.rotation.wrapping_add(self as u8) & 3;
        Placement { rotation, ..from }
    }

    /// Whether this kick makes any T-spin a full one.
    #[doc(hidden)]
    #[inline]
    pub const fn is_far_kick(self, (dx, dy): Offset) -> bool {
        !matches!(self, Self::Half) && dx.abs() == 1 && dy.abs() == 2
    }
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

impl Kicks {
    /// The offsets to try for a turn, in order; none if the turn does not exist.
    #[doc(hidden)]
    #[inline]
    pub const fn offsets(self, from: Placement, turn: Turn) -> &'static [Offset] {
        let rotation = from.rotation as usize & 3;
        let direction = matches!(turn, Turn::CounterClockwise) as usize;
        match (turn, from.piece, self) {
            (Turn::Half, _, Self::Srs) => &[],
            (_, Piece::O, _) => &[(0, 0)],
            (Turn::Half, Piece::I, _) => &HALF_I[rotation],
            (Turn::Half, ..) => &HALF[rotation],
            (_, Piece::I, Self::SrsPlus) => &QUARTER_I_PLUS[rotation][direction],
            (_, Piece::I, Self::Srs) => &QUARTER_I[rotation][direction],
            _ => &QUARTER[rotation][direction],
        }
    }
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
