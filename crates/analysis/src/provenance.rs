//! What a replay is: where it came from, who signed it, and whether all of that holds.

use serde::Serialize;
use twinwell_replay::{
    Origin,
    signing::{Proof, Signatures, explain_error},
};

use crate::Replay;
use crate::bots::unsigned_bots;
use crate::hole_check::HoleCheck;

/// What a replay is. Anyone can make a key, so wherever you show [`kind`](Self::kind), show whose
/// keys are in [`proof`](Self::proof).
#[derive(Clone, Debug, PartialEq)]
pub struct Provenance {
    pub origin: Origin,
    /// Who signed, and who is a bot. If any signature is broken, none counts.
    pub proof: Proof,
    /// Why the signatures do not hold.
    pub signature_error: Option<String>,
    pub holes: HoleCheck,
}

/// A replay's provenance in one word. The first that applies is the one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReplayKind {
    /// A signature does not hold, or a hole is wrong.
    Broken,
    Scripted,
    Takeover,
    /// Every player signed it to its end.
    Signed,
    /// A witness did.
    Witnessed,
    /// Some player signed some of it.
    PartlySigned,
    Unsigned,
}

impl Provenance {
    /// Checks every signature and hole, but no checksum: that is `Replay::verify`'s job.
    ///
    /// It plays a signed duel through once, and does not play any other replay.
    pub fn of(replay: &Replay) -> Self {
        let header = replay.header();
        let signature_error = match Signatures::read(replay) {
            Ok(Some(signatures)) => {
                return Self {
                    origin: header.origin,
                    proof: Proof::of(&signatures),
                    signature_error: None,
                    holes: HoleCheck::of(replay, &signatures),
                };
            }
            Ok(None) => None,
            Err(error) => Some(explain_error(replay, &error)),
        };

        let mut proof = Proof::nothing(header.names.len());
        for (player, is_bot) in proof.players.iter_mut().zip(unsigned_bots(replay)) {
            player.bot = is_bot;
        }
        Self {
            origin: header.origin,
            proof,
            signature_error,
            holes: HoleCheck::without_secrets(header.setup.mode),
        }
    }

    pub fn kind(&self) -> ReplayKind {
        match self.origin {
            _ if self.problem().is_some() => ReplayKind::Broken,
            Origin::Script => ReplayKind::Scripted,
            Origin::Takeover => ReplayKind::Takeover,
            _ if self.proof.is_signed_to_end() => ReplayKind::Signed,
            _ if self.proof.witness.is_some() => ReplayKind::Witnessed,
            _ if self.proof.is_unsigned() => ReplayKind::Unsigned,
            _ => ReplayKind::PartlySigned,
        }
    }

    /// Its kind for someone who does not know its witness. Anybody can be one, so that proves nothing.
    pub fn kind_without_witness(&self) -> ReplayKind {
        match self.kind() {
            ReplayKind::Witnessed if self.proof.players.iter().any(|it| it.id.is_some()) => {
                ReplayKind::PartlySigned
            }
            ReplayKind::Witnessed => ReplayKind::Unsigned,
            kind => kind,
        }
    }

    /// Why it is [broken](ReplayKind::Broken), if it is.
    pub fn problem(&self) -> Option<String> {
        match &self.holes {
            wrong @ HoleCheck::Wrong { .. } => Some(wrong.to_string()),
            _ => self.signature_error.clone(),
        }
    }

    /// Whether a program is declared to have played any seat.
    pub fn has_bot(&self) -> bool {
        self.proof.players.iter().any(|player| player.bot)
    }
}

impl ReplayKind {
    /// For a badge or a sentence.
    pub fn label(self) -> &'static str {
        match self {
            Self::Broken => "broken",
            Self::Scripted => "scripted",
            Self::Takeover => "takeover",
            Self::Signed => "signed",
            Self::Witnessed => "witnessed",
            Self::PartlySigned => "partly signed",
            Self::Unsigned => "unsigned",
        }
    }

    /// Whether the result can be taken for one that the named players played.
    pub fn is_as_played(self) -> bool {
        !matches!(self, Self::Broken | Self::Scripted | Self::Takeover)
    }
}
