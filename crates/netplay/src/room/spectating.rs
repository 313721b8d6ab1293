//! Spectators get the confirmed replay, one part for each that they ask for. They can join at any
//! time, and a slow or dead one simply stops asking.

use std::time::Duration;

use twinwell_codec::decode;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Replay};

use crate::wire::{Part, to_bytes};

/// Together these cap a spectator at 80 kB a second of the player's uplink.
const PART_INTERVAL: Duration = Duration::from_millis(100);
const PART_BYTES: usize = 8_000;

/// A match as a player offers it to spectators.
pub(super) struct Offer<'a, G: Simulation> {
    pub(super) match_id: u32,
    pub(super) replay: &'a Replay<G>,
    pub(super) last_state: &'a G,
}

/// How much of which match one spectator has been sent.
#[derive(Default)]
pub(super) struct Feed {
    pub(super) wants_more: bool,
    match_id: Option<u32>,
    sent_frames: u32,
    sent_end: bool,
    next_due: Duration,
}

impl Feed {
    /// Whether the spectator has acknowledged the whole of this match.
    pub(super) fn has_all_of(&self, match_id: u32) -> bool {
        self.match_id == Some(match_id) && self.sent_end && self.wants_more
    }

    /// Finishes the previous match, if this spectator was watching it, before the current one.
    pub(super) fn next_part<G: Simulation>(
        &mut self,
        previous: Option<&Offer<G>>,
        current: &Offer<G>,
        now: Duration,
    ) -> Option<Part> {
        if !self.wants_more || now < self.next_due {
            return None;
        }
        let unfinished = previous.filter(|it| self.match_id == Some(it.match_id) && !self.sent_end);
        let Offer {
            match_id,
            replay,
            last_state,
        } = *unfinished.unwrap_or(current);
        let mut header = None;
        if self.match_id != Some(match_id) {
            header = Some(replay.branch(0, replay.header().origin).to_bytes().ok()?);
            (self.match_id, self.sent_frames, self.sent_end) = (Some(match_id), 0, false);
        }
        let (first_frame, mut inputs, mut bytes) = (self.sent_frames, Vec::new(), 0);
        while self.sent_frames < replay.frames() && bytes < PART_BYTES {
            for seat in 0..replay.header().names.len() {
                inputs.push(replay.input(seat, self.sent_frames));
                bytes += to_bytes(&inputs[inputs.len() - 1]).len().max(1);
            }
            self.sent_frames += 1;
        }
        let ending = replay
            .ending()
            .filter(|_| self.sent_frames == replay.frames() && !self.sent_end);
        if header.is_none() && inputs.is_empty() && ending.is_none() {
            return None;
        }
        self.sent_end |= ending.is_some();
        (self.wants_more, self.next_due) = (false, now + PART_INTERVAL);
        let end = ending.map(|ending| (ending, last_state.checksum()));
        Some(Part {
            match_id,
            header,
            first_frame,
            inputs: to_bytes(&inputs),
            end,
        })
    }
}

/// A match as a spectator has it so far.
pub struct Broadcast<G: Simulation> {
    match_id: u32,
    replay: Replay<G>,
    state: G,
}

impl<G: Simulation> Broadcast<G> {
    /// The frames received. Once it has an ending, it is the replay that the players have.
    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    /// The state after those frames.
    pub fn state(&self) -> &G {
        &self.state
    }

    /// The new match that a part opens, if it does. A player's stream may trail another's.
    pub(super) fn opened_by(part: &Part, current: Option<&Self>) -> Option<Self> {
        if current.is_some_and(|it| it.match_id == part.match_id || it.replay.ending().is_none()) {
            return None;
        }
        let header = Replay::<G>::from_bytes(part.header.as_ref()?)
            .ok()?
            .header()
            .clone();
        Some(Self {
            match_id: part.match_id,
            state: header.start(),
            replay: Replay::new(header).ok()?,
        })
    }

    /// Every player sends the whole match, so whatever is already here is skipped.
    pub(super) fn extend(&mut self, part: &Part) {
        let seats = self.replay.header().names.len();
        let known = self.replay.frames().checked_sub(part.first_frame);
        let known = known.filter(|_| part.match_id == self.match_id);
        let (Some(known), Some(inputs)) = (known, decode::<Vec<G::Input>>(&part.inputs)) else {
            return;
        };
        for inputs in inputs.chunks_exact(seats).skip(known as usize) {
            if self.state.is_over() || self.replay.ending().is_some() {
                break;
            }
            self.state
                .step(&self.replay.header().setup, inputs, &mut |_| {});
            self.replay.push(inputs, &self.state);
        }
        if let Some((ending, checksum)) = part.end {
            let ends_here = known as usize <= inputs.len() / seats;
            self.finish(match ending {
                _ if ends_here && checksum != self.state.checksum() => Ending::Desync,
                Ending::Forfeit(seat) if usize::from(seat) >= seats => Ending::Interrupted,
                // `finish` itself knows whether the game is over.
                Ending::Finished => Ending::Interrupted,
                other => other,
            });
        }
    }

    pub(super) fn finish(&mut self, ending: Ending) {
        self.replay.finish(ending, &self.state);
    }
}
