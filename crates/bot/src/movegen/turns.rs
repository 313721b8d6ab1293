//! Tries a turn's kicks from every column.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::{
    grid::WIDTH,
    kicks::{Kick, Turning, usual_kicks},
    lanes::Lanes,
};

/// No kick moves a shape's left cell further than this.
pub(super) const MARGIN: usize = 3;
/// Masks by the column of the shape's left cell. A margin on each side takes the kicks that would
/// leave the board, so that no index needs a check.
pub(super) type Columns<V> = [V; WIDTH + 2 * MARGIN];
/// The indices of [`Columns`] that are on the board.
pub(super) const COLUMNS: Range<usize> = MARGIN..MARGIN + WIDTH;

/// From each of `rows`, tries the kicks in order until one `fits`. Every place that it tries is
/// added to `tried`: to the first mask after a near kick or none, and to the second after a far one.
#[inline(never)]
pub(super) fn try_kicks<S: Simd, V: Lanes<S>>(
    simd: S,
    turning: &Turning,
    rows: &[V; WIDTH],
    fits: &Columns<V>,
    tried: &mut [Columns<V>; 2],
) {
    simd.vectorize(
        #[inline(always)]
        || match (turning.is_usual, turning.from, turning.to) {
            (true, 0, 1) => try_usual::<S, V, 0, 1>(rows, fits, tried),
            (true, 0, 3) => try_usual::<S, V, 0, 3>(rows, fits, tried),
            (true, 1, 0) => try_usual::<S, V, 1, 0>(rows, fits, tried),
            (true, 1, 2) => try_usual::<S, V, 1, 2>(rows, fits, tried),
            (true, 2, 1) => try_usual::<S, V, 2, 1>(rows, fits, tried),
            (true, 2, 3) => try_usual::<S, V, 2, 3>(rows, fits, tried),
            (true, 3, 0) => try_usual::<S, V, 3, 0>(rows, fits, tried),
            (true, 3, 2) => try_usual::<S, V, 3, 2>(rows, fits, tried),
            _ => {
                let mut rows = *rows;
                for &kick in &turning.kicks {
                    for (x, rows) in rows.iter_mut().enumerate() {
                        try_kick(kick, x, rows, fits, tried);
                    }
                }
            }
        },
    );
}

#[inline(always)]
fn try_usual<S: Simd, V: Lanes<S>, const FROM: usize, const TO: usize>(
    rows: &[V; WIDTH],
    fits: &Columns<V>,
    tried: &mut [Columns<V>; 2],
) {
    let kicks = const { usual_kicks(FROM, TO) };
    // Written out, so that every index is a constant and these stay in registers.
    let mut new = [[V::all(rows[0].token(), 0); _]; 2];
    macro_rules! from_columns {
        ($($x:literal)*) => {$(
            let mut unplaced = rows[$x];
            for kick in kicks {
                try_kick(kick, $x, &mut unplaced, fits, &mut new);
            }
        )*};
    }
    from_columns!(0 1 2 3 4 5 6 7);
    // On end, the piece is only two wide.
    if FROM % 2 == 1 {
        from_columns!(8);
    }
    for x in COLUMNS.take(8 + TO % 2) {
        tried[0][x] |= new[0][x];
        tried[1][x] |= new[1][x];
    }
}

/// Leaves in `rows` those that the kick does not fit.
#[inline(always)]
fn try_kick<S: Simd, V: Lanes<S>>(
    kick: Kick,
    x: usize,
    rows: &mut V,
    fits: &Columns<V>,
    tried: &mut [Columns<V>; 2],
) {
    // The `min` changes nothing, but shows the compiler that the index is in range.
    let x = x + MARGIN
        .wrapping_add_signed(kick.right.into())
        .min(2 * MARGIN);
    let distance = u32::from(kick.up.unsigned_abs());
    let (kicked, fitting) = if kick.up > 0 {
        (*rows >> distance, fits[x] << distance)
    } else {
        (*rows << distance, fits[x] >> distance)
    };
    tried[usize::from(kick.is_far)][x] |= kicked;
    *rows &= !fitting;
}
