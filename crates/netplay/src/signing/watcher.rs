//! A match's signatures on their way to a spectator, who checks them against the frames that it has.

use serde::{Deserialize, Serialize};
use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::{
    Replay,
    signing::{Endorsement, Secret, Signatures, Signer},
};

use crate::wire::{read, to_bytes};

/// What a player has of one seat.
#[derive(Serialize, Deserialize)]
struct SeatReport {
    signer: Signer,
    endorsement: Option<Endorsement>,
    secret: Option<Secret>,
}

/// All that a spectator needs to build the same signatures.
pub(super) fn report(signatures: &Signatures) -> Vec<u8> {
    let mut seats = Vec::new();
    for (seat, &signer) in signatures.signers().iter().enumerate() {
        seats.push(SeatReport {
            signer,
            endorsement: signatures.endorsement(seat),
            secret: signatures.secret(seat).copied(),
        });
    }
    to_bytes(&seats)
}

#[derive(Default)]
pub(crate) struct Watcher {
    /// `None` until the first report.
    signatures: Option<Signatures>,
}

pub(super) fn final_signatures(signatures: &Signatures) -> usize {
    let seats = 0..signatures.signers().len();
    seats
        .filter(|&seat| signatures.is_signed_to_end(seat))
        .count()
}

impl Watcher {
    pub(crate) fn final_signatures(&self) -> usize {
        self.signatures.as_ref().map_or(0, final_signatures)
    }

    /// Adds to the replay whatever holds for it. A later report makes up for the rest.
    pub(crate) fn on_report<G: Simulation>(&mut self, report: &[u8], replay: &mut Replay<G>) {
        let seats: Vec<SeatReport> = read(report).unwrap_or_default();
        if self.signatures.is_none() {
            let signers = seats.iter().map(|seat| seat.signer).collect();
            self.signatures = Signatures::new(replay.header(), signers).ok();
        }
        let Some(signatures) = &mut self.signatures else {
            debug!("ignoring a malformed report of signatures");
            return;
        };

        let seats = seats.into_iter().take(signatures.signers().len());
        for (seat, report) in seats.enumerate() {
            if let Some(secret) = report.secret
                && let Err(error) = signatures.reveal(seat, secret)
            {
                debug!(%error, "ignoring a secret");
            }
            if let Some(endorsement) = report.endorsement
                && let Err(error) = signatures.accept(replay, seat, endorsement)
            {
                debug!(%error, "ignoring a signature");
            }
        }
        if let Err(error) = signatures.attach(replay) {
            debug!(%error, "the replay cannot hold its signatures");
        }
    }
}
