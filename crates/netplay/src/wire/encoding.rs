//! Values to bytes and back, in bincode's standard configuration.

use serde::{Deserialize, Serialize};

/// Encodes one of our own messages, or a game's inputs.
pub(crate) fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    twinwell_codec::encode(value).expect("messages and inputs can be encoded with bincode")
}

/// Decodes a peer's message. What follows it is options, of which this version knows none.
pub(crate) fn read<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    let (value, _length) = twinwell_codec::decode_prefix(bytes)?;
    Some(value)
}
