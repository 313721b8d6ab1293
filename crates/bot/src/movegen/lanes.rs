//! Vectors that hold the same column of several boards, one in each lane.
//!
//! No operation crosses lanes, and a vector is 256 bits on every processor, so all give one result.
//! Code that handles vectors is always inlined, as only then may it use the chosen instructions.

use fearless_simd::{i16x16, i32x8, mask32x8, prelude::*};

/// Runs `$work` with the widest vectors of `$level`. On x86-64 that is AVX2 or else SSE2, since
/// each further level would be one more copy of all the code.
macro_rules! with_vectors {
    ($level:expr, $simd:ident => $work:expr) => {{
        let level: fearless_simd::Level = $level;
        #[cfg(target_arch = "x86_64")]
        let result = match (level.as_avx2(), level.as_sse2()) {
            (Some($simd), _) => $work,
            (None, Some($simd)) => $work,
            (None, None) => unreachable!("every x86-64 has SSE2"),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $simd => $work);
        result
    }};
}
pub(crate) use with_vectors;

/// Eight whole columns, or eight numbers.
pub(crate) type Tall<S> = i32x8<S>;
/// The floor and lowest 15 rows of sixteen columns.
pub(crate) type Low<S> = i16x16<S>;

pub(crate) trait Lanes<S: Simd>: SimdInt<S> {
    /// As much of a `Grid`'s column as a lane holds.
    fn lane(column: u32) -> Self::Element;

    /// Writes the `kept` lanes to the start of `to`, which has room for eight.
    fn pack(column: Tall<S>, kept: mask32x8<S>, to: &mut [Self::Element]);

    #[inline(always)]
    fn all(simd: S, column: u32) -> Self {
        Self::splat(simd, Self::lane(column))
    }

    #[inline(always)]
    fn is_zero(self) -> Self::Mask {
        self.simd_eq(Self::lane(0))
    }

    /// Whether any lane has a bit set.
    #[inline(always)]
    fn any(self) -> bool {
        let zeros = self.is_zero();
        if cfg!(target_family = "wasm") {
            any_lane(!zeros)
        } else {
            zeros.any_false()
        }
    }

    /// Zero in the lanes that are not `kept`.
    #[inline(always)]
    fn only(self, kept: Self::Mask) -> Self {
        kept.select(self, Self::all(self.token(), 0))
    }

    /// The highest set row.
    #[inline(always)]
    fn top(self) -> Self {
        self & (Self::all(self.token(), 0) - self)
    }

    /// The highest set row, and all below it.
    #[inline(always)]
    fn filled_down(self) -> Self {
        self | (Self::all(self.token(), 0) - self)
    }
}

impl<S: Simd> Lanes<S> for Tall<S> {
    #[inline(always)]
    fn lane(column: u32) -> i32 {
        column as i32
    }

    #[inline(always)]
    fn pack(column: Tall<S>, kept: mask32x8<S>, to: &mut [i32]) {
        column.compress(kept).store_slice(&mut to[..8]);
    }
}

impl<S: Simd> Lanes<S> for Low<S> {
    #[inline(always)]
    fn lane(column: u32) -> i16 {
        (column >> 16) as i16
    }

    #[inline(always)]
    fn pack(column: Tall<S>, kept: mask32x8<S>, to: &mut [i16]) {
        let (first, second) = (column.compress(kept) >> 16).split();
        first.saturating_narrow(second).store_slice(&mut to[..8]);
    }
}

/// LLVM 22 can crash on WebAssembly's `any_true` and `all_true`, so there it reads the bits.
#[inline(always)]
pub(crate) fn any_lane<S: Simd>(mask: impl SimdMask<S>) -> bool {
    if cfg!(target_family = "wasm") {
        mask.to_bitmask() != 0
    } else {
        mask.any_true()
    }
}

/// In each lane, the first of `values` if its count is 1, the second if it is 2, and so on.
#[inline(always)]
pub(crate) fn by_count<S: Simd, const N: usize>(
    counts: Tall<S>,
    values: [i32; N],
    otherwise: i32,
) -> Tall<S> {
    let simd = counts.token();
    let mut chosen = Tall::splat(simd, otherwise);
    for (index, &value) in values.iter().enumerate() {
        chosen = counts
            .simd_eq(index as i32 + 1)
            .select(Tall::splat(simd, value), chosen);
    }
    chosen
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn each_bit(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if bits == 0 {
            return None;
        }
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(lowest)
    })
}
