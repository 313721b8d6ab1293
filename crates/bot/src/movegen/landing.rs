//! Where a piece ends up.

use twinwell_sim::{Piece, Placement, Spin};

/// Where a piece locks, and with what spin. Two are equal if they have the same cells and spin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Landing {
    pub(crate) at: Placement,
    pub(crate) spin: Spin,
}

impl Landing {
    /// I, S, Z and O can cover the same cells in several rotations. This takes the first of them.
    pub(crate) fn new(at: Placement, spin: Spin) -> Self {
        let at = match (at.piece, at.rotation) {
            (Piece::O, _) => Placement { rotation: 0, ..at },
            (Piece::I | Piece::S | Piece::Z, 2) => Placement {
                rotation: 0,
                ..at.moved(0, -1)
            },
            (Piece::I | Piece::S | Piece::Z, 3) => Placement {
                rotation: 1,
                ..at.moved(-1, 0)
            },
            _ => at,
        };
        Self { at, spin }
    }
}

/// What a bot decides for one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Choice {
    pub(crate) holds: bool,
    pub(crate) landing: Landing,
}
