//! An adaptive binary range coder. It is part of the file format, so its output must never
//! change. A processor cannot predict well-packed bits, so for speed nothing here branches on one.

use std::hint::select_unpredictable;

/// Chances are out of 65536.
const EVEN: u16 = 1 << 15;
/// After this many bits, a context's learning slows no further.
const SETTLED: u8 = 62;

/// 65536 / (seen + 2), which saves a division a bit. It covers every byte, to need no bounds check.
const LEARNING_RATE: [u32; 256] = {
    let mut rates = [0; 256];
    let mut seen = 0;
    while seen < rates.len() {
        rates[seen] = 65536 / (seen as u32 + 2);
        seen += 1;
    }
    rates
};

/// In each of `N` contexts, the chance that the next bit is 1. Each learns fast, and then settles.
#[derive(Clone, Copy)]
pub(crate) struct Odds<const N: usize> {
    of_one: [u16; N],
    seen: [u8; N],
}

impl<const N: usize> Default for Odds<N> {
    fn default() -> Self {
        Self {
            of_one: [EVEN; N],
            seen: [0; N],
        }
    }
}

impl<const N: usize> Odds<N> {
    #[inline(always)]
    fn learn(&mut self, context: usize, of_one: u32, bit: bool) {
        // XOR with `certainty` turns a chance into its distance from that, and back again.
        let certainty = select_unpredictable(bit, 0xFFFF, 0);
        let error = of_one ^ certainty;
        let seen = self.seen[context];
        let change = (error * LEARNING_RATE[usize::from(seen)]) >> 16;
        self.of_one[context] = ((error - change) ^ certainty) as u16;
        self.seen[context] = seen + u8::from(seen < SETTLED);
    }
}

/// Either direction of coding, so that a model is written once: an encoder returns the bit that it
/// is given, and a decoder ignores it and returns the one that it reads.
pub(crate) trait Coder {
    /// Codes a bit whose chance of being 1 is `of_one` in 65536.
    fn code(&mut self, of_one: u32, bit: bool) -> bool;

    #[inline(always)]
    fn even_bit(&mut self, bit: bool) -> bool {
        self.code(EVEN.into(), bit)
    }

    #[inline(always)]
    fn bit<const N: usize>(&mut self, odds: &mut Odds<N>, context: usize, bit: bool) -> bool {
        let of_one = odds.of_one[context].into();
        let bit = self.code(of_one, bit);
        odds.learn(context, of_one, bit);
        bit
    }

    /// Codes four bits, highest first, each in the context of those before it.
    #[inline(always)]
    fn nibble(&mut self, tree: &mut Odds<16>, nibble: u8) -> u8 {
        let mut node = 1;
        let mut of_one = tree.of_one[node].into();
        for shift in (0..4).rev() {
            // Both children are fetched before the bit is known, which hides the wait for memory.
            let [if_zero, if_one] = [0, 1].map(|bit| u32::from(tree.of_one[(2 * node + bit) & 15]));
            let bit = self.code(of_one, nibble >> shift & 1 == 1);
            tree.learn(node & 15, of_one, bit);
            node = 2 * node + usize::from(bit);
            of_one = select_unpredictable(bit, if_one, if_zero);
        }
        node as u8 & 15
    }
}

struct Range {
    low: u32,
    high: u32,
}

impl Range {
    const WHOLE: Self = Self {
        low: 0,
        high: u32::MAX,
    };

    #[inline(always)]
    fn split(&self, of_one: u32) -> u32 {
        self.low + ((u64::from(self.high - self.low) * u64::from(of_one)) >> 16) as u32
    }

    #[inline(always)]
    fn narrow(&mut self, split: u32, bit: bool) {
        self.low = select_unpredictable(bit, self.low, split + 1);
        self.high = select_unpredictable(bit, split, self.high);
    }

    /// Removes the top byte, once both ends agree on it.
    #[inline(always)]
    fn settled_byte(&mut self) -> Option<u8> {
        if self.low ^ self.high >= 1 << 24 {
            return None;
        }
        mark_cold();
        let byte = (self.low >> 24) as u8;
        self.low <<= 8;
        self.high = self.high << 8 | 255;
        Some(byte)
    }
}

/// Tells the compiler that the branch which calls this is seldom taken.
#[cold]
#[inline]
fn mark_cold() {}

pub(crate) struct Encoder {
    range: Range,
    bytes: Vec<u8>,
}

impl Encoder {
    pub(crate) fn new() -> Self {
        Self {
            range: Range::WHOLE,
            bytes: Vec::new(),
        }
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.bytes.push((self.range.high >> 24) as u8);
        self.bytes
    }
}

impl Coder for Encoder {
    fn code(&mut self, of_one: u32, bit: bool) -> bool {
        self.range.narrow(self.range.split(of_one), bit);
        while let Some(byte) = self.range.settled_byte() {
            self.bytes.push(byte);
        }
        bit
    }
}

pub(crate) struct Decoder<'a> {
    range: Range,
    code: u32,
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        let mut decoder = Self {
            range: Range::WHOLE,
            code: 0,
            bytes,
            position: 0,
        };
        for _ in 0..4 {
            decoder.shift_in();
        }
        decoder
    }

    /// Whether it has read more than an encoder could have meant: the code runs three bytes ahead.
    pub(crate) fn overran(&self) -> bool {
        self.position > self.bytes.len() + 3
    }

    #[inline]
    fn shift_in(&mut self) {
        self.code = self.code << 8 | u32::from(self.bytes.get(self.position).copied().unwrap_or(0));
        self.position += 1;
    }
}

impl Coder for Decoder<'_> {
    #[inline(always)]
    fn code(&mut self, of_one: u32, _: bool) -> bool {
        let split = self.range.split(of_one);
        let bit = self.code <= split;
        self.range.narrow(split, bit);
        while self.range.settled_byte().is_some() {
            self.shift_in();
        }
        bit
    }
}

#[cfg(test)]
mod tests {
    use twinwell_core::Mulberry32;

    use super::*;

    #[test]
    fn bits_of_any_bias_come_back() {
        for seed in 0..200 {
            let mut rng = Mulberry32::new(seed);
            let percent = [0, 1, 50, 99, 100][seed as usize % 5];
            let bits: Vec<bool> = (0..rng.below(3000))
                .map(|_| rng.below(100) < percent)
                .collect();
            let mut encoder = Encoder::new();
            let mut odds = Odds::<1>::default();
            for &bit in &bits {
                encoder.bit(&mut odds, 0, bit);
            }
            let bytes = encoder.finish();
            let mut decoder = Decoder::new(&bytes);
            let mut odds = Odds::<1>::default();
            assert!(
                bits.iter()
                    .all(|&bit| decoder.bit(&mut odds, 0, false) == bit),
                "seed {seed}"
            );
            assert!(!decoder.overran());
            assert!(
                percent == 50 || bytes.len() <= 4 + bits.len() / 40,
                "seed {seed}"
            );
        }
    }
}
