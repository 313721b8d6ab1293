//! Which of a T's landings are spins.

use fearless_simd::prelude::*;
use twinwell_sim::Piece;

use crate::{
    flood::Flood,
    grid::WIDTH,
    lanes::{Lanes, Tall},
    shapes::Shapes,
};

/// Masks like the flood's, by rotation and column.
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
        let (mut tight, mut fronted, mut anywhere) = ([[zero; WIDTH]; 4], [[zero; WIDTH]; 4], zero);
        let mut walled = [!zero; WIDTH + 2];
        walled[1..=WIDTH].copy_from_slice(columns);
        for (rotation, shape) in shapes.all.iter().enumerate() {
            let (inset, bottom) = (shape.corner.0 as usize, shape.corner.1 as u32);
            for x in 0..shape.places {
                let (left, right) = (walled[x + 1 - inset], walled[x + 3 - inset]);
                // Clockwise from the top left, so rotation r points between corners r and r + 1.
                let corners @ [a, b, c, d] = [
                    left << (2 - bottom),
                    right << (2 - bottom),
                    right >> bottom,
                    left >> bottom,
                ];
                tight[rotation][x] =
                    (a & b & (c | d) | c & d & (a | b)) & flood.resting(rotation, x);
                fronted[rotation][x] = corners[rotation] & corners[(rotation + 1) % 4];
                anywhere |= tight[rotation][x];
            }
        }
        anywhere.any().then_some(Self { tight, fronted })
    }

    /// The landings that can be a spin of either kind, and those that can be a full one.
    #[inline(always)]
    pub(crate) fn spins(
        &self,
        flood: &Flood<S, Tall<S>>,
        rotation: usize,
        x: usize,
    ) -> [Tall<S>; 2] {
        let ([near, far], tight) = (flood.turned_into(rotation, x), self.tight[rotation][x]);
        [
            tight & (near | far),
            tight & (far | near & self.fronted[rotation][x]),
        ]
    }
}
