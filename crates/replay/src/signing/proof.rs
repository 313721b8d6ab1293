//! What a replay's signatures prove, in the words and the JSON that every command and screen shares.

use serde::Serialize;
use twinwell_core::Simulation;
use twinwell_text::printable;

use super::{error::SignatureError, keys::PublicKey, signatures::Signatures};
use crate::{Ending, Replay};

/// What a replay's signatures prove. An unsigned replay has one too, in which nobody has an id.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Proof {
    /// One for each seat.
    pub players: Vec<PlayerProof>,
    /// Who countersigned the whole match. Anybody can, so it counts only if you trust this key.
    pub witness: Option<PublicKey>,
}

/// What is proven of one seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct PlayerProof {
    /// Their key, if they have signed with it. A key that has not signed is only a claim.
    pub id: Option<PublicKey>,
    /// How many frames they have signed.
    pub signed_frames: u32,
    /// Whether they have signed every frame, and the ending.
    pub signed_to_end: bool,
    /// Whether they are declared to be a program.
    pub bot: bool,
}

impl Proof {
    /// For a replay with so many seats, and no signatures that hold.
    pub fn nothing(seats: usize) -> Self {
        Self {
            players: vec![PlayerProof::default(); seats],
            witness: None,
        }
    }

    /// What these signatures prove.
    pub fn of(signatures: &Signatures) -> Self {
        let mut players = Vec::new();
        for (seat, signer) in signatures.signers().iter().enumerate() {
            let frames = signatures.signed_frames(seat);
            players.push(PlayerProof {
                id: frames.map(|_| signer.key),
                signed_frames: frames.unwrap_or(0),
                signed_to_end: signatures.is_signed_to_end(seat),
                bot: signer.is_bot,
            });
        }
        Self {
            players,
            witness: signatures.witness(),
        }
    }

    /// Whether no player and no witness has signed anything.
    pub fn is_unsigned(&self) -> bool {
        self.witness.is_none() && self.players.iter().all(|player| player.id.is_none())
    }

    /// Whether every player has signed every frame, and the ending.
    pub fn is_signed_to_end(&self) -> bool {
        self.players.iter().all(|player| player.signed_to_end)
    }

    /// A line for each seat, and one for the witness. `frames` is the replay's length.
    ///
    /// Each name comes last in its line, so that it cannot pass for our own words.
    pub fn lines(&self, names: &[impl AsRef<str>], frames: u32) -> Vec<String> {
        let mut lines = Vec::new();
        for (player, name) in self.players.iter().zip(names) {
            let signed = match player.id.map(|id| id.fingerprint()) {
                None => "no key signed".into(),
                Some(key) if player.signed_to_end => format!("key {key} signed to the end"),
                Some(key) => format!(
                    "key {key} signed {} of {frames} frames, and no ending,",
                    player.signed_frames
                ),
            };
            let bot = if player.bot { "the bot " } else { "" };
            lines.push(format!("{signed} as {bot}{}", printable(name.as_ref())));
        }
        if let Some(witness) = self.witness {
            let key = witness.fingerprint();
            lines.push(format!("key {key} signed to the end as its witness"));
        }
        lines
    }
}

/// Says what was changed in a replay for which [`Signatures::read`] gave this error.
pub fn explain_error<G: Simulation>(replay: &Replay<G>, error: &SignatureError) -> String {
    let signer = match error {
        SignatureError::Player(seat) => format!("player {}'s", seat + 1),
        SignatureError::Witness => "its witness's".into(),
        _ => return error.to_string(),
    };
    let Some(present) = replay.ending() else {
        return format!(
            "{signer} signature does not fit: the file is cut short, or an input was changed"
        );
    };
    match signed_ending(replay) {
        Some(signed) => format!(
            "its ending was changed: it was signed as {}, and now says {}",
            ending_in_words(signed),
            ending_in_words(present)
        ),
        None => format!(
            "{signer} signature does not fit: an input was changed, \
             or the signature is from another match"
        ),
    }
}

/// The ending with which the signatures would hold. There are few, so it tries each.
fn signed_ending<G: Simulation>(replay: &Replay<G>) -> Option<Ending> {
    let mut endings = vec![
        Ending::Finished,
        Ending::FrameLimit,
        Ending::Interrupted,
        Ending::Desync,
    ];
    endings.extend((0..replay.seats() as u8).map(Ending::Forfeit));

    let mut trial = replay.clone();
    for ending in endings {
        trial.end.as_mut()?.ending = ending;
        if Signatures::read(&trial).is_ok() {
            return Some(ending);
        }
    }
    None
}

fn ending_in_words(ending: Ending) -> String {
    match ending {
        Ending::Finished => "finished".into(),
        Ending::FrameLimit => "stopped at a limit of frames".into(),
        Ending::Forfeit(seat) => format!("forfeited by player {}", seat + 1),
        Ending::Interrupted => "interrupted".into(),
        Ending::Desync => "out of sync".into(),
    }
}
