//! The simulation's kicks, as the flood needs them.
//!
//! The simulation places a piece by the box that it turns in. The flood places it by its left
//! column and lowest row, which move when it turns. So each offset here includes that move.

use twinwell_sim::{Kicks, Piece, Placement, Turn};

pub(super) const TURNS: [Turn; 3] = [Turn::Clockwise, Turn::CounterClockwise, Turn::Half];

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Kick {
    pub(super) right: i8,
    pub(super) up: i8,
    /// Whether it makes any T-spin a full one.
    pub(super) is_far: bool,
}

impl Kick {
    const fn new(from: Placement, turn: Turn, offset: (i8, i8)) -> Self {
        let before = corner(from);
        let after = corner(turn.applied_to(from).moved(offset.0, offset.1));
        Self {
            right: after.x - before.x,
            up: after.y - before.y,
            is_far: turn.is_far_kick(offset),
        }
    }
}

/// One turn from one rotation.
pub(crate) struct Turning {
    pub(super) from: usize,
    pub(super) to: usize,
    /// In the order that they are tried.
    pub(super) kicks: Vec<Kick>,
    /// Whether they are the [`usual_kicks`].
    pub(super) is_usual: bool,
}

impl Turning {
    /// `None` if these kicks have no such turn.
    pub(super) fn new(start: Placement, turn: Turn, kicks: Kicks) -> Option<Self> {
        let offsets = kicks.offsets(start, turn);
        if offsets.is_empty() {
            return None;
        }
        let kicks: Vec<_> = offsets
            .iter()
            .map(|&offset| Kick::new(start, turn, offset))
            .collect();
        let from = start.rotation.into();
        let to = turn.applied_to(start).rotation.into();
        let is_usual = turn != Turn::Half && kicks == usual_kicks(from, to);
        Some(Self {
            from,
            to,
            kicks,
            is_usual,
        })
    }
}

/// The kicks of a T's quarter turn, which J, L, S and Z share. The compiler works them out, and
/// with them as constants a turn takes less than half the work.
pub(super) const fn usual_kicks(from: usize, to: usize) -> [Kick; 5] {
    let turn = if to == (from + 1) % 4 {
        Turn::Clockwise
    } else {
        Turn::CounterClockwise
    };
    let mut start = Placement::spawn(Piece::T);
    start.rotation = from as u8;
    let offsets = Kicks::Srs.offsets(start, turn);

    let mut kicks = [Kick::new(start, turn, offsets[0]); 5];
    let mut index = 1;
    while index < kicks.len() {
        kicks[index] = Kick::new(start, turn, offsets[index]);
        index += 1;
    }
    kicks
}

/// The left column and lowest row of a piece's cells.
#[derive(Clone, Copy)]
pub(crate) struct Corner {
    pub(crate) x: i8,
    pub(crate) y: i8,
}

pub(crate) const fn corner(at: Placement) -> Corner {
    let cells = at.cells();
    let mut corner = Corner {
        x: i8::MAX,
        y: i8::MAX,
    };
    let mut index = 0;
    while index < cells.len() {
        let (x, y) = cells[index];
        if x < corner.x {
            corner.x = x;
        }
        if y < corner.y {
            corner.y = y;
        }
        index += 1;
    }
    corner
}
