//! Packs one seat's changed inputs: each one's bincode bytes, then the frames since the last.
//!
//! The model knows no game. It expects bytes to repeat those of the last input, or else to have a
//! high nibble that follows from the one before, which suits both button masks and key codes.

use std::ops::Range;

use bincode::{de::read::Reader, error::DecodeError};
use serde::{Serialize, de::DeserializeOwned};
use twinwell_codec::MAX_INPUT_BYTES;

use crate::{
    Error,
    encoding::encode,
    range_coder::{Coder, Decoder, Encoder, Odds},
    replay::{Change, INPUT_LIMIT},
};

/// Gaps up to this many frames get a nibble of their own.
const SHORT_GAPS: u32 = 10;

/// The gap class that says that the gap's width in bits follows.
const WIDTH_FOLLOWS: u32 = 15;
const MAX_GAP_WIDTH: u32 = 24;

/// What has been learnt from one seat's inputs so far. "Packed inputs" in `docs/replay-format.md`
/// specifies it.
#[derive(Default)]
struct Model {
    /// The last byte seen at each position. It is in halves, since `Default` stops at 32 items.
    last_input: [[u8; MAX_INPUT_BYTES / 2]; 2],
    /// The high nibble of the last byte that was not an input's first.
    last_high: usize,
    /// Whether a byte is the same as the last at its position.
    repeats: Odds<4>,
    high: [Odds<16>; 16],
    low: [Odds<16>; 2],
    gap: [Odds<16>; 16],
    gap_width: Odds<32>,
}

/// Each method both packs and unpacks, as [`Coder`] explains. They are not inlined, since the
/// compiler then knows that the coder and the model do not overlap, and keeps the coder in registers.
impl Model {
    #[inline(never)]
    fn byte(&mut self, coder: &mut impl Coder, position: usize, byte: u8) -> u8 {
        let last = &mut self.last_input.as_flattened_mut()[position];
        if !coder.bit(&mut self.repeats, position.min(3), byte == *last) {
            let context = if position == 0 {
                15
            } else {
                self.last_high & 15
            };
            let high = coder.nibble(&mut self.high[context], byte >> 4);
            let low = coder.nibble(&mut self.low[position.min(1)], byte & 15);
            *last = high << 4 | low;
        }
        if position > 0 {
            self.last_high = usize::from(*last >> 4);
        }
        *last
    }

    /// A gap starts with its class, in a nibble. That is a short gap itself, or the width in bits
    /// of a long one, or [`WIDTH_FOLLOWS`].
    #[inline(never)]
    fn gap(&mut self, coder: &mut impl Coder, gap: u32) -> u32 {
        // Long gaps start at 4, so the smallest has two bits below its leading one.
        let long = gap.saturating_sub(SHORT_GAPS) + 4;
        let wanted_width = long.ilog2();
        let class = if gap < SHORT_GAPS {
            gap
        } else {
            (SHORT_GAPS + wanted_width - 2).min(WIDTH_FOLLOWS)
        };
        let class = u32::from(coder.nibble(&mut self.gap[self.last_high & 15], class as u8));
        if class < SHORT_GAPS {
            return class;
        }
        let mut width = class - SHORT_GAPS + 2;
        while class == WIDTH_FOLLOWS
            && width < MAX_GAP_WIDTH
            && coder.bit(&mut self.gap_width, width as usize, width < wanted_width)
        {
            width += 1;
        }
        let mut coded = 1;
        for shift in (0..width).rev() {
            let bit = coder.even_bit(long >> shift & 1 == 1);
            coded = coded << 1 | u32::from(bit);
        }
        coded - 4 + SHORT_GAPS
    }
}

pub(crate) fn pack<I: Serialize>(
    changes: &[Change<I>],
    first_frame: u32,
) -> Result<Vec<u8>, Error> {
    let mut model = Model::default();
    let mut encoder = Encoder::new();
    let mut earliest = first_frame;
    for Change { frame, input } in changes {
        let bytes = encode(input)?;
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(INPUT_LIMIT);
        }
        for (position, byte) in bytes.into_iter().enumerate() {
            model.byte(&mut encoder, position, byte);
        }
        model.gap(&mut encoder, frame - earliest);
        earliest = frame + 1;
    }
    Ok(encoder.finish())
}

/// Appends `count` changes, which must lie within `frames`.
pub(crate) fn unpack<I: DeserializeOwned>(
    bytes: &[u8],
    count: u32,
    frames: Range<u32>,
    changes: &mut Vec<Change<I>>,
) -> Option<()> {
    let mut source = Unpacker {
        model: Model::default(),
        decoder: Decoder::new(bytes),
        position: 0,
    };
    // bincode counts each integer at its full width, however few bytes it took.
    let config = bincode::config::standard().with_limit::<{ 16 * MAX_INPUT_BYTES }>();
    let mut earliest = frames.start;
    for _ in 0..count {
        source.position = 0;
        let input = bincode::serde::decode_from_reader(&mut source, config).ok()?;
        let frame = earliest + source.model.gap(&mut source.decoder, 0);
        if frame >= frames.end || source.decoder.overran() {
            return None;
        }
        changes.push(Change { frame, input });
        earliest = frame + 1;
    }
    Some(())
}

/// bincode asks for as many bytes as an input has, so no length is stored.
struct Unpacker<'a> {
    model: Model,
    decoder: Decoder<'a>,
    position: usize,
}

impl Reader for Unpacker<'_> {
    #[inline]
    fn read(&mut self, bytes: &mut [u8]) -> Result<(), DecodeError> {
        if self.position + bytes.len() > MAX_INPUT_BYTES {
            return Err(DecodeError::LimitExceeded);
        }
        for byte in bytes {
            *byte = self.model.byte(&mut self.decoder, self.position, 0);
            self.position += 1;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use twinwell_core::Mulberry32;

    use super::*;

    #[test]
    fn any_inputs_and_gaps_come_back() {
        for seed in 0..200 {
            let mut rng = Mulberry32::new(seed);
            let mut frame = 100;
            let mut changes = Vec::new();
            for _ in 0..rng.below(200) {
                let scale = rng.below(24);
                frame += 1 + rng.below(1 << scale);
                let extra = if scale > 9 {
                    Some(rng.next_u32() as i16)
                } else {
                    None
                };
                let input = (rng.below(1 << scale), extra);
                changes.push(Change { frame, input });
            }
            let bytes = pack(&changes, 100).unwrap();
            let mut back = Vec::new();
            unpack(&bytes, changes.len() as u32, 100..frame + 1, &mut back).unwrap();
            assert_eq!(back, changes);
        }
    }
}
