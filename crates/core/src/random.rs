//! A seeded random generator that gives the same numbers on every platform.

use serde::{Deserialize, Serialize};

const INCREMENT: u32 = 0x6D2B_79F5;

/// The Mulberry32 generator. Its whole state is one integer, so it snapshots for free.
///
/// It is predictable by design: never use it for secrets.
///
/// ```
/// use twinwell_core::Mulberry32;
///
/// let mut rng = Mulberry32::new(42);
/// let saved = rng.state();
/// let roll = rng.below(6);
/// assert_eq!(Mulberry32::new(saved).below(6), roll);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Mulberry32(u32);

impl Mulberry32 {
    /// A generator from a seed, or from a saved [`state`](Self::state).
    pub const fn new(seed: u32) -> Self {
        Self(seed)
    }

    /// The whole state.
    pub const fn state(self) -> u32 {
        self.0
    }

    /// Skips `draws` draws in constant time.
    pub const fn jump(&mut self, draws: u64) {
        // The period is 2^32, so only the low half matters.
        self.0 = self.0.wrapping_add(INCREMENT.wrapping_mul(draws as u32));
    }

    /// The next draw.
    pub const fn next_u32(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(INCREMENT);
        let mut t = self.0;
        t = (t ^ (t >> 15)).wrapping_mul(t | 1);
        t ^= t.wrapping_add((t ^ (t >> 7)).wrapping_mul(t | 61));
        t ^ (t >> 14)
    }

    /// The next draw as a number from 0 up to but not including 1, as JavaScript versions return it.
    pub const fn next_f64(&mut self) -> f64 {
        self.next_u32() as f64 / 4_294_967_296.0
    }

    /// A number below `bound` (0 if `bound` is 0): `Math.floor(next() * bound)` without the float.
    pub const fn below(&mut self, bound: u32) -> u32 {
        ((self.next_u32() as u64 * bound as u64) >> 32) as u32
    }

    /// A number from `low` to `high`, both included, in whichever order they come.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        let span = u64::from(high.abs_diff(low)) + 1;
        let offset = (u64::from(self.next_u32()) * span) >> 32;
        low.min(high).wrapping_add_unsigned(offset as u32)
    }

    /// Shuffles in place: from the last index down, each swaps with `below(index + 1)`.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for index in (1..items.len()).rev() {
            items.swap(index, self.below(index as u32 + 1) as usize);
        }
    }
}
