//! What every phase of a match needs: who plays it, their inputs, and the frames that are confirmed.

use std::time::Duration;

use twinwell_core::Simulation;
use twinwell_replay::{Ending, Replay};

use super::{
    history::{Frame, History},
    input_log::InputLog,
    opponent::Opponent,
    stats::Stats,
    ticket::Ticket,
    turn::Certainty,
};
use crate::{
    PeerId, Transport,
    record::Record,
    timer::Timer,
    wire::{MatchId, Message},
};

/// Why this player stops playing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stop {
    /// The game is over, or the replay is full.
    GameOver,
    Resigned,
    OpponentStopped,
    OpponentGone,
    /// We have waited long enough for the connection or the opponent to come back.
    GaveUp,
    /// Checksums differed after this many frames.
    Desync(u32),
}

pub(super) struct Shared<G: Simulation> {
    pub(super) id: MatchId,
    pub(super) seat: usize,
    pub(super) ticket: Ticket,
    pub(super) opponents: Vec<Opponent>,
    /// One for each seat.
    pub(super) inputs: Vec<InputLog<G>>,
    pub(super) record: Record<G>,
    pub(super) history: History<G>,
    /// The events that this update has produced.
    pub(super) events: Vec<(G::Event, Certainty)>,
    /// The events of the frame that the record holds back.
    held_back_events: Vec<G::Event>,
    pub(super) stats: Stats,
    pub(super) now: Duration,
    /// How long the match may go without confirming a frame.
    pub(super) wait: Duration,
}

impl<G: Simulation> Shared<G> {
    /// `peers` are those in the other seats, in seat order.
    pub(super) fn new(ticket: Ticket, replay: Replay<G>, peers: &[PeerId], now: Duration) -> Self {
        let record = Record::new(replay);
        assert_eq!(ticket.seats(), record.seats());
        assert_eq!(peers.len() + 1, record.seats());

        let other_seats = (0..record.seats()).filter(|&seat| seat != ticket.seat());
        let opponents = other_seats
            .zip(peers)
            .map(|(seat, &peer)| Opponent::new(seat, peer))
            .collect();
        Self {
            id: ticket.match_id(),
            seat: ticket.seat(),
            ticket,
            opponents,
            inputs: (0..record.seats()).map(|_| InputLog::new()).collect(),
            record,
            history: History::new(),
            events: Vec::new(),
            held_back_events: Vec::new(),
            stats: Stats::default(),
            now,
            wait: Timer::GiveUp.duration(),
        }
    }

    /// Where this peer is in `opponents`.
    pub(super) fn opponent_index(&self, peer: PeerId) -> Option<usize> {
        self.opponents
            .iter()
            .position(|opponent| opponent.peer == Some(peer))
    }

    pub(super) fn is_any_opponent_away(&self) -> bool {
        let mut opponents = self.opponents.iter();
        opponents.any(|opponent| opponent.away.is_some())
    }

    pub(super) fn tell_opponents(&self, message: &Message, transport: &mut dyn Transport) {
        for opponent in &self.opponents {
            opponent.tell(message, transport);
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

    /// Plays and confirms every frame for which all seats have an input. This is for when no
    /// rollback is running.
    pub(super) fn confirm_known_frames(&mut self) {
        while !self.record.is_complete() {
            let frame = self.record.frames();
            if self.inputs.iter().any(|log| log.frames() <= frame) {
                return;
            }
            let inputs: Vec<_> = self.inputs.iter().map(|log| log.get(frame)).collect();
            let mut after = self.record.state().clone();
            let mut events = Vec::new();
            after.step(self.record.setup(), &inputs, &mut |event| {
                events.push(event)
            });
            self.confirm(Frame { inputs, after }, events);
        }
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

/// How many inputs a player can give beyond those that it has from an opponent.
pub(super) const fn max_lead<G: Simulation>() -> u32 {
    G::WINDOW_FRAMES + G::INPUT_DELAY_FRAMES + 1
}
