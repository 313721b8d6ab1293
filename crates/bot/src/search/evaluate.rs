//! What a placement earns, and how promising the well is afterwards, for eight wells at once.

use fearless_simd::prelude::*;

use super::{
    position::{Earnings, Placed, Wells},
    slots,
    weights::Weights,
};
use crate::movegen::{
    grid::WIDTH,
    lanes::{Lanes, Tall, by_count},
};

type Columns<S> = [Tall<S>; WIDTH];

/// Stacks count as high, and then as perilous, above these rows.
const HIGH_ROW: i32 = 8;
const PERILOUS_ROW: i32 = 13;
const SPAWN_ROW: i32 = 20;
/// Worse than any other flaw, since the next piece may not fit.
const IN_THE_SPAWN: i32 = -50_000;
const WALL_ROWS: i32 = 40;

/// What a clear earns. `pieces_left` is how many placements of the plan are still to come.
#[inline(always)]
pub(super) fn clear<S: Simd>(
    placed: &Placed<S>,
    earnings: &Earnings<S>,
    pieces_left: i32,
    weights: &Weights,
) -> Tall<S> {
    let lines = earnings.lines;
    let plain = by_count(
        lines,
        [weights.single, weights.double, weights.triple],
        weights.quad,
    );
    let full_spin = by_count(
        lines,
        [weights.spin_single, weights.spin_double],
        weights.spin_triple,
    );
    let mini_spin = Tall::splat(lines.token(), weights.mini_spin);
    let spin = placed
        .spins
        .full
        .is_zero()
        .select(mini_spin, full_spin - weights.wasted_t);
    let kind = placed.spins.any.is_zero().select(plain, spin);

    kind.only(!lines.is_zero())
        + earnings.attack * (weights.attack + weights.early_attack * pieces_left)
        + earnings.cancelled_lines * weights.cancelled_line
}

/// A well's score, in two parts.
pub(super) struct Judgement<S: Simd> {
    /// From its height, which is a risk even on the way to something better.
    pub(super) danger: Tall<S>,
    /// From its shape, and the combo and back-to-back that it could continue.
    pub(super) promise: Tall<S>,
}

/// `coming_ts` counts those in hold and the previews. Without `can_spin`, a slot is only a hole.
#[inline(always)]
pub(super) fn wells<S: Simd>(
    wells: &Wells<S>,
    coming_ts: Tall<S>,
    can_spin: bool,
    weights: &Weights,
) -> Judgement<S> {
    let mut columns = wells.columns;
    let mut promise =
        wells.back_to_back * weights.back_to_back + wells.combo.min(6) * weights.combo;
    if can_spin {
        promise += slots::spin_into_slots(&mut columns, coming_ts, weights);
    }
    promise += holes(&columns, weights) + surface(&columns, weights);
    Judgement {
        danger: danger(wells, weights),
        promise,
    }
}

/// The rows up to a column's highest cell.
#[inline(always)]
fn height<S: Simd>(column: Tall<S>) -> Tall<S> {
    column.filled_down().count_ones() - 1
}

#[inline(always)]
fn danger<S: Simd>(wells: &Wells<S>, weights: &Weights) -> Tall<S> {
    // Pieces spawn over the middle, so only there does height end the round.
    let [a, b, c, d, e, f, g, h, i, j] = wells.columns;
    let middle = d | e | f | g;
    let waiting = wells.waiting_lines.min(20);
    let highest = height(middle | a | b | c | h | i | j) + wells.risen_rows + waiting;
    let middle = height(middle) + wells.risen_rows;
    let high = (highest - HIGH_ROW).clamp(0, 30);
    let perilous = (middle + waiting - PERILOUS_ROW).clamp(0, 30);
    highest * weights.height
        + high * high * weights.high_squared
        + perilous * perilous * weights.perilous_squared
        + Tall::splat(middle.token(), IN_THE_SPAWN).only(middle.simd_gt(SPAWN_ROW))
}

/// The cost of the empty squares that have a filled one above them.
#[inline(always)]
fn holes<S: Simd>(columns: &Columns<S>, weights: &Weights) -> Tall<S> {
    let zero = Tall::all(columns[0].token(), 0);
    // Each column as it would be with its holes filled, between two walls.
    let mut solid = [!zero; WIDTH + 2];
    // The rows that have a hole.
    let mut rows = zero;
    for x in 0..WIDTH {
        solid[x + 1] = columns[x].filled_down();
        rows |= solid[x + 1] ^ columns[x];
    }
    if !rows.any() {
        return zero;
    }
    let mut cavities = zero;
    let mut overhangs = zero;
    let mut cover = zero;
    let mut digging = zero;
    for (x, &column) in columns.iter().enumerate() {
        let holes = solid[x + 1] ^ column;
        // A shaft of garbage opens all at once, so it counts once however deep it is.
        cavities += (holes & column << 1).count_ones();
        let open_to_the_side = holes & !(solid[x] & solid[x + 2]);
        // A true lane is -1, so this adds one.
        overhangs -= (!open_to_the_side.is_zero()).to_vector();
        // The cells in the six rows over the column's highest hole.
        cover += (column & (holes.top() - (holes.top() >> 6))).count_ones();
        // Digging starts at the highest hole.
        digging |= column.only(!(holes & rows.top()).is_zero());
    }
    cavities * weights.cavity
        + overhangs * weights.overhang
        + cover * weights.cover
        + rows.count_ones() * weights.holed_row
        + (digging & (rows.top() - 1)).count_ones() * weights.digging_row
}

/// Scores the outline of the stack. Its lowest column is the gap that an I piece will fill. That
/// one is meant to be deep, so the rest is judged as if it were not there.
#[inline(always)]
fn surface<S: Simd>(columns: &Columns<S>, weights: &Weights) -> Tall<S> {
    let simd = columns[0].token();
    let mut heights = [Tall::all(simd, 0); WIDTH];
    // A column's height above its index, so that the least of them tells which is lowest.
    let mut lowest = Tall::splat(simd, WALL_ROWS << 4);
    for x in 0..WIDTH {
        heights[x] = height(columns[x]);
        lowest = lowest.min(heights[x] << 4 | x as i32);
    }
    let gap_x = lowest & 15;

    let mut edges = Tall::all(simd, 0);
    for x in 1..WIDTH {
        edges += (columns[x - 1] ^ columns[x]).count_ones();
    }
    gap(columns, gap_x, weights) + bumpiness(&heights, gap_x, weights) + edges * weights.side_edge
}

/// Scores where the gap is, and how many rows wait only for it.
#[inline(always)]
fn gap<S: Simd>(columns: &Columns<S>, gap_x: Tall<S>, weights: &Weights) -> Tall<S> {
    let simd = gap_x.token();
    let mut ready_rows = !Tall::all(simd, 0);
    for (x, &column) in columns.iter().enumerate() {
        ready_rows &= gap_x
            .simd_eq(x as i32)
            .select(!column.filled_down(), column);
    }
    let from_wall = gap_x.min(Tall::splat(simd, WIDTH as i32 - 1) - gap_x);
    let by_place = [
        weights.well_at_wall,
        weights.well_near_wall,
        weights.well_off_centre,
    ];
    ready_rows.count_ones().min(4) * weights.ready_row + by_count(from_wall + 1, by_place, 0)
}

/// The cost of steps and pits among the columns other than the gap.
#[inline(always)]
fn bumpiness<S: Simd>(heights: &Columns<S>, gap_x: Tall<S>, weights: &Weights) -> Tall<S> {
    let zero = Tall::all(gap_x.token(), 0);
    let wall = Tall::splat(gap_x.token(), WALL_ROWS);
    let mut steps = zero;
    let mut squares = zero;
    let mut pits = zero;

    // A wall counts as a step down into the first column and up out of the last.
    let mut last = gap_x.is_zero().select(heights[1], heights[0]);
    let mut last_drop = wall;
    for x in 1..WIDTH - 1 {
        let next = gap_x.simd_gt(x as i32).select(heights[x], heights[x + 1]);
        let size = (next - last).abs();
        steps += size;
        squares += size.min(6) * size.min(6);
        pits += pit_rows(last_drop, next - last);
        last_drop = last - next;
        last = next;
    }
    pits += pit_rows(last_drop, wall);
    steps * weights.step + squares * weights.step_squared + pits * weights.pit_row
}

/// How far a column lies below both neighbours, past the one row that most pieces can fill.
#[inline(always)]
fn pit_rows<S: Simd>(drop_in: Tall<S>, rise_out: Tall<S>) -> Tall<S> {
    (drop_in.min(rise_out) - 1).max(0)
}
