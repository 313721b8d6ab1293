//! bincode, as files and packets use it.

use serde::{Deserialize, Deserializer, Serialize, de::DeserializeSeed};
use twinwell_core::Simulation;

use crate::Error;

const DECODED_BYTES: usize = 24 << 20;

/// A value's standard encoding.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    bincode::serde::encode_to_vec(value, bincode::config::standard())
        .map_err(|error| Error::Encoding(error.to_string()))
}

/// Decodes untrusted bytes, all of which must belong to the value.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    decode_prefix(bytes).filter(|(_, used)| *used == bytes.len()).map(|(value, _)| value)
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
