//! An adaptive binary range coder. It is part of the file format, so it must never change.

/// The chance that the next bit in some context is 1. It learns fast at first, then settles.
#[derive(Clone, Copy)]
pub(crate) struct Odds {
    of_one: u16,
    seen: u8,
}

const SETTLED: u8 = 62;

/// 65536 / (seen + 2), which saves a division a bit.
static LEARNING_RATE: [i32; 64] = {
    let mut rates = [0; 64];
    let mut seen = 0;
    while seen < rates.len() {
        rates[seen] = 65536 / (seen as i32 + 2);
        seen += 1;
    }
    rates
};

impl Default for Odds {
    fn default() -> Self {
        Self { of_one: 1 << 15, seen: 0 }
    }
}

impl Odds {
    #[inline]
    fn learn(&mut self, bit: bool) {
        let error = if bit { 65535 } else { 0 } - i32::from(self.of_one);
        let change = error * LEARNING_RATE[usize::from(self.seen & 63)] / 65536;
        self.of_one = (i32::from(self.of_one) + change) as u16;
        self.seen += u8::from(self.seen < SETTLED);
    }
}

/// Either direction of coding, so that a model is written once: an encoder returns the bit that it
/// is given, and a decoder ignores it and returns the one that it reads.
pub(crate) trait Coder {
    fn bit(&mut self, odds: &mut Odds, bit: bool) -> bool;

    /// Codes four bits, highest first, each in the context of those before it.
    #[inline]
    fn nibble(&mut self, tree: &mut [Odds; 16], nibble: u8) -> u8 {
        let mut node = 1;
        for shift in (0..4).rev() {
            node =
                node << 1 | usize::from(self.bit(&mut tree[node & 15], nibble >> shift & 1 == 1));
        }
        node as u8 & 15
    }
}

struct Range {
    low: u32,
    high: u32,
}

impl Range {
    const WHOLE: Self = Self { low: 0, high: u32::MAX };

    #[inline]
    fn split(&self, odds: &Odds) -> u32 {
        self.low + ((u64::from(self.high - self.low) * u64::from(odds.of_one)) >> 16) as u32
    }

    #[inline]
    fn narrow(&mut self, split: u32, bit: bool) {
        (self.low, self.high) = if bit { (self.low, split) } else { (split + 1, self.high) };
    }

    /// Removes the top byte, once both ends agree on it.
    #[inline]
    fn settled_byte(&mut self) -> Option<u8> {
        let byte = (self.low >> 24 == self.high >> 24).then_some((self.low >> 24) as u8)?;
        (self.low, self.high) = (self.low << 8, self.high << 8 | 255);
        Some(byte)
    }
}

pub(crate) struct Encoder {
    range: Range,
    bytes: Vec<u8>,
}

impl Encoder {
    pub(crate) fn new() -> Self {
        Self { range: Range::WHOLE, bytes: Vec::new() }
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.bytes.push((self.range.high >> 24) as u8);
        self.bytes
    }
}

impl Coder for Encoder {
    fn bit(&mut self, odds: &mut Odds, bit: bool) -> bool {
        self.range.narrow(self.range.split(odds), bit);
        odds.learn(bit);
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
        let mut decoder = Self { range: Range::WHOLE, code: 0, bytes, position: 0 };
        (0..4).for_each(|_| decoder.shift_in());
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
    #[inline]
    fn bit(&mut self, odds: &mut Odds, _: bool) -> bool {
        let split = self.range.split(odds);
        let bit = self.code <= split;
        self.range.narrow(split, bit);
        odds.learn(bit);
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
            let bits: Vec<bool> = (0..rng.below(3000)).map(|_| rng.below(100) < percent).collect();
            let (mut encoder, mut odds) = (Encoder::new(), Odds::default());
            for &bit in &bits {
                encoder.bit(&mut odds, bit);
            }
            let bytes = encoder.finish();
            let (mut decoder, mut odds) = (Decoder::new(&bytes), Odds::default());
            assert!(bits.iter().all(|&bit| decoder.bit(&mut odds, false) == bit), "seed {seed}");
            assert!(!decoder.overran());
            assert!(percent == 50 || bytes.len() <= 4 + bits.len() / 40, "seed {seed}");
        }
    }
}
