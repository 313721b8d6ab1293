//! The pieces and their kicks, measured from each shape's left column and lowest row.

use std::{array, sync::OnceLock};

use twinwell_sim::{Kicks, Piece, Placement, Turn};

use crate::{
    grid::WIDTH,
    kicks::{self, TURNS},
    turns::usual_kicks,
};

/// A piece in one rotation.
pub(crate) struct Shape {
    pub(crate) cells: [(u8, u8); 4],
    /// How many columns its left cell can be in.
    pub(crate) places: usize,
    /// Its left column and lowest row within the box that it turns in.
    pub(crate) corner: (i8, i8),
    pub(crate) turns: Vec<Turning>,
}

pub(crate) struct Turning {
    pub(crate) to: usize,
    /// In the order that they are tried.
    pub(crate) kicks: Vec<Kick>,
    /// Whether they are the [`usual_kicks`].
    pub(crate) is_usual: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Kick {
    pub(crate) right: i8,
    pub(crate) up: i8,
    /// Whether it makes any spin a full one.
    pub(crate) is_far: bool,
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
    /// By piece.
    pub(crate) fn table(kicks: Kicks) -> &'static [Self; 7] {
        static TABLES: [OnceLock<[Shapes; 7]>; 2] = [const { OnceLock::new() }; 2];
        TABLES[usize::from(kicks == Kicks::Srs)]
            .get_or_init(|| Piece::ALL.map(|piece| Self::new(piece, kicks)))
    }

    fn new(piece: Piece, kicks: Kicks) -> Self {
        let (rotations, distinct) = match piece {
            Piece::O => (1, 1),
            Piece::I | Piece::S | Piece::Z => (4, 2),
            _ => (4, 4),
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

    pub(crate) fn placement(&self, rotation: usize, x: usize, y: i8) -> Placement {
        let (left, bottom) = self.all[rotation].corner;
        Placement {
            piece: self.piece,
            rotation: rotation as u8,
            x: x as i8 - left,
            y: y - bottom,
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
        let (from_x, from_y) = corner(origin);
        let cells = origin.moved(-from_x, -from_y).cells();
        let turning = |turn: Turn| {
            let to = (rotation + turn as u8) % 4;
            let (to_x, to_y) = corner(Placement {
                rotation: to,
                ..origin
            });
            let kick = |(dx, dy): (i8, i8)| Kick {
                right: dx + to_x - from_x,
                up: dy + to_y - from_y,
                is_far: turn != Turn::Half && dx.abs() == 1 && dy.abs() == 2,
            };
            let offsets = kicks::offsets(piece, rotation, turn, kicks);
            let (to, kicks) = (to.into(), offsets.into_iter().map(kick).collect::<Vec<_>>());
            Turning {
                to,
                is_usual: kicks == usual_kicks(rotation.into(), to),
                kicks,
            }
        };
        let turns = TURNS.into_iter().filter(|_| piece != Piece::O).map(turning);
        Self {
            cells: array::from_fn(|index| (cells[index].0 as u8, cells[index].1 as u8)),
            places: WIDTH
                - cells
                    .iter()
                    .fold(0, |right, cell| right.max(cell.0 as usize)),
            corner: (from_x, from_y),
            turns: turns.filter(|it| !it.kicks.is_empty()).collect(),
        }
    }
}

/// The left column and lowest row of a placement's cells.
pub(crate) fn corner(at: Placement) -> (i8, i8) {
    at.cells()
        .into_iter()
        .fold((i8::MAX, i8::MAX), |low, cell| {
            (low.0.min(cell.0), low.1.min(cell.1))
        })
}
