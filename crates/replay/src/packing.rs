//! Packs one seat's changed inputs: each one's bincode bytes, then the frames since the last.
//!
//! The model knows no game. It expects bytes to repeat those of the last input, or else to have a
//! high nibble that follows from the one before, which suits both button masks and key codes.

use bincode::{de::read::Reader, error::DecodeError};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Error,
    encoding::encode,
    range_coder::{Coder, Decoder, Encoder, Odds},
    replay::Change,
};

const MAX_INPUT_BYTES: usize = 64;
/// Gaps up to this many frames get a nibble of their own.
const SHORT_GAPS: u32 = 10;

#[derive(Default)]
struct Model {
    last_input: [[u8; 32]; 2],
    last_high: usize,
    repeats: Odds<4>,
    high: [Odds<16>; 16],
    low: [Odds<16>; 2],
    gap: [Odds<16>; 16],
    gap_width: Odds<32>,
}

/// Not inlined, so that the compiler knows the coder from the model, and keeps it in registers.
impl Model {
    #[inline(never)]
    fn byte(&mut self, coder: &mut impl Coder, position: usize, byte: u8) -> u8 {
        let last = &mut self.last_input.as_flattened_mut()[position];
        if !coder.bit(&mut self.repeats, position.min(3), byte == *last) {
            let high = coder.nibble(
                &mut self.high[if position == 0 {
                    15
                } else {
                    self.last_high & 15
                }],
                byte >> 4,
            );
            *last = high << 4 | coder.nibble(&mut self.low[position.min(1)], byte & 15);
        }
        if position > 0 {
            self.last_high = usize::from(*last >> 4);
        }
        *last
    }

    /// A nibble names a short gap, or a range that doubles each time; 15 says that a width follows.
    #[inline(never)]
    fn gap(&mut self, coder: &mut impl Coder, gap: u32) -> u32 {
        // Long gaps start at 4, so the smallest has two bits below its leading one.
        let long = gap.saturating_sub(SHORT_GAPS) + 4;
        let wanted_width = long.ilog2();
        let class = if gap < SHORT_GAPS {
            gap
        } else {
            (SHORT_GAPS + wanted_width - 2).min(15)
        };
        let class = u32::from(coder.nibble(&mut self.gap[self.last_high & 15], class as u8));
        if class < SHORT_GAPS {
            return class;
        }
        let mut width = class - SHORT_GAPS + 2;
        while class == 15
            && width < 24
            && coder.bit(&mut self.gap_width, width as usize, width < wanted_width)
        {
            width += 1;
        }
        let long = (0..width).rev().fold(1, |high, shift| {
            high << 1 | u32::from(coder.even_bit(long >> shift & 1 == 1))
        });
        long - 4 + SHORT_GAPS
    }
}

pub(crate) fn pack<I: Serialize>(
    changes: &[Change<I>],
    first_frame: u32,
) -> Result<Vec<u8>, Error> {
    let (mut model, mut encoder, mut earliest) = (Model::default(), Encoder::new(), first_frame);
    for (frame, input) in changes {
        let bytes = encode(input)?;
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(Error::TooLarge("64 bytes an input"));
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
    frames: std::ops::Range<u32>,
    changes: &mut Vec<Change<I>>,
) -> Option<()> {
    let mut source = Source {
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
        changes.push((frame, input));
        earliest = frame + 1;
    }
    Some(())
}

/// bincode asks for as many bytes as an input has, so no length is stored.
struct Source<'a> {
    model: Model,
    decoder: Decoder<'a>,
    position: usize,
}

impl Reader for Source<'_> {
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
            let changes: Vec<Change<(u32, Option<i16>)>> = (0..rng.below(200))
                .map(|_| {
                    let scale = rng.below(24);
                    frame += 1 + rng.below(1 << scale);
                    (
                        frame,
                        (
                            rng.below(1 << scale),
                            (scale > 9).then(|| rng.next_u32() as i16),
                        ),
                    )
                })
                .collect();
            let (bytes, mut back) = (pack(&changes, 100).unwrap(), Vec::new());
            unpack(&bytes, changes.len() as u32, 100..frame + 1, &mut back).unwrap();
            assert_eq!(back, changes);
        }
    }
}
