//! The part of the vote that admits a player.

use tracing::debug;
use twinwell_core::{Seating, Simulation};
use twinwell_replay::{Header, Replay};

use super::Membership;
use crate::{
    outbox::Outbox,
    session::{
        joining::{join_lead_frames, schedule_join, seating_frame},
        opponent::Opponent,
        roster::{dropped_ranks, is_host},
        shared::Shared,
    },
    wire::{Admission, Joiner, MAX_SEATS, Motion, Participant, Token},
};

/// Enough for everyone in the match to leave, and for peers' counts to differ by a few.
const SPARE_SEAT_CHANGES: usize = 4 * MAX_SEATS;

impl Membership {
    /// Gives the empty seats blank inputs for so many frames. It stops short of any frame at which a
    /// joiner may yet take one.
    pub(in crate::session) fn fill_vacant_seats<G: Simulation>(
        &self,
        shared: &mut Shared<G>,
        mut frames: u32,
    ) {
        if let Some(joiner) = &self.round.own_admit {
            frames = frames.min(seating_frame::<G>(joiner));
        }
        for seat in 0..shared.inputs.len() {
            if shared.is_vacant(seat) {
                shared.inputs[seat].fill_until(frames);
            }
        }
    }

    /// For the host: starts the vote on a joiner, unless another change is under way.
    pub(in crate::session) fn propose_joiner<G: Simulation>(
        &mut self,
        shared: &Shared<G>,
        token: Token,
        names: &[String],
        outbox: &mut Outbox,
    ) {
        // A joiner knows only of the seat changes that are in the replay.
        let is_quiet = self.round.own_admit.is_none()
            && dropped_ranks(shared).is_empty()
            && !shared.has_scheduled_changes();
        let vacant_seats = (0..shared.inputs.len()).filter(|&seat| shared.is_vacant(seat));
        let joiner = Joiner {
            participant: Participant {
                rank: self.next_rank,
                token,
                seats: vacant_seats.take(names.len()).collect(),
            },
            names: names.to_vec(),
            first_frame: shared.own_frames(),
        };
        if is_quiet && self.can_admit(shared, &joiner, 2 * SPARE_SEAT_CHANGES) {
            self.vote_to_admit(shared, joiner, outbox);
        }
    }

    pub(in crate::session) fn take_admission(&mut self) -> Option<Admission> {
        self.admission.take()
    }

    /// It has missed any vote that we have cast, so that is sent again.
    pub(in crate::session) fn on_joiner_connected(&mut self) {
        self.round.must_repeat_vote = true;
    }

    pub(super) fn on_vote_to_admit<G: Simulation>(
        &mut self,
        shared: &Shared<G>,
        joiner: Joiner,
        outbox: &mut Outbox,
    ) -> Result<(), &'static str> {
        let is_as_ours = |ours: &Joiner| ours.is_same_as(&joiner);
        if !self.can_admit(shared, &joiner, SPARE_SEAT_CHANGES)
            || !self.round.own_admit.as_ref().is_none_or(is_as_ours)
        {
            return Err("it voted for an impossible join");
        }
        if self.round.own_admit.is_none() && dropped_ranks(shared).is_empty() {
            self.vote_to_admit(shared, joiner, outbox);
        }
        Ok(())
    }

    fn vote_to_admit<G: Simulation>(
        &mut self,
        shared: &Shared<G>,
        mut joiner: Joiner,
        outbox: &mut Outbox,
    ) {
        let seats = joiner.participant.seats.iter();
        let filled_frames = seats.map(|&seat| shared.inputs[seat].frames());
        joiner.first_frame = filled_frames.fold(shared.own_frames(), u32::max);
        debug!(self.view, seats = ?joiner.participant.seats, joiner.first_frame, "voting to admit");
        self.round.own_admit = Some(joiner.clone());
        shared.tell_opponents(&self.message(shared, Motion::Admit(joiner), false), outbox);
    }

    pub(super) fn can_admit<G: Simulation>(
        &self,
        shared: &Shared<G>,
        joiner: &Joiner,
        spare_changes: usize,
    ) -> bool {
        let Participant { rank, seats, .. } = &joiner.participant;
        let is_free = |&seat: &usize| seat < shared.inputs.len() && shared.is_vacant(seat);
        let furthest_frame =
            shared.own_frames() + 2 * shared.pacing.max_lead() + join_lead_frames::<G>();
        let recorded_changes = shared.record.replay().seat_changes().len();
        matches!(G::seating(shared.record.setup()), Seating::DropIn { .. })
            && *rank == self.next_rank
            && !seats.is_empty()
            && seats.len() == joiner.names.len()
            && seats.is_sorted_by(|earlier, later| earlier < later)
            && seats.iter().all(is_free)
            && joiner
                .names
                .iter()
                .all(|name| name.len() <= Header::<G>::MAX_NAME_BYTES)
            && joiner.first_frame <= furthest_frame
            && recorded_changes + spare_changes <= Replay::<G>::MAX_SEAT_CHANGES
    }

    pub(super) fn admit<G: Simulation>(&mut self, shared: &mut Shared<G>, joiner: Joiner) {
        if is_host(shared) {
            let opponents = shared
                .opponents
                .iter()
                .map(|opponent| &opponent.participant);
            self.admission = Some(Admission {
                match_id: shared.id,
                view: self.view,
                pacing: shared.pacing,
                others: [&shared.own]
                    .into_iter()
                    .chain(opponents)
                    .cloned()
                    .collect(),
                joiner: joiner.clone(),
            });
        }
        self.next_rank = self.next_rank.saturating_add(1);
        let mut opponent = Opponent::new(joiner.participant.clone(), None, shared.now);
        opponent.start = Some(shared.now);
        opponent.acknowledged_frames = joiner.first_frame;
        opponent.agreed_frames = shared.record.frames();
        opponent.first_own_frame = seating_frame::<G>(&joiner) + 1;
        shared.opponents.push(opponent);
        schedule_join(shared, &joiner);
    }
}
