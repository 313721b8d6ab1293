//! What every phase of a match needs: who plays it, their inputs, and the frames that are confirmed.

use std::{sync::Arc, time::Duration};

use tracing::{debug, warn};
use twinwell_codec::is_same_input;
use twinwell_core::{Seating, Simulation};
use twinwell_replay::{Ending, SeatChange, seat_changes_within};

use super::{
    history::History, input_log::InputLog, opponent::Opponent, signatures::SigningSchedule,
    stats::Stats, ticket::Ticket, turn::Certainty,
};
use crate::{
    Pacing, PeerId,
    outbox::Outbox,
    record::Record,
    stretch::{self, FrameInputs},
    timer::Waits,
    wire::{MatchId, Message, Participant, Stretch},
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
    /// Most of the others play on without us.
    Dropped,
    /// The game has given an input that cannot be sent.
    InputTooLarge {
        frame: u32,
        seat: usize,
    },
    /// Checksums differed after this many frames.
    Desync(u32),
}

pub(super) struct Shared<G: Simulation> {
    pub(super) id: MatchId,
    pub(super) own: Participant,
    pub(super) ticket: Ticket,
    pub(super) pacing: Pacing,
    /// In order of rank.
    pub(super) opponents: Vec<Opponent>,
    /// One for each seat.
    pub(super) inputs: Vec<InputLog<G>>,
    /// The joins and leaves that are agreed, but whose frames are not confirmed yet. In frame order.
    schedule: Vec<SeatChange>,
    pub(super) record: Record<G>,
    pub(super) history: History<G>,
    /// `None` unless the peers sign the match.
    pub(super) signatures: Option<SigningSchedule>,
    /// The events that this update has produced.
    pub(super) events: Vec<(G::Event, Certainty)>,
    /// Those of them that are confirmed, by frame.
    pub(super) confirmed_events: Vec<(u32, Vec<G::Event>)>,
    /// The events of the frame that the record holds back.
    pub(super) held_back_events: Vec<G::Event>,
    pub(super) stats: Stats,
    pub(super) now: Duration,
    pub(super) waits: Waits,
}

impl<G: Simulation> Shared<G> {
    /// Goes on from the record's last frame.
    pub(super) fn new(
        ticket: Ticket,
        record: Record<G>,
        own: Participant,
        opponents: Vec<Opponent>,
        now: Duration,
    ) -> Self {
        let seats = 0..record.seats();
        Self {
            id: ticket.match_id(),
            own,
            pacing: ticket.pacing(),
            ticket,
            opponents,
            inputs: seats
                .map(|seat| InputLog::after(record.replay(), seat))
                .collect(),
            schedule: Vec::new(),
            history: History::new(&record),
            record,
            signatures: None,
            events: Vec::new(),
            confirmed_events: Vec::new(),
            held_back_events: Vec::new(),
            stats: Stats::default(),
            now,
            waits: Waits::default(),
        }
    }

    /// Our first seat.
    pub(super) fn seat(&self) -> usize {
        self.own.seats[0]
    }

    /// How many frames we have given inputs for.
    pub(super) fn own_frames(&self) -> u32 {
        self.inputs[self.seat()].frames()
    }

    /// How many frames we have this opponent's inputs for.
    pub(super) fn frames_from(&self, opponent: usize) -> u32 {
        self.inputs[self.opponents[opponent].seat()].frames()
    }

    /// Whether this opponent has signed enough of its inputs for us to take more.
    pub(super) fn signs_in_time(&self, index: usize) -> bool {
        self.signatures.as_ref().is_none_or(|signatures| {
            signatures.keeps_up::<G>(&self.opponents[index], self.frames_from(index), self.pacing)
        })
    }

    /// Stores in the replay the signatures that it now has the frames for.
    pub(super) fn check_signatures(&mut self) {
        if let Some(signatures) = &mut self.signatures {
            signatures.signing.check(self.record.replay_mut());
        }
    }

    /// Whether one player's going ends the match for all.
    pub(super) fn has_fixed_seats(&self) -> bool {
        G::seating(self.record.setup()) == Seating::Fixed
    }

    pub(super) fn is_vacant(&self, seat: usize) -> bool {
        let others = self.opponents.iter().map(|opponent| &opponent.participant);
        others
            .chain([&self.own])
            .all(|participant| !participant.seats.contains(&seat))
    }

    /// Where this peer is in `opponents`, unless we have dropped it.
    pub(super) fn opponent_index(&self, peer: PeerId) -> Option<usize> {
        let mut opponents = self.opponents.iter();
        opponents.position(|opponent| opponent.peer == Some(peer) && !opponent.is_dropped)
    }

    pub(super) fn is_any_opponent_away(&self) -> bool {
        let mut opponents = self.opponents.iter();
        opponents.any(|opponent| opponent.away.is_some())
    }

    pub(super) fn tell_opponents(&self, message: &Message, outbox: &mut Outbox) {
        for opponent in &self.opponents {
            opponent.tell(message, outbox);
        }
    }

    /// The state's `own_checksum`, over all of our seats.
    pub(super) fn own_checksum(&self, state: &G) -> u64 {
        let mut checksum = 0_u64;
        for &seat in &self.own.seats {
            checksum = checksum.rotate_left(7) ^ state.own_checksum(seat);
        }
        checksum
    }

    /// The seat's input in that frame is blank. The log marks it, so that a rollback reaches the frame.
    pub(super) fn schedule(&mut self, change: SeatChange) {
        debug!(
            change.frame,
            change.seat,
            is_join = change.joiner.is_some(),
            "a seat will change"
        );
        let log = &mut self.inputs[change.seat];
        log.fill_until(change.frame);
        log.push_change(Some(G::Input::default()));
        let index = self
            .schedule
            .partition_point(|other| other.frame <= change.frame);
        self.schedule.insert(index, change);
    }

    pub(super) fn scheduled_at(&self, frame: u32) -> &[SeatChange] {
        seat_changes_within(&self.schedule, frame..frame + 1)
    }

    pub(super) fn has_scheduled_changes(&self) -> bool {
        !self.schedule.is_empty()
    }

    /// Records the next frame, which has been played with every seat's real input.
    pub(super) fn confirm(&mut self, inputs: &[G::Input], after: Arc<G>, events: Vec<G::Event>) {
        self.record_scheduled_changes();
        self.record.push(inputs, after);
        self.on_recorded(events);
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
            self.record_scheduled_changes();
            self.play_and_confirm(&inputs);
        }
    }

    /// Whether one opponent can have had inputs of another's that we never got.
    pub(super) fn may_lack_inputs_of_a_third(&self) -> bool {
        self.opponents.len() > 1 || !self.has_fixed_seats()
    }

    /// Plays and confirms the frames with which an opponent's game ended. No rollback can run after this.
    pub(super) fn confirm_last_frames(&mut self, stretch: &Stretch) {
        if self.may_lack_inputs_of_a_third()
            && let Err(problem) = self.confirm_stretch(stretch)
        {
            debug!("ignoring some of an opponent's last frames: {problem}");
        }
    }

    pub(super) fn clear_events(&mut self) {
        self.events.clear();
        self.confirmed_events.clear();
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

    fn confirm_stretch(&mut self, stretch: &Stretch) -> Result<(), &'static str> {
        let (frames, _) = stretch::new_frames(stretch, &self.record)?;
        for FrameInputs {
            inputs,
            seat_changes,
        } in frames
        {
            let frame = self.record.frames();
            if self.record.is_complete() || frame >= self.own_frames() {
                return Err("they go on too far");
            }
            let is_as_we_have_it = |(log, input): (&InputLog<G>, &G::Input)| {
                log.frames() <= frame || is_same_input(&log.get(frame), input)
            };
            let is_possible = |change: &SeatChange| {
                !self.own.seats.contains(&change.seat) || self.scheduled_at(frame).contains(change)
            };
            if !self.inputs.iter().zip(&inputs).all(is_as_we_have_it)
                || !seat_changes.iter().all(is_possible)
            {
                return Err("they are not what was played");
            }

            self.schedule.retain(|change| change.frame > frame);
            for change in seat_changes {
                let added = self.record.add_seat_change(change);
                added.map_err(|_| "a seat cannot change so")?;
            }
            self.play_and_confirm(&inputs);
        }
        Ok(())
    }

    fn record_scheduled_changes(&mut self) {
        let count = self.scheduled_at(self.record.frames()).len();
        for change in self.schedule.drain(..count) {
            if let Err(error) = self.record.add_seat_change(change) {
                warn!("the replay will not verify: {error}");
            }
        }
    }

    fn play_and_confirm(&mut self, inputs: &[G::Input]) {
        let mut events = Vec::new();
        self.record.play(inputs, &mut |event| events.push(event));
        self.on_recorded(events);
    }

    fn on_recorded(&mut self, events: Vec<G::Event>) {
        self.history.follow(&self.record);
        if self.record.latest_state().is_over() {
            self.held_back_events = events;
        } else {
            self.report_confirmed(events);
        }
    }

    fn report_confirmed(&mut self, events: Vec<G::Event>) {
        if events.is_empty() {
            return;
        }
        for event in &events {
            self.events.push((event.clone(), Certainty::Confirmed));
        }
        self.confirmed_events.push((self.record.frames(), events));
    }
}

pub(super) fn frame_time<G: Simulation>() -> Duration {
    Duration::from_secs(1) / G::FRAMES_PER_SECOND
}
