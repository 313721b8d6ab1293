//! The binary encoding of values in replays and packets: bincode's standard configuration, with a
//! limit on what untrusted bytes can make the decoder allocate.
//!
//! Internal to Twinwell; it may change in any release.

use bincode::config::{self, Config};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, DeserializeSeed},
};

const MAX_DECODED_BYTES: usize = 24 << 20;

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
    fn a_huge_claimed_length_is_refused() {
        let length = encode(&(1_u64 << 40)).unwrap();
        assert_eq!(decode::<String>(&length), None);
    }
}
