//! When the players of a signed match sign it, and what happens to one who does not.
//!
//! In play, each signs once a second. The signature goes in a datagram and is repeated, so a lossy
//! link never holds it up for long. We take no inputs from a peer whose signatures lag or are wrong,
//! and the match then stands still as it does when the link is cut.
//!
//! A player who stops signs once more, and reveals its secrets. Last, it signs the ending.

use std::time::Duration;

use twinwell_core::Simulation;
use twinwell_replay::Ending;

use super::opponent::Opponent;
use crate::{
    Pacing,
    outbox::Outbox,
    record::Record,
    signing::Signing,
    timer::{Deadline, Timer},
    wire::{Datagram, MatchId, Message, Signed, to_bytes},
};

pub(super) struct SigningSchedule {
    pub(super) signing: Signing,
    match_id: MatchId,
    /// Our latest signature of frames. Empty until the first.
    of_frames: Vec<u8>,
    of_ending: Option<Vec<u8>>,
    next_signature: Deadline,
    next_send: Deadline,
}

impl SigningSchedule {
    pub(super) fn new(signing: Signing, match_id: MatchId) -> Self {
        Self {
            signing,
            match_id,
            of_frames: Vec::new(),
            of_ending: None,
            next_signature: Deadline::default(),
            next_send: Deadline::default(),
        }
    }

    /// Only frames that every opponent has are signed. A crash can undo later ones, and we would
    /// then have signed two different matches.
    pub(super) fn sign_in_play<G: Simulation>(
        &mut self,
        record: &Record<G>,
        delivered_frames: u32,
        opponents: &[Opponent],
        now: Duration,
        outbox: &mut Outbox,
    ) {
        if !self.next_send.has_passed(now) {
            return;
        }
        self.next_send = Timer::SignatureRepeat.start(now);
        if self.next_signature.has_passed(now) {
            self.next_signature = Timer::Signature.start(now);
            self.of_frames = self.signing.sign(record.replay(), delivered_frames, false);
        }
        for opponent in opponents {
            self.send_unreliably(&self.of_frames, opponent, outbox);
        }
    }

    /// All our inputs are given by now, so the secrets foretell nothing.
    pub(super) fn sign_last_frames<G: Simulation>(&mut self, record: &Record<G>) {
        self.of_frames = self.signing.sign(record.replay(), record.frames(), true);
    }

    /// Signs the replay as it will be once it has this ending.
    pub(super) fn sign_ending<G: Simulation>(&mut self, record: &Record<G>, ending: Ending) {
        let ended = record.replay_ended_as(ending);
        self.of_ending = Some(self.signing.sign(&ended, ended.frames(), true));
    }

    /// Sends reliably what we have signed since we stopped.
    pub(super) fn tell(&self, opponent: &Opponent, outbox: &mut Outbox) {
        if !self.of_frames.is_empty() {
            opponent.tell(&Message::Signed(self.signed(&self.of_frames)), outbox);
        }
        self.tell_of_ending(opponent, outbox);
    }

    pub(super) fn tell_of_ending(&self, opponent: &Opponent, outbox: &mut Outbox) {
        if let Some(of_ending) = &self.of_ending {
            opponent.tell(&Message::Signed(self.signed(of_ending)), outbox);
        }
    }

    /// For when we may leave before a lost message could be sent again.
    pub(super) fn repeat_ending(&self, opponent: &Opponent, outbox: &mut Outbox) {
        if let Some(of_ending) = &self.of_ending {
            self.send_unreliably(of_ending, opponent, outbox);
        }
    }

    pub(super) fn on_signed(&mut self, opponent: &Opponent, signed: &Signed) {
        if signed.match_id == self.match_id {
            let seats = &opponent.participant.seats;
            self.signing.on_signed(seats, &signed.seats);
        }
    }

    /// Whether to take more inputs from an opponent who has given so many.
    pub(super) fn keeps_up<G: Simulation>(
        &self,
        opponent: &Opponent,
        given_frames: u32,
        pacing: Pacing,
    ) -> bool {
        opponent.participant.seats.iter().all(|&seat| {
            let unsigned_frames = given_frames.saturating_sub(self.signing.signed_frames(seat));
            !self.signing.has_forged(seat) && unsigned_frames <= max_lag::<G>(pacing)
        })
    }

    /// Whether every seat has signed as much of this record as it must have in honest play.
    pub(super) fn cover<G: Simulation>(&self, record: &Record<G>, pacing: Pacing) -> bool {
        // The last tick that was taken, and then a `Close`, can each add a window either way.
        let max_unsigned_frames = max_lag::<G>(pacing) + 4 * pacing.max_lead();
        let mut seats = 0..record.seats();
        seats.all(|seat| record.frames() <= self.signing.signed_frames(seat) + max_unsigned_frames)
    }

    fn send_unreliably(&self, seats: &[u8], opponent: &Opponent, outbox: &mut Outbox) {
        opponent.send_unreliably(to_bytes(&Datagram::Signed(self.signed(seats))), outbox);
    }

    fn signed(&self, seats: &[u8]) -> Signed {
        Signed {
            match_id: self.match_id,
            seats: seats.to_vec(),
        }
    }
}

/// In frames. An honest player's inputs run up to two windows ahead of what it can sign.
fn max_lag<G: Simulation>(pacing: Pacing) -> u32 {
    let seconds = Timer::SignatureLag.duration().as_secs() as u32;
    seconds * G::FRAMES_PER_SECOND + 2 * pacing.max_lead()
}
