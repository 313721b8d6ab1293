//! Every landing that keys can reach, found for all rows of a column, in many boards, at once.
//!
//! It is a flood fill. A mask has a bit for each row that a shape's lowest cell can be in, and a
//! lane for each board. There is one mask for each rotation and column. Shifts, drops and turns
//! spread the reached bits from mask to mask, until nothing new is reached.

use fearless_simd::prelude::*;

use super::{
    descent::{Descent, Start, fallen, resting},
    grid::WIDTH,
    lanes::{Lanes, each_bit},
    shapes::Shapes,
    turns::{COLUMNS, Columns, MARGIN, try_kicks},
};

/// The order in which rotations turn. The last two get the turns from both of their neighbours
/// before they turn themselves, which saves passes.
const TURNING_ORDER: [usize; 4] = [0, 2, 1, 3];

/// Its masks are by rotation. An index such as `rotation & 3` spares a bounds check.
pub(crate) struct Flood<S, V> {
    simd: S,
    shapes: &'static Shapes,
    descent: Descent,
    /// Where the shape overlaps nothing.
    fits: [Columns<V>; 4],
    reached: [Columns<V>; 4],
    /// Reached, and already turned from.
    turned_from: [[V; WIDTH]; 4],
    /// Tried by a turn: with a near kick or none, and with a far one.
    turned_into: [[Columns<V>; 2]; 4],
}

impl<S: Simd, V: Lanes<S>> Flood<S, V> {
    #[inline(always)]
    pub(crate) fn new(simd: S, shapes: &'static Shapes) -> Self {
        let zero = V::all(simd, 0);
        Self {
            simd,
            shapes,
            descent: Descent::Never,
            fits: [[zero; _]; 4],
            reached: [[zero; _]; 4],
            turned_from: [[zero; _]; 4],
            turned_into: [[[zero; _]; 2]; 4],
        }
    }

    /// Starts afresh on these boards.
    #[inline(always)]
    pub(crate) fn begin(&mut self, columns: &[V; WIDTH], start: &Start<V>, descent: Descent) {
        let zero = V::all(self.simd, 0);
        let mut walled = [!zero; WIDTH + MARGIN];
        let mut stack = zero;
        for (wall, &column) in walled.iter_mut().zip(columns) {
            *wall = column;
            stack |= column;
        }
        // With nothing level with its box, a piece can drop from every column in every rotation.
        let is_free = (stack & start.headroom).is_zero()
            & V::Mask::splat(self.simd, descent != Descent::Forced);
        // One bit high above the stack, from which such a piece falls.
        let sky = V::splat(self.simd, V::Element::from(true)).only(is_free);
        self.descent = descent;
        for (rotation, shape) in self.shapes.all.iter().enumerate().take(4) {
            for x in 0..WIDTH {
                let mut blocked = if x < shape.places { zero } else { !zero };
                for (dx, dy) in shape.cells {
                    blocked |= walled[x + usize::from(dx & 3)] << u32::from(dy);
                }
                self.fits[rotation][MARGIN + x] = !blocked;
                self.reached[rotation][MARGIN + x] = sky & !blocked;
                self.turned_from[rotation][x] = sky;
                for masks in &mut self.turned_into[rotation] {
                    masks[MARGIN + x] = zero;
                }
            }
        }
        let rotation = start.rotation % self.shapes.all.len();
        let x = start.x;
        if x < WIDTH {
            let row = start.row.only(!is_free) & self.fits[rotation][MARGIN + x];
            self.reached[rotation][MARGIN + x] |= row;
        }
    }

    /// Moves on until every resting place is reached or no move finds anything new. If it
    /// `wants_spins`, it goes on until every turn has been tried.
    #[inline(always)]
    pub(crate) fn spread(&mut self, wants_spins: bool) {
        match self.descent {
            // Each gets a copy of its own, with no test of the descent in its loops.
            Descent::Stepwise => self.spread_by(Descent::Stepwise, wants_spins),
            Descent::Instant => self.spread_by(Descent::Instant, wants_spins),
            rare => self.spread_by(rare, wants_spins),
        }
    }

    #[inline(always)]
    fn spread_by(&mut self, descent: Descent, wants_spins: bool) {
        // These are sets of rotations: those that have places not yet turned from, those that a
        // turn has just led into, and those that may slide further.
        let mut unturned = (1 << self.shapes.all.len()) - 1;
        let mut entered = 0;
        let mut sliding = unturned;
        while sliding != 0 {
            for rotation in each_bit(std::mem::take(&mut sliding)) {
                sliding |= u64::from(self.slide(rotation & 3, descent)) << rotation;
            }
        }
        while unturned | entered != 0 && (wants_spins || self.misses_landings()) {
            for rotation in TURNING_ORDER {
                if entered >> rotation & 1 == 1 && self.take_in_turns(rotation) {
                    while self.slide(rotation, descent) {}
                    unturned |= 1 << rotation;
                }
                entered &= !(1 << rotation);
                if unturned >> rotation & 1 == 1 {
                    entered |= self.turn(rotation, descent, wants_spins);
                }
            }
            unturned = 0;
        }
    }

    /// Where a shape can lock, for a rotation that is one of the distinct ones.
    #[inline(always)]
    pub(crate) fn landings(&self, rotation: usize, x: usize) -> V {
        let mut rows = self.reached[rotation][MARGIN + x];
        if self.shapes.distinct == 2 {
            rows |= self.reached[rotation ^ 2][MARGIN + x];
        }
        if self.descent == Descent::Never {
            rows |= fallen(self.fits[rotation][MARGIN + x], rows);
        }
        rows & self.resting(rotation, x)
    }

    /// Where a shape would rest, if it could get there.
    #[inline(always)]
    pub(crate) fn resting(&self, rotation: usize, x: usize) -> V {
        resting(self.fits[rotation][MARGIN + x])
    }

    /// The rows that turns have tried: with a near kick or none, and with a far one. Those of them
    /// where the shape fits are where a turn ends.
    #[inline(always)]
    pub(crate) fn turned_into(&self, rotation: usize, x: usize) -> [V; 2] {
        [
            self.turned_into[rotation][0][MARGIN + x],
            self.turned_into[rotation][1][MARGIN + x],
        ]
    }

    #[inline(always)]
    fn misses_landings(&self) -> bool {
        let mut missing = V::all(self.simd, 0);
        for rotation in 0..self.shapes.distinct.min(4) {
            for x in 0..WIDTH {
                missing |= self.resting(rotation, x) ^ self.landings(rotation, x);
            }
            if missing.any() {
                return true;
            }
        }
        false
    }

    /// Shifts and drops towards the right wall, and then towards the left. Returns whether the way
    /// back opened new places to the right, so that another pass is needed.
    #[inline(always)]
    fn slide(&mut self, rotation: usize, descent: Descent) -> bool {
        let fits = &self.fits[rotation];
        let reached = &mut self.reached[rotation];
        let mut beside = V::all(self.simd, 0);
        let mut opened = V::all(self.simd, 0);
        for x in COLUMNS {
            reached[x] = descent.settled(fits[x], reached[x] | (beside & fits[x]));
            beside = descent.movable(fits[x], reached[x]);
        }
        for x in COLUMNS.rev().skip(1) {
            reached[x] |= descent.settled(fits[x], beside & fits[x]);
            beside = descent.movable(fits[x], reached[x]);
            opened |= beside & fits[x + 1] & !reached[x + 1];
        }
        opened.any()
    }

    /// Tries each turn from what is new in a rotation. Returns the rotations that it turned to.
    #[inline(always)]
    fn turn(&mut self, from: usize, descent: Descent, wants_spins: bool) -> u64 {
        let mut fresh = [V::all(self.simd, 0); WIDTH];
        let mut targets = 0;
        for (x, rows) in fresh.iter_mut().enumerate() {
            let fits = self.fits[from][MARGIN + x];
            let reached = self.reached[from][MARGIN + x];
            *rows = descent.movable(fits, reached) & !self.turned_from[from][x];
            self.turned_from[from][x] = reached;
        }
        for turning in &self.shapes.all[from].turns {
            let to = turning.to & 3;
            let mut unreached = V::all(self.simd, 0);
            for x in COLUMNS {
                unreached |= self.fits[to][x] ^ self.reached[to][x];
            }
            if wants_spins || unreached.any() {
                try_kicks(
                    self.simd,
                    turning,
                    &fresh,
                    &self.fits[to],
                    &mut self.turned_into[to],
                );
                targets |= 1 << to;
            }
        }
        targets
    }

    /// Returns whether any turn led to a new position in this rotation.
    #[inline(always)]
    fn take_in_turns(&mut self, rotation: usize) -> bool {
        let mut new = V::all(self.simd, 0);
        for x in 0..WIDTH {
            let [near, far] = self.turned_into(rotation, x);
            let entered = (near | far) & self.fits[rotation][MARGIN + x];
            new |= entered & !self.reached[rotation][MARGIN + x];
            self.reached[rotation][MARGIN + x] |= entered;
        }
        new.any()
    }
}
