//! What a placement earns, and how promising the well is afterwards, for eight wells at once.

use fearless_simd::prelude::*;

use crate::{
    Weights,
    grid::WIDTH,
    lanes::{Lanes, Tall},
    position::{Clear, Placed, Wells},
    slots,
};

type Columns<S> = [Tall<S>; WIDTH];

/// Stacks count as high, and then as perilous, above these rows.
const HIGH_ROW: i32 = 8;
const PERILOUS_ROW: i32 = 13;
const SPAWN_ROW: i32 = 20;
/// Worse than any other flaw, since the next piece may not fit.
const IN_THE_SPAWN: i32 = -50_000;
const WALL_ROWS: i32 = 40;

/// `patience` is how many placements of the plan are still to come.
#[inline(always)]
pub(crate) fn clear<S: Simd>(
    placed: &Placed<S>,
    clear: &Clear<S>,
    patience: i32,
    weights: &Weights,
) -> Tall<S> {
    let (lines, simd) = (clear.lines, clear.lines.token());
    let mut kind = Tall::splat(simd, weights.quad);
    for (count, weight) in [
        (1, weights.single),
        (2, weights.double),
        (3, weights.triple),
    ] {
        kind = lines.simd_eq(count).select(Tall::splat(simd, weight), kind);
    }
    let mut spin = Tall::splat(simd, weights.spin_triple);
    for (count, weight) in [(1, weights.spin_single), (2, weights.spin_double)] {
        spin = lines.simd_eq(count).select(Tall::splat(simd, weight), spin);
    }
    spin = placed.full_spin.is_zero().select(
        Tall::splat(simd, weights.mini_spin),
        spin - weights.wasted_t,
    );
    placed
        .any_spin
        .is_zero()
        .select(kind, spin)
        .only(!lines.is_zero())
        + clear.attack * (weights.attack + weights.early_attack * patience)
        + clear.cancelled_lines * weights.cancelled_line
}

/// A well's score, in two parts.
pub(crate) struct Judgement<S: Simd> {
    /// From its height, which is a risk even on the way to something better.
    pub(crate) danger: Tall<S>,
    pub(crate) promise: Tall<S>,
}

/// `coming_ts` counts those in hold and the previews. Without `can_spin`, a slot is only a hole.
#[inline(always)]
pub(crate) fn wells<S: Simd>(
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
    let (middle, waiting) = (d | e | f | g, wells.waiting_lines.min(20));
    let highest = height(middle | a | b | c | h | i | j) + wells.risen_rows + waiting;
    let middle = height(middle) + wells.risen_rows;
    let high = (highest - HIGH_ROW).clamp(0, 30);
    let perilous = (middle + waiting - PERILOUS_ROW).clamp(0, 30);
    highest * weights.height
        + high * high * weights.high_squared
        + perilous * perilous * weights.perilous_squared
        + Tall::splat(middle.token(), IN_THE_SPAWN).only(middle.simd_gt(SPAWN_ROW))
}

#[inline(always)]
fn holes<S: Simd>(columns: &Columns<S>, weights: &Weights) -> Tall<S> {
    let zero = Tall::all(columns[0].token(), 0);
    let (mut solid, mut rows) = ([!zero; WIDTH + 2], zero);
    for x in 0..WIDTH {
        solid[x + 1] = columns[x].filled_down();
        rows |= solid[x + 1] ^ columns[x];
    }
    if !rows.any() {
        return zero;
    }
    let (mut cavities, mut overhangs, mut cover, mut digging) = (zero, zero, zero, zero);
    for (x, &column) in columns.iter().enumerate() {
        let holes = solid[x + 1] ^ column;
        // A shaft of garbage opens all at once, so it counts once however deep it is.
        cavities += (holes & column << 1).count_ones();
        overhangs -= (!(holes & !(solid[x] & solid[x + 2])).is_zero()).to_vector();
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

#[inline(always)]
fn surface<S: Simd>(columns: &Columns<S>, weights: &Weights) -> Tall<S> {
    let simd = columns[0].token();
    let (zero, wall) = (Tall::all(simd, 0), Tall::splat(simd, WALL_ROWS));
    let (mut heights, mut lowest) = ([zero; WIDTH], wall << 4);
    for x in 0..WIDTH {
        heights[x] = height(columns[x]);
        lowest = lowest.min(heights[x] << 4 | x as i32);
    }
    // The lowest column is meant to be deep, so the rest is judged as if it were not there.
    let (well, mut ready) = (lowest & 15, !zero);
    for (x, &column) in columns.iter().enumerate() {
        ready &= well.simd_eq(x as i32).select(!column.filled_down(), column);
    }
    let from_wall = well.min(Tall::splat(simd, WIDTH as i32 - 1) - well);
    let mut score = ready.count_ones().min(4) * weights.ready_row;
    for (distance, weight) in [
        (0, weights.well_at_wall),
        (1, weights.well_near_wall),
        (2, weights.well_off_centre),
    ] {
        score += Tall::splat(simd, weight).only(from_wall.simd_eq(distance));
    }

    // A wall counts as a step down into the first column and up out of the last.
    let (mut steps, mut squares, mut pits) = (zero, zero, zero);
    let (mut last, mut last_drop) = (well.is_zero().select(heights[1], heights[0]), wall);
    for x in 1..WIDTH - 1 {
        let next = well.simd_gt(x as i32).select(heights[x], heights[x + 1]);
        let size = (next - last).abs();
        steps += size;
        squares += size.min(6) * size.min(6);
        pits += pit_rows(last_drop, next - last);
        (last, last_drop) = (next, last - next);
    }
    let mut edges = zero;
    for x in 1..WIDTH {
        edges += (columns[x - 1] ^ columns[x]).count_ones();
    }
    score
        + steps * weights.step
        + squares * weights.step_squared
        + (pits + pit_rows(last_drop, wall)) * weights.pit_row
        + edges * weights.side_edge
}

/// How far a column lies below both neighbours, past the one row that most pieces can fill.
#[inline(always)]
fn pit_rows<S: Simd>(drop_in: Tall<S>, rise_out: Tall<S>) -> Tall<S> {
    (drop_in.min(rise_out) - 1).max(0)
}
