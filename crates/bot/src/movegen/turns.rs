//! Tries a turn's kicks from every column.

use fearless_simd::prelude::*;

use crate::{
    flood::{COLUMNS, Columns, MARGIN},
    grid::WIDTH,
    lanes::Lanes,
    shapes::{Kick, Turning},
};

/// A quarter turn of a piece with a box of three, as [`Shapes`](crate::shapes::Shapes) measures it.
/// Known to the compiler, these take less than half the work of any others.
pub(crate) const fn usual_kicks(from: usize, to: usize) -> [Kick; 5] {
    let side = if from == 1 || to == 3 { 1 } else { -1 };
    let rise = if from % 2 == 1 { -1 } else { 1 };
    let (right, up) = (
        (to == 1) as i8 - (from == 1) as i8,
        (to == 0) as i8 - (from == 0) as i8,
    );
    [
        Kick {
            right,
            up,
            is_far: false,
        },
        Kick {
            right: right + side,
            up,
            is_far: false,
        },
        Kick {
            right: right + side,
            up: up + rise,
            is_far: false,
        },
        Kick {
            right,
            up: up - 2 * rise,
            is_far: false,
        },
        Kick {
            right: right + side,
            up: up - 2 * rise,
            is_far: true,
        },
    ]
}

/// Each of `rows` tries kicks until one `fits`. All that it tries are added to `tried`, by whether
/// the kick is far.
#[inline(never)]
pub(crate) fn try_kicks<S: Simd, V: Lanes<S>>(
    simd: S,
    (from, turning): (usize, &Turning),
    rows: &[V; WIDTH],
    fits: &Columns<V>,
    tried: &mut [Columns<V>; 2],
) {
    simd.vectorize(
        #[inline(always)]
        || match (turning.is_usual, from, turning.to) {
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
            let mut left = rows[$x];
            for kick in kicks {
                try_kick(kick, $x, &mut left, fits, &mut new);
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
