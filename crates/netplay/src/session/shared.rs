//! What every phase of a match needs: who plays it, and the frames that are confirmed.

use std::time::Duration;

use twinwell_core::Simulation;
use twinwell_replay::{Ending, Replay};

use super::{
    history::{Frame, History},
    stats::Stats,
    time_sync::TimeSync,
    turn::Certainty,
};
use crate::{
    Channel, PeerId, Transport,
    record::Record,
    wire::{MatchId, Message, to_bytes},
};

/// Who sits where.
pub(crate) struct Seating {
    pub(crate) own_seat: usize,
    /// The peers in the other seats, in seat order.
    pub(crate) opponents: Vec<PeerId>,
}

pub(super) struct Opponent {
    pub(super) seat: usize,
    pub(super) peer: PeerId,
    pub(super) sync: TimeSync,
}

/// Why this player stops playing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stop {
    /// The game is over, or the replay is full.
    GameOver,
    Resigned,
    OpponentStopped,
    OpponentGone,
    /// The connection has been cut for too long.
    GaveUp,
    /// Checksums differed after this many frames.
    Desync(u32),
}

pub(super) struct Shared<G: Simulation> {
    pub(super) id: MatchId,
    pub(super) seat: usize,
    pub(super) opponents: Vec<Opponent>,
    pub(super) record: Record<G>,
    pub(super) history: History<G>,
    /// The events that this update has produced.
    pub(super) events: Vec<(G::Event, Certainty)>,
    /// The events of the frame that the record holds back.
    held_back_events: Vec<G::Event>,
    pub(super) stats: Stats,
    pub(super) now: Duration,
}

impl<G: Simulation> Shared<G> {
    pub(super) fn new(id: MatchId, replay: Replay<G>, seating: Seating, now: Duration) -> Self {
        let record = Record::new(replay);
        assert!(seating.own_seat < record.seats());
        assert_eq!(seating.opponents.len() + 1, record.seats());

        let other_seats = (0..record.seats()).filter(|&seat| seat != seating.own_seat);
        let opponents = other_seats
            .zip(seating.opponents)
            .map(|(seat, peer)| Opponent {
                seat,
                peer,
                sync: TimeSync::default(),
            })
            .collect();
        Self {
            id,
            seat: seating.own_seat,
            opponents,
            record,
            history: History::new(),
            events: Vec::new(),
            held_back_events: Vec::new(),
            stats: Stats::default(),
            now,
        }
    }

    /// Where this peer is in `opponents`.
    pub(super) fn opponent_index(&self, peer: PeerId) -> Option<usize> {
        self.opponents
            .iter()
            .position(|opponent| opponent.peer == peer)
    }

    pub(super) fn tell_opponents(&self, message: &Message, transport: &mut dyn Transport) {
        for opponent in &self.opponents {
            transport.send(opponent.peer, Channel::Reliable, to_bytes(message));
        }
    }

    /// Records the next frame, whose inputs are all known.
    pub(super) fn confirm(&mut self, frame: Frame<G>, events: Vec<G::Event>) {
        self.record.push(&frame.inputs, &frame.after);
        if frame.after.is_over() {
            self.held_back_events = events;
        } else {
            self.report_confirmed(events);
        }
        self.history.push(frame);
        debug_assert_eq!(self.history.frames(), self.record.frames());
    }

    pub(super) fn finish(&mut self, ending: Ending) {
        self.record.finish(ending);
        let events = std::mem::take(&mut self.held_back_events);
        if ending == Ending::Desync {
            self.stats.desyncs = 1;
        } else {
            self.report_confirmed(events);
        }
    }

    fn report_confirmed(&mut self, events: Vec<G::Event>) {
        for event in events {
            self.events.push((event, Certainty::Confirmed));
        }
    }
}

pub(super) fn frame_time<G: Simulation>() -> Duration {
    Duration::from_secs(1) / G::FRAMES_PER_SECOND
}
