//! Where a piece starts, and how it gets down from there.

use fearless_simd::prelude::*;
use twinwell_sim::Placement;

use crate::{
    grid::{row_bit, rows_from},
    lanes::Lanes,
    shapes::corner,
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
    pub(crate) fn by_keys(can_sink: bool) -> Self {
        if can_sink { Self::Instant } else { Self::Never }
    }

    /// Adds the rows that a piece in these can get down to and move on from.
    #[inline(always)]
    pub(crate) fn settled<S: Simd, V: Lanes<S>>(self, fits: V, rows: V) -> V {
        match self {
            Self::Never => rows,
            Self::Stepwise => rows | fallen(fits, rows),
            Self::Instant | Self::Forced => rows | fallen(fits, rows) & resting(fits),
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

/// The rows that pieces in `rows` pass on their way down.
#[inline(always)]
pub(crate) fn fallen<S: Simd, V: Lanes<S>>(fits: V, rows: V) -> V {
    fits & !(fits + rows)
}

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
        let (x, y) = corner(at);
        let (row, headroom) = (V::all(simd, row_bit(y)), V::all(simd, rows_from(at.y)));
        Self {
            rotation: at.rotation.into(),
            x: x as usize,
            row,
            headroom,
        }
    }

    /// Starts one lane from the same placement in another row.
    #[inline(always)]
    pub(crate) fn set_lane<S: Simd>(&mut self, lane: usize, at: Placement)
    where
        V: Lanes<S>,
    {
        (self.row[lane], self.headroom[lane]) =
            (V::lane(row_bit(corner(at).1)), V::lane(rows_from(at.y)));
    }
}
