//! When an admitted player takes its seats, and how its own copy of the match is set up.

use std::time::Duration;

use twinwell_core::Simulation;
use twinwell_replay::SeatChange;

use super::{opponent::Opponent, shared::Shared, ticket::Ticket};
use crate::{
    PeerId,
    record::Record,
    timer::Timer,
    wire::{Admission, Joiner, Token},
};

/// The input logs and the ticks are sized for this.
const MAX_JOIN_LEAD_FRAMES: u32 = 60;

/// How many frames are played before a joiner takes its seats.
pub(super) fn seating_frame<G: Simulation>(joiner: &Joiner) -> u32 {
    joiner.first_frame.saturating_add(join_lead_frames::<G>())
}

pub(super) fn schedule_join<G: Simulation>(shared: &mut Shared<G>, joiner: &Joiner) {
    for (&seat, name) in joiner.participant.seats.iter().zip(&joiner.names) {
        shared.schedule(SeatChange::new(
            seating_frame::<G>(joiner),
            seat,
            Some(name.clone()),
        ));
    }
}

/// The time for a vote to end and the joiner to catch up, so that nobody has to wait for either.
pub(super) fn join_lead_frames<G: Simulation>() -> u32 {
    let frames = Timer::JoinLead.duration().as_millis() as u32 * G::FRAMES_PER_SECOND / 1000;
    frames.min(MAX_JOIN_LEAD_FRAMES)
}

/// `record` has reached the joiner's first frame. `None` if no honest host could have sent this.
pub(super) fn enter<G: Simulation>(
    admission: &Admission,
    record: Record<G>,
    find_peer: impl Fn(Token) -> Option<PeerId>,
    now: Duration,
) -> Option<Shared<G>> {
    let joiner = &admission.joiner;
    let first_own_frame = seating_frame::<G>(joiner).checked_add(1)?;
    let is_sound = are_seats_sound(admission, record.seats())
        && admission.pacing.check::<G>().is_ok()
        && !record.is_complete()
        && (joiner.first_frame..=first_own_frame).contains(&record.frames());
    if !is_sound {
        return None;
    }

    let mut opponents = Vec::new();
    for participant in &admission.others {
        let mut opponent = Opponent::new(participant.clone(), find_peer(participant.token), now);
        opponent.acknowledged_frames = first_own_frame;
        opponent.agreed_frames = record.frames();
        opponents.push(opponent);
    }
    let own = joiner.participant.clone();
    let ticket = Ticket::without_keys(admission.match_id, own.seats[0], admission.pacing);
    let mut shared = Shared::new(ticket, record, own, opponents, now);
    // If we were slow, the frame in which we take our seats is confirmed already.
    if shared.record.frames() < first_own_frame {
        schedule_join(&mut shared, joiner);
    }
    Some(shared)
}

fn are_seats_sound(admission: &Admission, seats: usize) -> bool {
    let joiner = &admission.joiner;
    let participants: Vec<_> = admission
        .others
        .iter()
        .chain([&joiner.participant])
        .collect();
    let mut taken: Vec<usize> = participants
        .iter()
        .flat_map(|each| each.seats.clone())
        .collect();
    taken.sort_unstable();
    participants.is_sorted_by(|earlier, later| earlier.rank < later.rank)
        && participants.iter().all(|each| !each.seats.is_empty())
        && taken.is_sorted_by(|lower, higher| lower < higher)
        && taken.iter().all(|&seat| seat < seats)
        && joiner.names.len() == joiner.participant.seats.len()
}
