//! A match's signatures: collecting them as it is played, and checking them in its replay.

use serde::{Deserialize, Serialize};
use twinwell_codec::decode_prefix;
use twinwell_core::Simulation;

use super::{
    chain::Chain,
    error::SignatureError,
    keys::{PublicKey, SecretKey, Signature},
    preamble::Preamble,
    signer::{Secret, Signer},
};
use crate::{Error, Header, Replay, SectionTag, encoding::encode};

const PLAYER_PURPOSE: &str = "twinwell replay 1, player";
const WITNESS_PURPOSE: &str = "twinwell replay 1, witness";

/// One player's word that a match began with these frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Endorsement {
    /// How many frames it covers.
    pub frames: u32,
    /// Whether it covers the match's ending too.
    pub has_ending: bool,
    signature: Signature,
}

/// The latest signature of each player in a match, and its witness's if it has one.
///
/// It holds only what has been checked. Give its methods the same match's replay each time.
#[derive(Clone)]
pub struct Signatures {
    /// Encoded. It holds the setup, which can be large, so it has a section that never changes.
    preamble: Vec<u8>,
    signers: Vec<Signer>,
    stored: Stored,
    /// One for each seat, since each player has signed to a different frame.
    chains: Vec<Chain>,
}

/// The section that changes as the match goes on.
#[derive(Clone, Serialize, Deserialize)]
struct Stored {
    seats: Vec<Seat>,
    witness: Option<(PublicKey, Signature)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Seat {
    endorsement: Option<Endorsement>,
    secret: Option<Secret>,
}

impl Signatures {
    /// For a match that is about to start, with a signer for each seat.
    pub fn new<G: Simulation>(header: &Header<G>, signers: Vec<Signer>) -> Result<Self, Error> {
        let preamble = Preamble::new(header, signers)?;
        Ok(Self::empty(encode(&preamble)?, preamble.signers))
    }

    /// Reads a replay's signatures, and checks every one. It is `None` for an unsigned replay.
    pub fn read<G: Simulation>(replay: &Replay<G>) -> Result<Option<Self>, SignatureError> {
        let section = replay.section(SectionTag::SIGNATURES);
        let Some(encoded_preamble) = replay.section(SectionTag::PREAMBLE) else {
            return match section {
                Some(_) => Err(SignatureError::Malformed),
                None => Ok(None),
            };
        };
        // A later release may add to the end of either.
        let (preamble, _): (Preamble, _) =
            decode_prefix(encoded_preamble).ok_or(SignatureError::Malformed)?;
        preamble.check(replay.header())?;
        // A crash can cut a file between the two.
        let Some(section) = section else {
            return Ok(None);
        };
        let (stored, _): (Stored, _) = decode_prefix(section).ok_or(SignatureError::Malformed)?;
        if stored.seats.len() != replay.seats() {
            return Err(SignatureError::Malformed);
        }

        let mut checked = Self::empty(encoded_preamble.to_vec(), preamble.signers);
        for (index, seat) in stored.seats.into_iter().enumerate() {
            if let Some(secret) = seat.secret {
                checked.reveal(index, secret)?;
            }
            if let Some(endorsement) = seat.endorsement {
                checked.accept(replay, index, endorsement)?;
            }
        }
        if let Some((key, signature)) = stored.witness {
            if !key.has_signed(WITNESS_PURPOSE, &checked.final_digest(replay)?, &signature) {
                return Err(SignatureError::Witness);
            }
            checked.stored.witness = stored.witness;
        }
        Ok(Some(checked))
    }

    /// Stores them in the replay, in place of any that it has.
    pub fn attach<G: Simulation>(&self, replay: &mut Replay<G>) -> Result<(), Error> {
        if replay.section(SectionTag::PREAMBLE) != Some(&self.preamble) {
            replay.set_section(SectionTag::PREAMBLE, self.preamble.clone())?;
        }
        replay.set_section(SectionTag::SIGNATURES, encode(&self.stored)?)
    }

    /// Makes a replay an unsigned one.
    pub fn detach<G: Simulation>(replay: &mut Replay<G>) {
        replay.remove_section(SectionTag::PREAMBLE);
        replay.remove_section(SectionTag::SIGNATURES);
    }

    /// A hash of the match's header and signers, which every signature covers. No two matches share one.
    pub fn match_hash(&self) -> [u8; 32] {
        self.chains[0].preamble_hash()
    }

    /// Who claims each seat.
    pub fn signers(&self) -> &[Signer] {
        &self.signers
    }

    /// How many frames this seat's player has signed. `None` if they have signed nothing.
    pub fn signed_frames(&self, seat: usize) -> Option<u32> {
        Some(self.endorsement(seat)?.frames)
    }

    /// Whether this seat's player has signed every frame and the ending, and revealed their secret.
    pub fn is_signed_to_end(&self, seat: usize) -> bool {
        self.endorsement(seat).is_some_and(|it| it.has_ending)
    }

    /// This seat's latest signature.
    pub fn endorsement(&self, seat: usize) -> Option<Endorsement> {
        self.stored.seats.get(seat)?.endorsement
    }

    /// This seat's secret, once it has been revealed.
    pub fn secret(&self, seat: usize) -> Option<&Secret> {
        self.stored.seats.get(seat)?.secret.as_ref()
    }

    /// Who has countersigned the whole match, its signers' keys included.
    pub fn witness(&self) -> Option<PublicKey> {
        self.stored.witness.map(|(key, _)| key)
    }

    /// Signs the replay's first frames for a seat. If that is all of them, and the replay has an
    /// ending, it signs the ending too. The result counts once it is [accepted](Self::accept).
    ///
    /// # Panics
    /// If the match has no such seat.
    pub fn sign<G: Simulation>(
        &mut self,
        replay: &Replay<G>,
        seat: usize,
        frames: u32,
        key: &SecretKey,
    ) -> Endorsement {
        let frames = frames.min(replay.frames());
        let has_ending = frames == replay.frames() && replay.ending().is_some();
        let message = self.message(replay, seat, frames, has_ending);
        Endorsement {
            frames,
            has_ending,
            signature: key.sign(PLAYER_PURPOSE, &message),
        }
    }

    /// Checks a player's signature, and keeps it unless they have signed more already.
    ///
    /// The replay must have the frames that it covers. For one that covers the ending,
    /// [reveal](Self::reveal) the player's secret first.
    pub fn accept<G: Simulation>(
        &mut self,
        replay: &Replay<G>,
        seat: usize,
        endorsement: Endorsement,
    ) -> Result<(), SignatureError> {
        let Endorsement {
            frames,
            has_ending,
            signature,
        } = endorsement;
        let fits = if has_ending {
            frames == replay.frames() && replay.ending().is_some()
        } else {
            frames <= replay.frames()
        };
        if !fits || seat >= self.chains.len() {
            return Err(SignatureError::Player(seat));
        }
        // Checking an older one would hash the match from its start again.
        if let Some(kept) = self.endorsement(seat)
            && (kept.frames, kept.has_ending) >= (frames, has_ending)
        {
            return Ok(());
        }

        let message = self.message(replay, seat, frames, has_ending);
        let key = self.signers()[seat].key;
        if !key.has_signed(PLAYER_PURPOSE, &message, &signature) {
            return Err(SignatureError::Player(seat));
        }
        // Otherwise a player who cheated with their draws could sign, and never be checked.
        if has_ending && self.secret(seat).is_none() {
            return Err(SignatureError::Secret(seat));
        }
        self.stored.seats[seat].endorsement = Some(endorsement);
        Ok(())
    }

    /// Keeps a player's secret, if it is the one that they committed to.
    pub fn reveal(&mut self, seat: usize, secret: Secret) -> Result<(), SignatureError> {
        match self.signers().get(seat) {
            Some(signer) if signer.commitment == secret.commitment() => {
                self.stored.seats[seat].secret = Some(secret);
                Ok(())
            }
            _ => Err(SignatureError::Secret(seat)),
        }
    }

    /// Signs a match as its witness. It must have ended, and every secret must be revealed.
    pub fn countersign<G: Simulation>(
        &mut self,
        replay: &Replay<G>,
        key: &SecretKey,
    ) -> Result<(), SignatureError> {
        let signature = key.sign(WITNESS_PURPOSE, &self.final_digest(replay)?);
        self.stored.witness = Some((key.public(), signature));
        Ok(())
    }

    fn empty(preamble: Vec<u8>, signers: Vec<Signer>) -> Self {
        let seats = signers.len();
        Self {
            chains: vec![Chain::new(&preamble, seats); seats],
            preamble,
            signers,
            stored: Stored {
                seats: vec![Seat::default(); seats],
                witness: None,
            },
        }
    }

    /// What a player signs. It has the seat, since one key may play both sides.
    fn message<G: Simulation>(
        &mut self,
        replay: &Replay<G>,
        seat: usize,
        frames: u32,
        has_ending: bool,
    ) -> Vec<u8> {
        let chain = &mut self.chains[seat];
        chain.seek(replay, frames);
        [&chain.digest(replay, has_ending)[..], &[seat as u8]].concat()
    }

    /// What a witness signs.
    fn final_digest<G: Simulation>(&self, replay: &Replay<G>) -> Result<[u8; 32], SignatureError> {
        if replay.ending().is_none() {
            return Err(SignatureError::Witness);
        }
        let seats = &self.stored.seats;
        if let Some(seat) = seats.iter().position(|seat| seat.secret.is_none()) {
            return Err(SignatureError::Secret(seat));
        }
        let mut chain = self.chains[0].clone();
        chain.seek(replay, replay.frames());
        Ok(chain.digest(replay, true))
    }
}
