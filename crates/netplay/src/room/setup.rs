//! A proposed setup, as it travels between peers.
//!
//! A setup can be megabytes of level, while a `Status` is sent on every change of readiness. So a
//! `Status` or a `Start` names a setup by its hash, and the setup itself is sent at most once.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use twinwell_codec::{MAX_SETUP_BYTES, decode, encode_setup};
use twinwell_core::{Seating, Simulation};

use crate::wire::{SetupHash, to_bytes};

/// A setup that has passed the game's check. It is cheap to clone.
#[derive(Clone)]
pub(super) struct EncodedSetup {
    pub(super) hash: SetupHash,
    pub(super) bytes: Arc<[u8]>,
    /// The hash of its `shared_rules`.
    pub(super) rules_hash: SetupHash,
}

impl EncodedSetup {
    pub(super) fn of<G: Simulation>(setup: &G::Setup) -> Result<Self, String> {
        let bytes = encode_setup(setup)
            .map_err(|error| format!("cannot encode the game's data: {error}"))?;
        Ok(Self::checked::<G>(setup, bytes)?)
    }

    pub(super) fn read<G: Simulation>(bytes: Vec<u8>) -> Result<Self, &'static str> {
        let setup = decode(&bytes).ok_or("the setup cannot be decoded")?;
        Self::checked::<G>(&setup, bytes)
    }

    pub(super) fn decode<G: Simulation>(&self) -> G::Setup {
        decode(&self.bytes).expect("it was decoded when it was checked")
    }

    fn checked<G: Simulation>(setup: &G::Setup, bytes: Vec<u8>) -> Result<Self, &'static str> {
        if bytes.len() > MAX_SETUP_BYTES {
            return Err("a setup holds 4 MiB at most");
        }
        G::check(setup)?;
        Ok(Self {
            hash: Sha256::digest(&bytes).into(),
            bytes: bytes.into(),
            rules_hash: Sha256::digest(to_bytes(&G::shared_rules(setup))).into(),
        })
    }
}

/// How many seats must be filled for a match to start.
pub(super) fn players_to_start<G: Simulation>(setup: &G::Setup) -> usize {
    match G::seating(setup) {
        Seating::DropIn { min_players } => min_players.min(G::players(setup)),
        _ => G::players(setup),
    }
}
