//! Passes a match to a player who has lost it in a crash.
//!
//! Each opponent sends its replay file, and the inputs that it holds beyond that. So every input
//! that was delivered stands, and the opponents go on from exactly where they stalled.

use std::time::Duration;

use twinwell_codec::{InputBytes, decode};
use twinwell_core::{Seating, Simulation};
use twinwell_replay::Replay;

use super::{opponent::Opponent, shared::Shared, signatures::SigningSchedule, ticket::Ticket};
use crate::{
    PeerId,
    outbox::Outbox,
    record::Record,
    signing::{Key, Signing},
    wire::{Handover, Message, Participant, Rank, to_bytes},
};

/// The match as one opponent has it.
pub(crate) struct HandedOver<G: Simulation> {
    peer: PeerId,
    seats: Vec<usize>,
    replay: Replay<G>,
    played_frames: u32,
    /// These two go on from the replay's last frame, with a list for each seat.
    their_inputs: Vec<Vec<G::Input>>,
    our_inputs: Vec<Vec<G::Input>>,
}

pub(super) fn send<G: Simulation>(
    shared: &Shared<G>,
    opponent: usize,
    played_frames: u32,
    outbox: &mut Outbox,
) {
    let opponent = &shared.opponents[opponent];
    let replay = shared.record.replay();
    let file = match replay.to_bytes() {
        Ok(file) => file,
        Err(error) => {
            tracing::warn!("a player cannot be sent the match to rejoin it: {error}");
            return;
        }
    };
    let unconfirmed = |seats: &[usize]| {
        let of_seat = |&seat: &usize| shared.inputs[seat].since(replay.frames()).collect();
        to_bytes(&seats.iter().map(of_seat).collect::<Vec<Vec<_>>>())
    };
    let handover = Handover {
        replay: file,
        played_frames,
        senders_inputs: unconfirmed(&shared.own.seats),
        receivers_inputs: unconfirmed(&opponent.participant.seats),
    };
    opponent.tell(&Message::Handover(handover), outbox);
}

impl<G: Simulation> HandedOver<G> {
    /// `saved` is what we stored before the crash. `None` if no honest opponent could have sent this.
    pub(crate) fn read(
        peer: PeerId,
        first_seat: usize,
        handover: &Handover,
        ticket: &Ticket,
        saved: Option<&Replay<G>>,
    ) -> Option<Self> {
        let copy = Self {
            peer,
            seats: ticket.seats_of(first_seat),
            replay: Replay::from_bytes(&handover.replay).ok()?,
            played_frames: handover.played_frames,
            their_inputs: decode(&handover.senders_inputs)?,
            our_inputs: decode(&handover.receivers_inputs)?,
        };
        let max_unconfirmed = 2 * ticket.pacing().max_lead();
        let are_sound = |lists: &[Vec<G::Input>], seats: usize| {
            lists.len() == seats
                && lists.iter().all(|list| list.len() == lists[0].len())
                && lists
                    .iter()
                    .flatten()
                    .all(|input| InputBytes::of(input).is_some())
                && lists[0].len() <= max_unconfirmed as usize
        };
        let is_honest = copy.replay.header().names.len() == ticket.seats()
            && G::seating(&copy.replay.header().setup) == Seating::Fixed
            && are_sound(&copy.their_inputs, copy.seats.len())
            && are_sound(&copy.our_inputs, ticket.seats_of(ticket.seat()).len())
            && saved.is_none_or(|saved| goes_on_from(&copy.replay, saved, max_unconfirmed));
        is_honest.then_some(copy)
    }
}

/// Whether `replay` starts as `saved` does. The last saved frames may hold inputs of ours that were
/// never delivered, so those are not compared.
fn goes_on_from<G: Simulation>(
    replay: &Replay<G>,
    saved: &Replay<G>,
    max_unconfirmed: u32,
) -> bool {
    let frames = saved.frames().saturating_sub(max_unconfirmed);
    let start = |replay: &Replay<G>| replay.branch(frames, replay.header().origin).to_bytes();
    matches!((start(replay), start(saved)), (Ok(theirs), Ok(ours)) if theirs == ours)
}

/// A match, put together from the opponents' copies.
pub(super) struct Restored<G: Simulation> {
    pub(super) shared: Shared<G>,
    /// How many frames the opponents have predicted beyond the confirmed ones.
    pub(super) frames_behind: u32,
}

/// `copies` are in seat order. With several, each may have been delivered inputs that the rest lack.
pub(super) fn restore<G: Simulation>(
    ticket: Ticket,
    key: Option<&Key>,
    copies: &[&HandedOver<G>],
    now: Duration,
) -> Option<Restored<G>> {
    let replays = copies.iter().map(|copy| &copy.replay);
    let longest = replays.max_by_key(|replay| (replay.ending().is_some(), replay.frames()))?;
    let record = Record::new(Replay::new(longest.header().clone()).ok()?);
    let own = participant(ticket.seats_of(ticket.seat()));
    let opponent = |copy: &&HandedOver<G>| {
        Opponent::new(participant(copy.seats.clone()), Some(copy.peer), now)
    };
    let mut shared = Shared::new(
        ticket,
        record,
        own,
        copies.iter().map(opponent).collect(),
        now,
    );

    for frame in 0..longest.frames() {
        for (seat, log) in shared.inputs.iter_mut().enumerate() {
            log.push(longest.input(seat, frame));
        }
        shared.confirm_known_frames();
        shared.clear_events();
        if shared.record.frames() <= frame {
            return None;
        }
    }
    if let Some(ending) = longest.ending() {
        shared.finish(ending);
        shared.clear_events();
    }
    if let Some(ticket) = shared.ticket.signing() {
        let signing = Signing::resume(key?, &ticket.kept, &shared.own.seats, longest)?;
        let signatures = SigningSchedule::new(signing, shared.id);
        // Otherwise an opponent could drop the signatures, and have us sign a past that it made up.
        if !signatures.cover(&shared.record, shared.pacing) {
            return None;
        }
        shared.signatures = Some(signatures);
        shared.check_signatures();
    }
    // This compares the checksums too.
    if shared.record.replay().to_bytes().ok()? != longest.to_bytes().ok()? {
        return None;
    }

    for (opponent, copy) in shared.opponents.iter_mut().zip(copies) {
        let first_frame = copy.replay.frames();
        let theirs = copy.seats.iter().zip(&copy.their_inputs);
        for (&seat, inputs) in theirs.chain(shared.own.seats.iter().zip(&copy.our_inputs)) {
            let log = &mut shared.inputs[seat];
            let known = log.frames().saturating_sub(first_frame);
            for &input in inputs.iter().skip(known as usize) {
                log.push(input);
            }
        }
        let delivered_frames = first_frame + copy.our_inputs[0].len() as u32;
        opponent.acknowledged_frames =
            delivered_frames.min(shared.inputs[shared.own.seats[0]].frames());
    }

    let played_frames = copies.iter().map(|copy| copy.played_frames).max()?;
    let frames_behind = played_frames.saturating_sub(longest.frames());
    let frames_behind = frames_behind.min(shared.pacing.window_frames);
    Some(Restored {
        shared,
        frames_behind,
    })
}

/// Where the seats are fixed, nothing depends on a token, and ranks go by seat.
fn participant(seats: Vec<usize>) -> Participant {
    Participant {
        rank: seats[0] as Rank,
        token: 0,
        seats,
    }
}
