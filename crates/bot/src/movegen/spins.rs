//! Which of a T's landings are spins.

use fearless_simd::prelude::*;
use twinwell_sim::{Piece, Spin};

use super::{
    flood::Flood,
    grid::WIDTH,
    lanes::{Lanes, Tall},
    shapes::Shapes,
};

/// The rows of one rotation and column in which a landing is a spin.
#[derive(Clone, Copy)]
pub(crate) struct Spins<S: Simd> {
    /// Mini or full.
    pub(crate) any: Tall<S>,
    pub(crate) full: Tall<S>,
}

impl<S: Simd> Spins<S> {
    #[inline(always)]
    pub(crate) fn none(simd: S) -> Self {
        let zero = Tall::all(simd, 0);
        Self {
            any: zero,
            full: zero,
        }
    }

    #[inline(always)]
    pub(crate) fn in_rows(self, rows: Tall<S>) -> Self {
        Self {
            any: self.any & rows,
            full: self.full & rows,
        }
    }

    /// The best spin in a lane.
    #[inline(always)]
    pub(crate) fn in_lane(&self, lane: usize) -> Spin {
        if self.full[lane] != 0 {
            Spin::Full
        } else if self.any[lane] != 0 {
            Spin::Mini
        } else {
            Spin::None
        }
    }
}

/// The solid corners of a T's box, in masks like the flood's, by rotation and column.
pub(crate) struct Corners<S: Simd> {
    /// Resting places with three solid corners.
    tight: [[Tall<S>; WIDTH]; 4],
    /// Places where both corners that the T points between are solid.
    fronted: [[Tall<S>; WIDTH]; 4],
}

impl<S: Simd> Corners<S> {
    /// `None` if the piece is no T, or has nowhere to spin.
    #[inline(always)]
    pub(crate) fn of_t(
        columns: &[Tall<S>; WIDTH],
        shapes: &Shapes,
        flood: &Flood<S, Tall<S>>,
    ) -> Option<Self> {
        if shapes.piece != Piece::T {
            return None;
        }
        let zero = Tall::all(columns[0].token(), 0);
        let mut tight = [[zero; WIDTH]; 4];
        let mut fronted = [[zero; WIDTH]; 4];
        let mut anywhere = zero;
        let mut walled = [!zero; WIDTH + 2];
        walled[1..=WIDTH].copy_from_slice(columns);
        for (rotation, shape) in shapes.all.iter().enumerate() {
            let inset = shape.corner.x as usize;
            let bottom = shape.corner.y as u32;
            for x in 0..shape.places {
                let left = walled[x + 1 - inset];
                let right = walled[x + 3 - inset];
                // Clockwise from the top left, so rotation r points between corners r and r + 1.
                let corners @ [a, b, c, d] = [
                    left << (2 - bottom),
                    right << (2 - bottom),
                    right >> bottom,
                    left >> bottom,
                ];
                let has_three = (a & b & (c | d)) | (c & d & (a | b));
                tight[rotation][x] = has_three & flood.resting(rotation, x);
                fronted[rotation][x] = corners[rotation] & corners[(rotation + 1) % 4];
                anywhere |= tight[rotation][x];
            }
        }
        anywhere.any().then_some(Self { tight, fronted })
    }

    #[inline(always)]
    pub(crate) fn spins(&self, flood: &Flood<S, Tall<S>>, rotation: usize, x: usize) -> Spins<S> {
        let [near, far] = flood.turned_into(rotation, x);
        let tight = self.tight[rotation][x];
        Spins {
            any: tight & (near | far),
            full: tight & (far | (near & self.fronted[rotation][x])),
        }
    }
}
