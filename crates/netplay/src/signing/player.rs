//! A player's copy of a match's signatures: making its own, and checking the others' against its replay.

use serde::{Deserialize, Serialize};
use tracing::{debug, warn};
use twinwell_core::Simulation;
use twinwell_replay::{
    Error, Header, Replay,
    signing::{Endorsement, PublicKey, Secret, SignatureError, Signatures, Signer},
};

use super::{
    pledge::{Key, Pledge},
    watcher,
};
use crate::wire::{Entry, read, to_bytes};

pub(crate) struct Signing {
    pledge: Pledge,
    own_seats: Vec<usize>,
    /// Those that have been checked.
    signatures: Signatures,
    /// One for each seat, ours included.
    inboxes: Vec<Inbox>,
    /// Grows whenever `signatures` changes.
    revision: u32,
    /// The one that the replay has.
    attached_revision: u32,
}

/// A seat's signatures that wait for our replay to have what they cover.
#[derive(Clone, Default)]
struct Inbox {
    of_frames: Option<Endorsement>,
    of_ending: Option<Endorsement>,
    has_sent_ending: bool,
    /// Nothing more of this seat's is checked, since a wrong signature can cost a hash of the whole match.
    has_forged: bool,
}

/// What a peer sends for each of its seats.
#[derive(Serialize, Deserialize)]
struct SeatSignature {
    endorsement: Endorsement,
    secret: Option<Secret>,
}

/// What a ticket keeps. It has no secret key, which stays wherever the game stores that.
#[derive(Serialize, Deserialize)]
struct Kept {
    /// So that no opponent can hand back a match with another seed, or another secret of its own.
    match_hash: [u8; 32],
    secrets: Vec<Secret>,
}

impl Signing {
    /// `commitments` has a list for each entry, with one for each of its players.
    pub(crate) fn begin<G: Simulation>(
        pledge: Pledge,
        own_seats: &[usize],
        header: &Header<G>,
        entries: &[Entry],
        commitments: &[&[[u8; 32]]],
    ) -> Result<Self, Error> {
        let mut signers = Vec::new();
        for (entry, commitments) in entries.iter().zip(commitments) {
            let key = entry.key.ok_or(Error::BadSetup("a player has no key"))?;
            let key = PublicKey::from_bytes(key);
            for &commitment in *commitments {
                signers.push(Signer::with_commitment(key, entry.is_bot, commitment));
            }
        }
        let signatures = Signatures::new(header, signers)?;
        Ok(Self::new(pledge, own_seats, signatures))
    }

    /// Goes on from an opponent's copy of the match. `None` if that is not the ticket's match, or if
    /// any of its signatures is wrong.
    pub(crate) fn resume<G: Simulation>(
        key: &Key,
        kept: &[u8],
        own_seats: &[usize],
        copy: &Replay<G>,
    ) -> Option<Self> {
        let Kept {
            match_hash,
            secrets,
        } = read(kept)?;
        let signatures = Signatures::read(copy).ok()??;
        let is_our_match = signatures.match_hash() == match_hash;
        if !is_our_match || secrets.len() != own_seats.len() || signatures.witness().is_some() {
            return None;
        }
        let key = key.clone();
        Some(Self::new(Pledge { key, secrets }, own_seats, signatures))
    }

    fn new(pledge: Pledge, own_seats: &[usize], signatures: Signatures) -> Self {
        Self {
            pledge,
            own_seats: own_seats.to_vec(),
            inboxes: vec![Inbox::default(); signatures.signers().len()],
            signatures,
            revision: 1,
            attached_revision: 0,
        }
    }

    /// What a ticket must keep, for [`resume`](Self::resume).
    pub(crate) fn kept(&self) -> Vec<u8> {
        to_bytes(&Kept {
            match_hash: self.signatures.match_hash(),
            secrets: self.pledge.secrets.clone(),
        })
    }

    /// The secret of one of our local players.
    pub(crate) fn secret(&self, player: usize) -> &Secret {
        &self.pledge.secrets[player]
    }

    pub(crate) fn signed_frames(&self, seat: usize) -> u32 {
        self.signatures.signed_frames(seat).unwrap_or(0)
    }

    pub(crate) fn has_forged(&self, seat: usize) -> bool {
        self.inboxes[seat].has_forged
    }

    /// Whether it has signed an ending, though perhaps not the one that we come to.
    pub(crate) fn has_sent_ending(&self, seat: usize) -> bool {
        self.inboxes[seat].has_sent_ending
    }

    pub(crate) fn final_signatures(&self) -> usize {
        watcher::final_signatures(&self.signatures)
    }

    pub(crate) fn revision(&self) -> u32 {
        self.revision
    }

    /// For a spectator's [`Watcher`](super::Watcher).
    pub(crate) fn report(&self) -> Vec<u8> {
        watcher::report(&self.signatures)
    }

    /// Signs the replay's first frames, and its ending if that follows them. Returns what to send.
    /// Our own replay gets the signature as it gets the others', in [`check`](Self::check).
    pub(crate) fn sign<G: Simulation>(
        &mut self,
        replay: &Replay<G>,
        frames: u32,
        reveals_secrets: bool,
    ) -> Vec<u8> {
        let mut signed = Vec::new();
        for (&seat, &secret) in self.own_seats.iter().zip(&self.pledge.secrets) {
            signed.push(SeatSignature {
                endorsement: self
                    .signatures
                    .sign(replay, seat, frames, &self.pledge.key.0),
                secret: reveals_secrets.then_some(secret),
            });
        }
        let bytes = to_bytes(&signed);
        self.on_signed(&self.own_seats.clone(), &bytes);
        bytes
    }

    /// Takes what the peer in these seats has [signed](Self::sign).
    pub(crate) fn on_signed(&mut self, seats: &[usize], bytes: &[u8]) {
        let signed: Vec<SeatSignature> = read(bytes).unwrap_or_default();
        for (&seat, signed) in seats.iter().zip(signed) {
            if let Some(secret) = signed.secret
                && self.signatures.secret(seat).is_none()
            {
                let revealed = self.signatures.reveal(seat, secret);
                self.on_checked(seat, revealed);
            }

            let endorsement = signed.endorsement;
            let kept_frames = self.signatures.signed_frames(seat);
            let inbox = &mut self.inboxes[seat];
            let newest_frames = kept_frames.max(inbox.of_frames.map(|waiting| waiting.frames));
            if endorsement.has_ending {
                if !inbox.has_sent_ending {
                    inbox.of_ending = Some(endorsement);
                }
                inbox.has_sent_ending = true;
            } else if Some(endorsement.frames) > newest_frames {
                inbox.of_frames = Some(endorsement);
            }
        }
    }

    /// The peer in these seats has lost the match in a crash, and signs afresh.
    pub(crate) fn on_rejoined(&mut self, seats: &[usize]) {
        for &seat in seats {
            self.inboxes[seat].of_frames = None;
            self.inboxes[seat].has_forged = false;
        }
    }

    /// Checks the signatures whose frames the replay now has, and stores the good ones in it.
    pub(crate) fn check<G: Simulation>(&mut self, replay: &mut Replay<G>) {
        for seat in 0..self.inboxes.len() {
            let inbox = &mut self.inboxes[seat];
            if inbox.has_forged {
                continue;
            }
            let of_frames = inbox.of_frames.take_if(|it| it.frames <= replay.frames());
            let of_ending = inbox.of_ending.take_if(|_| replay.ending().is_some());
            // Across a cut link, two honest players can come to different endings.
            for endorsement in of_frames.into_iter().chain(of_ending) {
                let accepted = self.signatures.accept(replay, seat, endorsement);
                self.on_checked(seat, accepted);
            }
        }
        if self.attached_revision != self.revision {
            self.attached_revision = self.revision;
            if let Err(error) = self.signatures.attach(replay) {
                warn!("the replay cannot hold its signatures: {error}");
            }
        }
    }

    fn on_checked(&mut self, seat: usize, checked: Result<(), SignatureError>) {
        match checked {
            Ok(()) => self.revision += 1,
            Err(error) => {
                debug!(seat, %error, "refusing a signature");
                self.inboxes[seat].has_forged = true;
            }
        }
    }
}
