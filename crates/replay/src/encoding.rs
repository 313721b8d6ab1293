//! A game's own values, as a replay stores them.

use std::marker::PhantomData;

use serde::{Deserializer, Serialize, de::DeserializeSeed};
use twinwell_core::Simulation;

use crate::Error;

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    twinwell_codec::encode(value).map_err(|error| Error::Encoding(error.to_string()))
}

/// Also checks that the setup reads back.
pub(crate) fn encode_setup<G: Simulation>(setup: &G::Setup) -> Result<Vec<u8>, Error> {
    twinwell_codec::encode_setup(setup).map_err(|error| Error::Encoding(error.to_string()))
}

/// Reads the setup of a replay from an older version of a game, if the game still can.
pub(crate) fn decode_old_setup<G: Simulation>(version: u32, bytes: &[u8]) -> Option<G::Setup> {
    let upgrade = Upgrade::<G> {
        version,
        game: PhantomData,
    };
    twinwell_codec::decode_with(upgrade, bytes).flatten()
}

/// Hands the stored setup to [`Simulation::upgrade`].
struct Upgrade<G> {
    version: u32,
    game: PhantomData<G>,
}

impl<'de, G: Simulation> DeserializeSeed<'de> for Upgrade<G> {
    type Value = Option<G::Setup>;

    fn deserialize<D: Deserializer<'de>>(self, stored: D) -> Result<Self::Value, D::Error> {
        Ok(G::upgrade(self.version, stored))
    }
}
