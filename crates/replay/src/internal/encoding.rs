//! bincode, as files and packets use it.

use serde::{Deserialize, Deserializer, Serialize, de::DeserializeSeed};
use twinwell_core::Simulation;

use crate::Error;

const DECODED_BYTES: usize = 24 << 20;
pub(crate) const NOT_FOR_BINCODE: &str = "does not read back from bincode, which cannot take serde's \
                                          skip_serializing_if, flatten, tag or untagged";

/// A value's standard encoding.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    bincode::serde::encode_to_vec(value, bincode::config::standard())
        .map_err(|error| Error::Encoding(error.to_string()))
}

/// Also checks that it reads back, since some serde attributes only write.
pub fn encode_setup<G: Simulation>(setup: &G::Setup) -> Result<Vec<u8>, Error> {
    let bytes = encode(setup)?;
    let refusal = || Error::Encoding(format!("the setup {NOT_FOR_BINCODE}"));
    decode::<G::Setup>(&bytes)
        .ok_or_else(refusal)
        .map(|_| bytes)
}

/// Decodes untrusted bytes, all of which must belong to the value.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    decode_prefix(bytes)
        .filter(|(_, used)| *used == bytes.len())
        .map(|(value, _)| value)
}

pub(crate) fn decode_prefix<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<(T, usize)> {
    let config = bincode::config::standard().with_limit::<DECODED_BYTES>();
    bincode::serde::borrow_decode_from_slice(bytes, config).ok()
}

/// Reads the setup of a replay from an older version of a game, if the game still can.
pub(crate) fn decode_old_setup<G: Simulation>(version: u32, bytes: &[u8]) -> Option<G::Setup> {
    struct Old<G>(u32, std::marker::PhantomData<G>);

    impl<'de, G: Simulation> DeserializeSeed<'de> for Old<G> {
        type Value = Option<G::Setup>;

        fn deserialize<D: Deserializer<'de>>(self, stored: D) -> Result<Self::Value, D::Error> {
            Ok(G::upgrade(self.0, stored))
        }
    }

    let config = bincode::config::standard().with_limit::<DECODED_BYTES>();
    let seed = Old::<G>(version, std::marker::PhantomData);
    let (setup, used) = bincode::serde::seed_decode_from_slice(seed, bytes, config).ok()?;
    setup.filter(|_| used == bytes.len())
}
