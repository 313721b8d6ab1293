//! Every landing that keys can reach, found for all rows of a column at once.
//!
//! A mask has a bit for each row that a piece's box can be in. Lower rows take higher bits, so
//! that the carry of one addition drops every piece in a column to where it rests.

use std::{array, mem};

use twinwell_sim::{Board, Piece, Placement, Spin, Turn};

use crate::{
    grid::Grid,
    kicks::{FURTHEST_KICK, KickTable, TURNS},
    landing::Landing,
};

/// The bit of row 0. A box can hang below the floor.
const FLOOR_BIT: i8 = 55;
/// The lane of column 0. A box can start two squares outside the grid, and try a kick from there.
const MARGIN: i8 = 2 + FURTHEST_KICK;
const LANES: usize = 16;

/// By rotation, then by the lane of the box's left column.
type Masks = [[u64; LANES]; 4];
/// The empty squares, with room for the columns of a box in the last lane.
type Empty = [u64; LANES + 3];

/// How a piece gets lower before its hard drop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Descent {
    Never,
    /// By a soft drop all the way down.
    AtWill,
    /// Gravity takes it all the way down before each move.
    Forced,
}

impl Descent {
    pub(crate) fn by_keys(can_sink: bool) -> Self {
        if can_sink { Self::AtWill } else { Self::Never }
    }
}

/// Replaces `landings` with those that a piece can reach from `start`, each once.
pub(crate) fn find_landings(
    grid: &Grid,
    start: Placement,
    kicks: &KickTable,
    descent: Descent,
    landings: &mut Vec<Landing>,
) {
    let mut empty = [0; LANES + 3];
    for (lane, column) in empty[MARGIN as usize..].iter_mut().zip(grid.0) {
        *lane = (!column & ((1 << Board::HEIGHT) - 1)).reverse_bits() >> (63 - FLOOR_BIT);
    }
    let mut flood = Flood::new(&empty, start.piece);
    let (rotation, lane) = (usize::from(start.rotation), (start.x + MARGIN) as usize);
    flood.slide(rotation, lane, 1 << (FLOOR_BIT - start.y));
    flood.spread(kicks, descent);
    landings.clear();
    if start.piece == Piece::T {
        flood.list_spins(&empty, landings);
    } else {
        flood.list_plain(landings);
    }
}

struct Flood {
    piece: Piece,
    fits: Masks,
    reached: Masks,
    /// Reached, but not yet moved on from.
    fresh: Masks,
    /// A bit for each mask in `fresh` that is not empty.
    fresh_lanes: u64,
    // How positions were entered, which decides a T's spin. One position can be in all three.
    slid: Masks,
    turned: Masks,
    kicked_far: Masks,
}

impl Flood {
    fn new(empty: &Empty, piece: Piece) -> Self {
        let fits = array::from_fn(|rotation| {
            let mut fits = [u64::MAX; LANES];
            for (dx, dy) in (Placement { piece, rotation: rotation as u8, x: 0, y: 0 }).cells() {
                for (fits, empty) in fits.iter_mut().zip(&empty[dx as usize..]) {
                    *fits &= empty << dy;
                }
            }
            fits
        });
        let none = Masks::default();
        Self {
            piece,
            fits,
            reached: none,
            fresh: none,
            fresh_lanes: 0,
            slid: none,
            turned: none,
            kicked_far: none,
        }
    }

    fn spread(&mut self, kicks: &KickTable, descent: Descent) {
        while self.fresh_lanes != 0 {
            let index = self.fresh_lanes.trailing_zeros() as usize;
            let (rotation, lane) = (index / LANES, index % LANES);
            if descent != Descent::Never {
                self.slide(rotation, lane, self.fall(rotation, lane, self.fresh[rotation][lane]));
            }
            self.fresh_lanes &= !(1 << index);
            let mut rows = mem::take(&mut self.fresh[rotation][lane]);
            if descent == Descent::Forced {
                rows &= self.resting(rotation, lane);
            }
            self.slide(rotation, lane - 1, rows);
            self.slide(rotation, lane + 1, rows);
            if self.piece != Piece::O {
                for (turn, offsets) in TURNS.into_iter().zip(&kicks[self.piece as usize][rotation])
                {
                    self.turn((rotation + turn as usize) % 4, lane, rows, turn, offsets);
                }
            }
        }
    }

    #[inline]
    fn slide(&mut self, rotation: usize, lane: usize, rows: u64) {
        let rows = rows & self.fits[rotation][lane];
        self.slid[rotation][lane] |= rows;
        self.enter(rotation, lane, rows);
    }

    /// Each row takes the first offset that fits it.
    #[inline]
    fn turn(&mut self, to: usize, lane: usize, mut rows: u64, turn: Turn, offsets: &[(i8, i8)]) {
        for &(dx, dy) in offsets {
            let lane = lane.wrapping_add_signed(dx.into()) % LANES;
            let kicked = rows.rotate_right(dy as u32) & self.fits[to][lane];
            if self.piece == Piece::T {
                let is_far = turn != Turn::Half && dx.abs() == 1 && dy.abs() == 2;
                (if is_far { &mut self.kicked_far } else { &mut self.turned })[to][lane] |= kicked;
            }
            self.enter(to, lane, kicked);
            rows &= !kicked.rotate_left(dy as u32);
            if rows == 0 {
                return;
            }
        }
    }

    #[inline]
    fn enter(&mut self, rotation: usize, lane: usize, rows: u64) {
        let new = rows & !self.reached[rotation][lane];
        self.reached[rotation][lane] |= new;
        self.fresh[rotation][lane] |= new;
        self.fresh_lanes |= u64::from(new != 0) << (rotation * LANES + lane);
    }

    #[inline]
    fn resting(&self, rotation: usize, lane: usize) -> u64 {
        self.fits[rotation][lane] & !(self.fits[rotation][lane] >> 1)
    }

    /// Where those of `rows` that are in the air come to rest.
    #[inline]
    fn fall(&self, rotation: usize, lane: usize, rows: u64) -> u64 {
        let fits = self.fits[rotation][lane];
        ((fits + (rows & fits >> 1)) & !fits) >> 1
    }

    fn list_plain(&self, landings: &mut Vec<Landing>) {
        let mut landed = Masks::default();
        for rotation in 0..4 {
            let origin = Placement { piece: self.piece, rotation: rotation as u8, x: 0, y: 0 };
            let twin = Landing::new(origin, Spin::None).at;
            for lane in 1..LANES {
                let reached = self.reached[rotation][lane];
                let rows =
                    reached & self.resting(rotation, lane) | self.fall(rotation, lane, reached);
                landed[usize::from(twin.rotation)][(lane as i8 + twin.x) as usize] |=
                    rows << -twin.y;
            }
        }
        for (rotation, lanes) in landed.iter().enumerate() {
            for (lane, &rows) in lanes.iter().enumerate() {
                self.list(rotation, lane, rows, Spin::None, landings);
            }
        }
    }

    fn list_spins(&self, empty: &Empty, landings: &mut Vec<Landing>) {
        for lane in 0..LANES {
            // Clockwise from the top left, so rotation r points between corners r and r + 1.
            let (left, right) = (empty[lane], empty[lane + 2]);
            let corners @ [a, b, c, d] = [!(left << 2), !(right << 2), !right, !left];
            let tight = a & b & (c | d) | c & d & (a | b);
            for rotation in 0..4 {
                let front = corners[rotation] & corners[(rotation + 1) % 4];
                let resting = self.resting(rotation, lane);
                let [slid, near, far] = [&self.slid, &self.turned, &self.kicked_far]
                    .map(|masks| masks[rotation][lane] & resting);
                let fallen = self.fall(rotation, lane, self.reached[rotation][lane]);
                for (rows, spin) in [
                    (slid | fallen | (near | far) & !tight, Spin::None),
                    (tight & near & !front, Spin::Mini),
                    (tight & (far | near & front), Spin::Full),
                ] {
                    self.list(rotation, lane, rows, spin, landings);
                }
            }
        }
    }

    #[inline]
    fn list(&self, rotation: usize, lane: usize, mut rows: u64, spin: Spin, to: &mut Vec<Landing>) {
        while rows != 0 {
            let (x, y) = (lane as i8 - MARGIN, FLOOR_BIT - rows.trailing_zeros() as i8);
            let at = Placement { piece: self.piece, rotation: rotation as u8, x, y };
            to.push(Landing { at, spin });
            rows &= rows - 1;
        }
    }
}
