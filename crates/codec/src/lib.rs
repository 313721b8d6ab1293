//! The binary encoding of values in replays and packets: bincode's standard configuration, with a
//! limit on what untrusted bytes can make the decoder allocate.
//!
//! Internal to Twinwell; it may change in any release.

mod decoder;
mod encoded;

use bincode::config::{self, Config};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, DeserializeSeed},
};

pub use crate::encoded::Encoded;

/// bincode counts each number at its full width, so a setup of 4 MiB can count as eight times that.
const MAX_DECODED_BYTES: usize = 33 << 20;
pub const MAX_INPUT_BYTES: usize = 64;
pub const MAX_SETUP_BYTES: usize = 4 << 20;

/// Ends a sentence about a value that encodes but does not decode.
pub const DOES_NOT_READ_BACK: &str = "does not read back from bincode, which cannot take serde's \
                                      skip_serializing_if, flatten, tag or untagged";

/// Why a value cannot be encoded.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct EncodeError(String);

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, EncodeError> {
    bincode::serde::encode_to_vec(value, config::standard())
        .map_err(|error| EncodeError(error.to_string()))
}

/// Like [`encode`], onto the end of a buffer.
pub fn append(value: &impl Serialize, buffer: &mut Vec<u8>) -> Result<(), EncodeError> {
    match bincode::serde::encode_into_std_write(value, buffer, config::standard()) {
        Ok(_length) => Ok(()),
        Err(error) => Err(EncodeError(error.to_string())),
    }
}

/// An encoded input. Inputs are compared by this, since `PartialEq` takes 0.0 for -0.0, which a game
/// can tell apart, and never takes NaN for itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct InputBytes {
    length: usize,
    bytes: [u8; MAX_INPUT_BYTES],
}

impl InputBytes {
    /// `None` if the input is too long, or cannot be encoded.
    pub fn of(input: &impl Serialize) -> Option<Self> {
        let mut bytes = [0; MAX_INPUT_BYTES];
        let length =
            bincode::serde::encode_into_slice(input, &mut bytes, config::standard()).ok()?;
        Some(Self { length, bytes })
    }
}

/// Whether two inputs have the same bytes. One that cannot be stored is the same as no other.
pub fn is_same_input<I: Serialize>(left: &I, right: &I) -> bool {
    InputBytes::of(left).is_some_and(|left| Some(left) == InputBytes::of(right))
}

/// Encodes a game's setup, and checks that it decodes again, since some serde attributes only write.
pub fn encode_setup<T: Serialize + DeserializeOwned>(setup: &T) -> Result<Vec<u8>, EncodeError> {
    let bytes = encode(setup)?;
    if decode::<T>(&bytes).is_none() {
        return Err(EncodeError(format!("the setup {DOES_NOT_READ_BACK}")));
    }
    Ok(bytes)
}

/// Decodes untrusted bytes, all of which must belong to the value.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    let (value, used) = decode_prefix(bytes)?;
    (used == bytes.len()).then_some(value)
}

/// Decodes the value that untrusted bytes start with, and says how many of them it took.
pub fn decode_prefix<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<(T, usize)> {
    bincode::serde::borrow_decode_from_slice(bytes, limited()).ok()
}

/// Like [`decode`], for a value whose decoding needs some context.
pub fn decode_with<'a, S: DeserializeSeed<'a>>(seed: S, bytes: &'a [u8]) -> Option<S::Value> {
    let (value, used) = bincode::serde::seed_decode_from_slice(seed, bytes, limited()).ok()?;
    (used == bytes.len()).then_some(value)
}

fn limited() -> impl Config {
    config::standard().with_limit::<MAX_DECODED_BYTES>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_after_the_value_are_refused() {
        assert_eq!(decode::<u32>(&[7]), Some(7));
        assert_eq!(decode::<u32>(&[7, 0]), None);
        assert_eq!(decode_prefix::<u32>(&[7, 0]), Some((7, 1)));
    }

    #[test]
    fn inputs_are_the_same_only_if_their_bytes_are() {
        assert!(is_same_input(&f32::NAN, &f32::NAN));
        assert!(!is_same_input(&f32::NAN, &-f32::NAN));
        assert!(!is_same_input(&0.0_f32, &-0.0_f32));
        assert!(InputBytes::of(&[0.0_f32; 16]).is_some());
        assert!(InputBytes::of(&([0.0_f32; 16], 0_u8)).is_none());
    }

    #[test]
    fn the_largest_setup_reads_back_however_wide_its_numbers_are() {
        let setup = vec![0_u64; MAX_SETUP_BYTES - 5];
        assert_eq!(encode_setup(&setup).unwrap().len(), MAX_SETUP_BYTES);
    }

    #[test]
    fn a_huge_claimed_length_is_refused() {
        let length = encode(&(1_u64 << 40)).unwrap();
        assert_eq!(decode::<String>(&length), None);
    }
}
