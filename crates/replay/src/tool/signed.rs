//! What `verify` makes of one replay's signatures.

use serde::Serialize;
use twinwell_core::Simulation;

use crate::{
    Replay,
    signing::{Proof, PublicKey, Signatures},
};

/// A game's own check of what its players drew from their secrets. It is given only signed
/// replays that play as they were recorded.
pub type CheckDraws<G> = fn(&Replay<G>, &Signatures) -> Draws;

/// What a game has found of its players' draws.
pub enum Draws {
    /// The match has none, or the game does not check them.
    None,
    /// All follow from the secrets. The text says so in the game's words.
    Right(String),
    /// Some could not be checked. The text says which, and why.
    Unchecked(String),
    /// One does not follow from its player's secret.
    Wrong {
        /// The game's word for this kind of failure.
        kind: &'static str,
        /// Counts from 1.
        frame: u32,
        /// Whose it is, and where.
        problem: String,
    },
}

/// Whose signatures a replay must have.
#[derive(Clone, Default)]
pub(super) enum Required {
    #[default]
    Nobody,
    /// Every player's to the end, or else that of one of these leagues as its witness.
    PlayersOr { leagues: Vec<PublicKey> },
}

impl Required {
    /// Why a replay falls short, if it does. `proof` is `None` for one with no signatures.
    pub(super) fn shortfall(&self, proof: Option<&Proof>, frames: u32) -> Option<String> {
        let Self::PlayersOr { leagues } = self else {
            return None;
        };
        let Some(proof) = proof.filter(|proof| !proof.is_unsigned()) else {
            return Some("it is unsigned".into());
        };
        let is_witnessed = proof.witness.is_some_and(|key| leagues.contains(&key));
        if is_witnessed || proof.is_signed_to_end() {
            return None;
        }

        let mut problems = Vec::new();
        for (number, player) in (1..).zip(&proof.players) {
            if player.id.is_none() {
                problems.push(format!("player {number} did not sign it"));
            } else if !player.signed_to_end {
                problems.push(format!(
                    "player {number} signed {} of {frames} frames, and no ending",
                    player.signed_frames
                ));
            }
        }
        // It does not print the whole key to paste, since a forger's would do as well.
        if let Some(witness) = proof.witness {
            let key = witness.fingerprint();
            problems.push(format!("no --league names its witness, {key}"));
        }
        Some(problems.join("; "))
    }
}

/// The signatures of a replay that has some which hold. Its serde form is part of `verify --json`.
#[derive(Serialize)]
pub(super) struct Signed {
    #[serde(flatten)]
    pub(super) proof: Proof,
    /// What could not be checked.
    pub(super) unchecked: Option<String>,
    /// Who signed, and what was checked, for people.
    #[serde(skip)]
    pub(super) lines: Vec<String>,
}

impl Signed {
    pub(super) fn of<G: Simulation>(replay: &Replay<G>, signatures: &Signatures) -> Self {
        let proof = Proof::of(signatures);
        Self {
            lines: proof.lines(&replay.header().names, replay.frames()),
            proof,
            unchecked: None,
        }
    }
}
