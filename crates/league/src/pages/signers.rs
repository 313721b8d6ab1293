//! Whose signatures a replay carries, as its page lists them.

use twinwell_analysis::Summary;
use twinwell_replay::signing::PublicKey;

use super::{
    caption::{Caption, Status},
    format,
    problem::Result,
    site::Site,
};
use crate::store::Store;

pub(super) struct Signer {
    /// It keeps a player whose name is "This league" from passing for the witness.
    pub(super) role: &'static str,
    pub(super) who: String,
    pub(super) key: Option<PublicKey>,
    /// What they signed.
    pub(super) what: String,
    /// The player of this league who has the key, where the name in the file is no proof of that.
    pub(super) owner: Option<String>,
}

/// A row for each seat, and one for the witness if there is one.
pub(super) async fn signers(
    store: &Store,
    site: &Site,
    caption: &Caption,
    summary: &Summary,
) -> Result<Vec<Signer>> {
    let proof = &summary.provenance.proof;
    let mut signers = Vec::new();
    for (seat, player) in caption.seats.iter().zip(&proof.players) {
        let mut what = match player.id {
            None if proof.witness == Some(site.key) => "The league vouches for this seat.".into(),
            None => "No key signed for this name.".into(),
            Some(_) if player.signed_to_end => "Signed to the end.".into(),
            Some(_) => format!(
                "Signed {} of {}, and not the ending.",
                format::duration(player.signed_frames),
                format::duration(summary.frames)
            ),
        };
        if player.bot {
            what += " Played by a bot.";
        }
        let owner = match player.id {
            Some(key) if caption.status == Status::Upload => store.account_by_key(&key).await?,
            _ => None,
        };
        signers.push(Signer {
            role: "Player",
            who: seat.name.clone(),
            // A deleted player's key is still in the file, but is no longer shown.
            key: player
                .id
                .filter(|_| seat.has_page || caption.status == Status::Upload),
            what,
            owner: owner.map(|account| account.name),
        });
    }

    if let Some(key) = proof.witness {
        let (who, what) = if key == site.key {
            ("This league", "Witnessed every frame, and countersigned.")
        } else {
            (
                "Somebody else",
                "Countersigned, with a key that is not this league's.",
            )
        };
        signers.push(Signer {
            role: "Witness",
            who: who.into(),
            key: Some(key),
            what: what.into(),
            owner: None,
        });
    }
    Ok(signers)
}
