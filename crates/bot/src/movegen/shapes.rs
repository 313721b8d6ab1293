//! The pieces in each rotation, measured from the left column and lowest row of their cells.

use std::sync::OnceLock;

use twinwell_sim::{Board, Kicks, Piece, Placement};

use super::kicks::{Corner, TURNS, Turning, corner};

/// A piece in one rotation.
pub(crate) struct Shape {
    pub(crate) cells: [(u8, u8); 4],
    /// How many columns its left cell can be in.
    pub(crate) places: usize,
    /// Within the box that it turns in.
    pub(super) corner: Corner,
    pub(super) turns: Vec<Turning>,
}

/// One piece's rotations.
pub(crate) struct Shapes {
    pub(crate) piece: Piece,
    /// An O has just one, since turning changes nothing.
    pub(crate) all: Vec<Shape>,
    /// How many of them look different. Any others repeat these, in order.
    pub(crate) distinct: usize,
}

impl Shapes {
    pub(crate) fn of(piece: Piece, kicks: Kicks) -> &'static Self {
        static SRS: OnceLock<[Shapes; 7]> = OnceLock::new();
        static SRS_PLUS: OnceLock<[Shapes; 7]> = OnceLock::new();
        let table = if kicks == Kicks::Srs { &SRS } else { &SRS_PLUS };
        &table.get_or_init(|| Piece::ALL.map(|piece| Self::new(piece, kicks)))[piece as usize]
    }

    fn new(piece: Piece, kicks: Kicks) -> Self {
        let rotations = if piece == Piece::O { 1 } else { 4 };
        let distinct = match piece {
            Piece::O => 1,
            Piece::I | Piece::S | Piece::Z => 2,
            Piece::T | Piece::J | Piece::L => 4,
        };
        let all = (0..rotations)
            .map(|rotation| Shape::new(piece, rotation, kicks))
            .collect();
        Self {
            piece,
            all,
            distinct,
        }
    }

    /// The placement whose left column is `x` and whose lowest row is `y`.
    pub(crate) fn placement(&self, rotation: usize, x: usize, y: i8) -> Placement {
        let corner = self.all[rotation].corner;
        Placement {
            piece: self.piece,
            rotation: rotation as u8,
            x: x as i8 - corner.x,
            y: y - corner.y,
        }
    }
}

impl Shape {
    fn new(piece: Piece, rotation: u8, kicks: Kicks) -> Self {
        let origin = Placement {
            piece,
            rotation,
            x: 0,
            y: 0,
        };
        let corner = corner(origin);
        let cells = origin
            .moved(-corner.x, -corner.y)
            .cells()
            .map(|(x, y)| (x as u8, y as u8));
        let rightmost = cells.iter().fold(0, |right, &(x, _)| right.max(x));

        let mut turns = Vec::new();
        if piece != Piece::O {
            for turn in TURNS {
                turns.extend(Turning::new(origin, turn, kicks));
            }
        }
        Self {
            cells,
            places: Board::WIDTH - usize::from(rightmost),
            corner,
            turns,
        }
    }
}
