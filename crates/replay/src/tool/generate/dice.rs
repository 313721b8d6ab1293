//! Seeded draws of numbers, weighted towards those at which programs go wrong.

use twinwell_core::{Checksum, Mulberry32};

/// Which numbers may be drawn for a field.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbers {
    /// What a real controller might give.
    Ordinary,
    /// Every integer as likely as any other, which suits a code that packs several things.
    Uniform,
    /// Also each type's limits, NaN and the infinities.
    Extreme,
    /// Under 1,024. A setup's number is often a size, and running out of memory cannot be caught.
    Small,
}

const SMALL_BITS: u32 = 10;

const EXTREME_FLOATS: [f64; 12] = [
    f64::NAN,
    -f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    -0.0,
    f64::MAX,
    f64::MIN,
    f32::MAX as f64,
    f32::MIN as f64,
    f64::MIN_POSITIVE,
    // Subnormal as an `f32`.
    1e-45,
    -1e-45,
];

pub(in crate::tool) struct Dice(Mulberry32);

impl Dice {
    /// Each `stream` of one seed gives unrelated draws.
    pub(in crate::tool) fn new(seed: u32, stream: u64) -> Self {
        Self(Mulberry32::new(Checksum::of(&(seed, stream)) as u32))
    }

    pub(in crate::tool) fn seed(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// From 0 up to but not including 1.
    pub(in crate::tool) fn fraction(&mut self) -> f64 {
        self.0.next_f64()
    }

    pub(in crate::tool) fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound as u32) as usize
    }

    pub(in crate::tool) fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub(in crate::tool) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// From 1 to `most`, with each power of two as likely as the next.
    pub(in crate::tool) fn length(&mut self, most: usize) -> usize {
        let most = most.max(1);
        let least = 1 << self.below(most.ilog2() as usize + 1);
        least + self.below(least.min(most - least + 1))
    }

    /// An integer to replace `old`. The caller keeps the low `bits` of it.
    pub(super) fn integer(
        &mut self,
        old: i128,
        bits: u32,
        is_signed: bool,
        numbers: Numbers,
    ) -> i128 {
        let value_bits = bits - u32::from(is_signed);
        let usable_bits = match numbers {
            Numbers::Small => value_bits.min(SMALL_BITS),
            Numbers::Ordinary | Numbers::Extreme => value_bits,
            Numbers::Uniform => return self.bits(),
        };
        let largest = (u128::MAX >> (128 - usable_bits)) as i128;

        let magnitude = match self.below(10) {
            0 | 1 => self.below(3) as i128,
            2 => self.below(17) as i128,
            // Buttons are often bits.
            3 => 1 << self.below(usable_bits as usize),
            4 => return old ^ 1 << self.below(usable_bits as usize),
            5 => self.bits() & largest,
            6 if numbers == Numbers::Extreme || bits == 8 => {
                let limit = largest.wrapping_sub(self.below(2) as i128);
                // In two's complement this turns the largest into the least.
                return if is_signed && self.one_in(2) {
                    !limit
                } else {
                    limit
                };
            }
            7 => self.bits() & largest & 0xFF,
            _ => (self.bits() & largest) >> self.below(usable_bits as usize),
        };
        if is_signed && self.one_in(2) {
            -magnitude
        } else {
            magnitude
        }
    }

    /// A float to replace `old`.
    pub(super) fn float(&mut self, old: f64, numbers: Numbers) -> f64 {
        if numbers == Numbers::Extreme && self.one_in(3) {
            return *self.pick(&EXTREME_FLOATS);
        }
        let magnitude = match self.below(8) {
            0 => 0.0,
            1 | 2 => 1.0,
            3 if old.is_finite() => return old + (self.fraction() - 0.5) / 4.0,
            4 if numbers == Numbers::Extreme => self.fraction() * (1_u64 << self.below(64)) as f64,
            5 => self.fraction() * self.length(1 << SMALL_BITS) as f64,
            _ => self.fraction(),
        };
        if self.one_in(2) {
            -magnitude
        } else {
            magnitude
        }
    }

    pub(super) fn character(&mut self, numbers: Numbers) -> char {
        if numbers == Numbers::Extreme && self.one_in(4) {
            return *self.pick(&['\0', '\n', '\u{1b}', 'é', '\u{202e}', '🎮', char::MAX]);
        }
        char::from(b' ' + self.below(95) as u8)
    }

    fn bits(&mut self) -> i128 {
        (0..4).fold(0, |bits, _| bits << 32 | i128::from(self.0.next_u32()))
    }
}
