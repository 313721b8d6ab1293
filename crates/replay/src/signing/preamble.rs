//! All that is agreed before the first frame, which every signature of the match covers.
//!
//! It is stored as it was signed, beside the header, since `Simulation::upgrade` rewrites a header.

use serde::{Deserialize, Serialize};
use twinwell_core::Simulation;

use super::{error::SignatureError, signer::Signer};
use crate::{
    Error, Header, Origin,
    encoding::{decode_old_setup, encode_setup},
};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Preamble {
    game: String,
    version: u32,
    seed: u32,
    seed_chosen: bool,
    origin: Origin,
    date: Option<u64>,
    names: Vec<String>,
    empty_seats: Vec<usize>,
    setup: Vec<u8>,
    /// One for each seat.
    pub(super) signers: Vec<Signer>,
}

impl Preamble {
    pub(super) fn new<G: Simulation>(
        header: &Header<G>,
        signers: Vec<Signer>,
    ) -> Result<Self, Error> {
        if signers.len() != header.names.len() {
            return Err(Error::BadSetup("each seat needs one signer"));
        }
        Ok(Self {
            game: G::NAME.into(),
            version: G::VERSION,
            seed: header.seed,
            seed_chosen: header.seed_chosen,
            origin: header.origin,
            date: header.date,
            names: header.names.clone(),
            empty_seats: header.empty_seats.clone(),
            setup: encode_setup::<G>(&header.setup)?,
            signers,
        })
    }

    /// Checks that a replay's header says what this does.
    pub(super) fn check<G: Simulation>(&self, header: &Header<G>) -> Result<(), SignatureError> {
        let parts = [
            ("game", self.game == G::NAME),
            ("seed", self.seed == header.seed),
            (
                "way of choosing its seed",
                self.seed_chosen == header.seed_chosen,
            ),
            ("origin", self.origin == header.origin),
            ("date", self.date == header.date),
            ("player's name", self.names == header.names),
            (
                "number of players",
                self.signers.len() == header.names.len(),
            ),
            ("set of empty seats", self.empty_seats == header.empty_seats),
            ("setup", self.has_setup::<G>(&header.setup)),
        ];
        for (part, is_same) in parts {
            if !is_same {
                return Err(SignatureError::OtherHeader(part));
            }
        }
        Ok(())
    }

    fn has_setup<G: Simulation>(&self, setup: &G::Setup) -> bool {
        let Ok(present) = encode_setup::<G>(setup) else {
            return false;
        };
        if self.version >= G::VERSION {
            return self.version == G::VERSION && self.setup == present;
        }
        decode_old_setup::<G>(self.version, &self.setup)
            .and_then(|upgraded| encode_setup::<G>(&upgraded).ok())
            .is_some_and(|upgraded| upgraded == present)
    }
}
