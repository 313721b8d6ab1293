//! What the league deals for a ranked game: its seed, and each player's secret.

use twinwell_league_api::live::Entry;
use twinwell_replay::{
    Error, Header, Replay,
    signing::{Secret, Signatures, Signer},
};
use twinwell_sim::{Game, Setup};

use crate::{clock, ids::random_bytes, store::Account};

pub(super) struct Deal {
    /// It has no frames. Its signatures are attached, with no secret revealed.
    pub(super) replay: Replay<Game>,
    pub(super) signatures: Signatures,
    /// One for each seat.
    pub(super) secrets: Vec<Secret>,
}

pub(super) fn deal(setup: Setup, players: &[(&Account, Entry)]) -> Result<Deal, Error> {
    let mut header = Header::new(setup, u32::from_le_bytes(random_bytes()));
    header.date = clock::now().try_into().ok();
    header.names.clear();
    let mut secrets = Vec::new();
    let mut signers = Vec::new();
    for (account, entry) in players {
        let secret = Secret::from_bytes(random_bytes());
        header.names.push(account.name.clone());
        signers.push(Signer::new(account.key, entry.is_bot, &secret));
        secrets.push(secret);
    }

    let signatures = Signatures::new(&header, signers)?;
    let mut replay = Replay::new(header)?;
    signatures.attach(&mut replay)?;
    Ok(Deal {
        replay,
        signatures,
        secrets,
    })
}

/// The replay's file, with the signatures as they are now.
pub(super) fn signed_file(
    replay: &Replay<Game>,
    signatures: &Signatures,
) -> Result<Vec<u8>, Error> {
    let mut replay = replay.clone();
    signatures.attach(&mut replay)?;
    replay.to_bytes()
}

/// For a game that has ended, so that anybody can check its holes.
pub(super) fn reveal(signatures: &mut Signatures, secrets: &[Secret]) {
    for (seat, &secret) in secrets.iter().enumerate() {
        let revealed = signatures.reveal(seat, secret);
        revealed.expect("each signer was made from its secret");
    }
}
