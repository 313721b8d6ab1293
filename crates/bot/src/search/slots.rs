//! Slots that wait for a T-spin.
//!
//! A slot has a roof, so it looks like a hole. To avoid that penalty, a T is played into the slot
//! before the stack is judged.

use fearless_simd::prelude::*;

use super::weights::Weights;
use crate::movegen::{
    grid::{self, WIDTH},
    lanes::{Lanes, Tall, any_lane, by_count},
};

/// Scores each lane's best slot, and plays a T into it if that clears rows. Then does so again.
#[inline(always)]
pub(super) fn spin_into_slots<S: Simd>(
    columns: &mut [Tall<S>; WIDTH],
    coming_ts: Tall<S>,
    weights: &Weights,
) -> Tall<S> {
    let simd = coming_ts.token();
    let mut score = Tall::all(simd, 0);
    // Every lane looks for a first slot, and those that clear with it look for a second.
    let mut is_looking = score.is_zero();
    for earlier_slots in 0..2 {
        let Some(slot) = best_slot(columns) else {
            break;
        };
        let lines = slot.full_rows.count_ones();
        let mut worth = by_count(
            lines,
            [weights.single_slot, weights.double_slot],
            weights.bare_slot,
        );
        let clears = is_looking & !lines.is_zero();
        worth +=
            Tall::splat(simd, weights.slot_with_t).only(clears & coming_ts.simd_gt(earlier_slots));
        score +=
            (worth + weights.second_slot * earlier_slots).only(is_looking & !slot.row.is_zero());
        if !any_lane(clears) {
            break;
        }
        let stem = slot.row.only(clears);
        let bar = slot.row.only(clears) >> 1;
        for (x, column) in columns.iter_mut().enumerate() {
            let distance = (slot.x - x as i32).abs();
            *column |= stem.only(distance.is_zero()) | bar.only(distance.simd_lt(2));
        }
        grid::remove_rows(columns, slot.full_rows.only(clears));
        is_looking = clears;
    }
    score
}

/// A place where a T can be turned in under a roof to point down.
struct Slot<S: Simd> {
    /// The column and row of the T's lowest cell. The row is zero in a lane with no slot.
    x: Tall<S>,
    row: Tall<S>,
    full_rows: Tall<S>,
}

/// The slot that clears the most rows, if any lane has one.
#[inline(always)]
fn best_slot<S: Simd>(columns: &[Tall<S>; WIDTH]) -> Option<Slot<S>> {
    let simd = columns[0].token();
    let mut best = None;
    let zero = Tall::all(simd, 0);
    let mut tops = [zero; WIDTH];
    // Filled squares with an empty one over them, and a filled one over that.
    let mut notches = [zero; WIDTH];
    for (x, &column) in columns.iter().enumerate() {
        tops[x] = column.top();
        notches[x] = column & !(column << 1) & column << 2;
    }
    for x in 1..WIDTH - 1 {
        let roofed = (tops[x - 1] & notches[x + 1]) | (tops[x + 1] & notches[x - 1]);
        let row = roofed & !columns[x].filled_down();
        if !row.any() {
            continue;
        }
        let mut full_rows = row | row >> 1;
        for &column in columns[..x - 1].iter().chain(&columns[x + 2..]) {
            full_rows &= column;
        }
        let best = best.get_or_insert(Slot {
            x: zero,
            row: zero,
            full_rows: zero,
        });
        let is_better = !row.is_zero()
            & (best.row.is_zero() | full_rows.count_ones().simd_gt(best.full_rows.count_ones()));
        best.x = is_better.select(Tall::splat(simd, x as i32), best.x);
        best.row = is_better.select(row, best.row);
        best.full_rows = is_better.select(full_rows, best.full_rows);
    }
    best
}
