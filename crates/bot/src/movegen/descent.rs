//! Where a piece starts, and how it gets down from there.

use fearless_simd::prelude::*;
use twinwell_sim::Placement;

use super::{
    grid::{row_bit, rows_from},
    kicks::corner,
    lanes::Lanes,
};

/// How a piece gets lower before its hard drop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Descent {
    Never,
    /// By a soft drop all the way down.
    Instant,
    /// One row at a time.
    Stepwise,
    /// Gravity takes it all the way down before each move.
    Forced,
}

impl Descent {
    pub(crate) fn by_keys(can_sonic_drop: bool) -> Self {
        if can_sonic_drop {
            Self::Instant
        } else {
            Self::Never
        }
    }

    /// Adds the rows that a piece in these can get down to and move on from.
    #[inline(always)]
    pub(crate) fn settled<S: Simd, V: Lanes<S>>(self, fits: V, rows: V) -> V {
        match self {
            Self::Never => rows,
            Self::Stepwise => rows | fallen(fits, rows),
            Self::Instant | Self::Forced => rows | (fallen(fits, rows) & resting(fits)),
        }
    }

    /// Those of `rows` from which a key can move the piece.
    #[inline(always)]
    pub(crate) fn movable<S: Simd, V: Lanes<S>>(self, fits: V, rows: V) -> V {
        if self == Self::Forced {
            rows & resting(fits)
        } else {
            rows
        }
    }
}

/// The rows that pieces in `rows` pass on their way down. `fits` has the rows where the piece fits.
///
/// Lower rows are higher bits, so the addition's carry runs down through the free rows and clears
/// them. It stops at the first row where the piece does not fit.
#[inline(always)]
pub(crate) fn fallen<S: Simd, V: Lanes<S>>(fits: V, rows: V) -> V {
    fits & !(fits + rows)
}

/// The rows where a piece fits, and would not fit one row lower.
#[inline(always)]
pub(crate) fn resting<S: Simd, V: Lanes<S>>(fits: V) -> V {
    fits & !(fits >> 1)
}

/// Where a piece begins.
#[derive(Clone, Copy)]
pub(crate) struct Start<V> {
    pub(crate) rotation: usize,
    pub(crate) x: usize,
    pub(crate) row: V,
    /// The rows of its box, and all above.
    pub(crate) headroom: V,
}

impl<V> Start<V> {
    #[inline(always)]
    pub(crate) fn new<S: Simd>(simd: S, at: Placement) -> Self
    where
        V: Lanes<S>,
    {
        let corner = corner(at);
        Self {
            rotation: at.rotation.into(),
            x: corner.x as usize,
            row: V::all(simd, row_bit(corner.y)),
            headroom: V::all(simd, rows_from(at.y)),
        }
    }

    /// Starts one lane from the same placement in another row.
    #[inline(always)]
    pub(crate) fn set_lane<S: Simd>(&mut self, lane: usize, at: Placement)
    where
        V: Lanes<S>,
    {
        self.row[lane] = V::lane(row_bit(corner(at).y));
        self.headroom[lane] = V::lane(rows_from(at.y));
    }
}
