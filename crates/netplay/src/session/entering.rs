//! The three ways into a match: as it starts, by joining it, and by rejoining it after a crash.

use std::time::Duration;

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::Replay;

use super::{
    Phase, Session,
    closing::Closing,
    handover::{self, HandedOver, Restored},
    joining,
    opponent::Opponent,
    playing::{Clock, Playing},
    shared::Shared,
    signatures::SigningSchedule,
    starting::Starting,
    ticket::Ticket,
};
use crate::{
    PeerId,
    outbox::Outbox,
    record::Record,
    signing::{Key, Signing},
    timer::Timer,
    wire::{Admission, Participant, Token},
};

impl<G: Simulation> Session<G> {
    /// `others` are in order of rank.
    pub(crate) fn new(
        ticket: Ticket,
        replay: Replay<G>,
        own: Participant,
        others: Vec<(Participant, PeerId)>,
        now: Duration,
    ) -> Self {
        let opponent = |(participant, peer)| Opponent::new(participant, Some(peer), now);
        let opponents = others.into_iter().map(opponent).collect();
        let mut shared = Shared::new(ticket, Record::new(replay), own, opponents, now);
        debug!(match_id = shared.id, seat = shared.seat(), ?shared.pacing, "the match is agreed");
        let clock = Clock::Starting(Starting::new_match(&mut shared));
        Self::playing_from(shared, clock, 0)
    }

    /// Makes a new match a signed one.
    pub(crate) fn sign_with(&mut self, signing: Signing) {
        self.shared.signatures = Some(SigningSchedule::new(signing, self.shared.id));
        self.shared.check_signatures();
    }

    /// Enters a running match. `None` if the admission is unsound.
    pub(crate) fn joined(
        admission: &Admission,
        record: Record<G>,
        find_peer: impl Fn(Token) -> Option<PeerId>,
        ping: Duration,
        now: Duration,
    ) -> Option<Self> {
        let shared = joining::enter(admission, record, find_peer, now)?;
        debug!(
            match_id = shared.id,
            seat = shared.seat(),
            frames = shared.record.frames(),
            "we have joined the match"
        );
        let clock = Clock::Joining {
            deadline: Timer::FirstTicks.start(now),
            one_way: ping / 2,
        };
        Some(Self::playing_from(shared, clock, admission.view))
    }

    /// Takes up a match again, from the opponents' copies in seat order. `None` if those are unsound.
    pub(crate) fn rejoined(
        ticket: Ticket,
        key: Option<&Key>,
        copies: &[&HandedOver<G>],
        now: Duration,
        outbox: &mut Outbox,
    ) -> Option<Self> {
        let Restored {
            mut shared,
            frames_behind,
        } = handover::restore(ticket, key, copies, now)?;
        debug!(
            match_id = shared.id,
            frames = shared.record.frames(),
            "we have rejoined the match"
        );
        if shared.record.replay().ending().is_some() {
            let phase = Phase::Closing(Box::new(Closing::already_decided(&mut shared, outbox)));
            return Some(Self {
                shared,
                phase,
                stop: None,
            });
        }
        let clock = Clock::Starting(Starting::resumption(&mut shared, frames_behind));
        Some(Self::playing_from(shared, clock, 0))
    }

    pub(super) fn playing_from(mut shared: Shared<G>, clock: Clock, view: u32) -> Self {
        let phase = Phase::Playing(Box::new(Playing::new(&mut shared, clock, view)));
        Self {
            shared,
            phase,
            stop: None,
        }
    }
}
