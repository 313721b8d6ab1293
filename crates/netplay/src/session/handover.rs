//! Passes a match to a player who has lost it in a crash.
//!
//! Each opponent sends its replay file, and the inputs that it holds beyond that. So every input
//! that was delivered stands, and the opponents go on from exactly where they stalled.

use std::time::Duration;

use twinwell_codec::decode;
use twinwell_core::Simulation;
use twinwell_replay::Replay;

use super::{
    shared::{Shared, max_lead},
    ticket::Ticket,
};
use crate::{
    PeerId, Transport,
    wire::{Handover, Message, to_bytes},
};

/// Small enough that other messages wait little behind one.
const CHUNK_BYTES: usize = 16_000;

/// The match as one opponent has it.
pub(crate) struct HandedOver<G: Simulation> {
    pub(crate) peer: PeerId,
    replay: Replay<G>,
    played_frames: u32,
    /// These two go on from the replay's last frame.
    their_inputs: Vec<G::Input>,
    our_inputs: Vec<G::Input>,
}

pub(super) fn send<G: Simulation>(
    shared: &Shared<G>,
    opponent: usize,
    played_frames: u32,
    transport: &mut dyn Transport,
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
    for chunk in file.chunks(CHUNK_BYTES) {
        opponent.tell(&Message::ReplayBytes(chunk.into()), transport);
    }

    let unconfirmed = |seat: usize| {
        let inputs: Vec<_> = shared.inputs[seat].since(replay.frames()).collect();
        to_bytes(&inputs)
    };
    let handover = Handover {
        played_frames,
        senders_inputs: unconfirmed(shared.seat),
        receivers_inputs: unconfirmed(opponent.seat),
    };
    opponent.tell(&Message::Handover(handover), transport);
}

impl<G: Simulation> HandedOver<G> {
    /// `saved` is what we stored before the crash. `None` if no honest opponent could have sent this.
    pub(crate) fn read(
        peer: PeerId,
        file: &[u8],
        rest: &Handover,
        ticket: &Ticket,
        saved: Option<&Replay<G>>,
    ) -> Option<Self> {
        let copy = Self {
            peer,
            replay: Replay::from_bytes(file).ok()?,
            played_frames: rest.played_frames,
            their_inputs: decode(&rest.senders_inputs)?,
            our_inputs: decode(&rest.receivers_inputs)?,
        };
        let unconfirmed = copy.their_inputs.len().max(copy.our_inputs.len());
        let is_honest = copy.replay.header().names.len() == ticket.seats()
            && unconfirmed <= 2 * max_lead::<G>() as usize
            && saved.is_none_or(|saved| goes_on_from(&copy.replay, saved));
        is_honest.then_some(copy)
    }
}

/// Whether `replay` starts as `saved` does. The last saved frames may hold inputs of ours that were
/// never delivered, so those are not compared.
fn goes_on_from<G: Simulation>(replay: &Replay<G>, saved: &Replay<G>) -> bool {
    let frames = saved.frames().saturating_sub(2 * max_lead::<G>());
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
    copies: &[&HandedOver<G>],
    now: Duration,
) -> Option<Restored<G>> {
    let replays = copies.iter().map(|copy| &copy.replay);
    let longest = replays.max_by_key(|replay| (replay.ending().is_some(), replay.frames()))?;
    let peers: Vec<_> = copies.iter().map(|copy| copy.peer).collect();
    let empty = Replay::new(longest.header().clone()).ok()?;
    let mut shared = Shared::new(ticket, empty, &peers, now);

    for frame in 0..longest.frames() {
        for (seat, log) in shared.inputs.iter_mut().enumerate() {
            log.push(longest.input(seat, frame));
        }
        shared.confirm_known_frames();
        shared.events.clear();
        if shared.record.frames() <= frame {
            return None;
        }
    }
    if let Some(ending) = longest.ending() {
        shared.finish(ending);
        shared.events.clear();
    }
    // This compares the checksums too.
    if shared.record.replay().to_bytes().ok()? != longest.to_bytes().ok()? {
        return None;
    }

    for (opponent, copy) in shared.opponents.iter_mut().zip(copies) {
        let first_frame = copy.replay.frames();
        for (seat, inputs) in [
            (opponent.seat, &copy.their_inputs),
            (shared.seat, &copy.our_inputs),
        ] {
            let log = &mut shared.inputs[seat];
            let known = log.frames().saturating_sub(first_frame);
            for &input in inputs.iter().skip(known as usize) {
                log.push(input);
            }
        }
        let delivered_frames = first_frame + copy.our_inputs.len() as u32;
        opponent.acknowledged_frames = delivered_frames.min(shared.inputs[shared.seat].frames());
    }

    let played_frames = copies.iter().map(|copy| copy.played_frames).max()?;
    let frames_behind = played_frames.saturating_sub(longest.frames());
    Some(Restored {
        shared,
        frames_behind: frames_behind.min(G::WINDOW_FRAMES),
    })
}
