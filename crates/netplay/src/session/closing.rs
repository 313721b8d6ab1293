//! How a match ends, with one verdict for everyone.
//!
//! Whoever stops first sends its reason and its last inputs, reliably, and the others answer with
//! theirs. Each then holds the same inputs and reasons, so each writes the same replay. A peer that
//! misses an answer never names a winner that the rules have not.

use std::time::Duration;

use twinwell_codec::decode;
use twinwell_core::Simulation;
use twinwell_replay::{DesyncReport, Ending, Moment, PeerView};

use super::{HISTORY_FRAMES, Session, gate::CHECKSUM_FRAMES, rollback::Played};
use crate::{
    Channel, PeerId, Transport,
    wire::{Closing, MAX_MESSAGE_BYTES, Message, Reason, to_bytes},
};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);
/// Lost checksums can hide a desync for an interval or two.
const REPORTED_FRAMES: u32 = 3 * CHECKSUM_FRAMES;

pub(super) struct Farewell {
    began: Option<Duration>,
    seats: Vec<LastWords>,
}

#[derive(Clone, Default)]
struct LastWords {
    closing: Option<Closing>,
    moments: Vec<Moment>,
    has_ours: bool,
    is_gone: bool,
}

impl Farewell {
    pub(super) fn new(players: usize) -> Self {
        Self {
            began: None,
            seats: vec![LastWords::default(); players],
        }
    }

    pub(super) fn has_begun(&self) -> bool {
        self.began.is_some()
    }

    fn reasons(&self) -> impl Iterator<Item = (usize, Reason)> {
        let seats = self.seats.iter().enumerate();
        seats.filter_map(|(seat, words)| Some((seat, words.closing.as_ref()?.reason)))
    }
}

impl<G: Simulation> Session<G> {
    /// After a desync: JSON that holds each peer's states and inputs around it, for `diff`.
    pub fn desync_report(&self) -> Option<String> {
        let others = self.opponents.iter().map(|opponent| opponent.seat);
        let view = |seat: usize| PeerView {
            seat,
            moments: self.farewell.seats[seat].moments.clone(),
        };
        let views = std::iter::once(self.seat).chain(others).map(view);
        let report = (self.replay.ending() == Some(Ending::Desync)).then(|| {
            DesyncReport::new(
                &self.replay,
                views.filter(|view| !view.moments.is_empty()).collect(),
            )
        });
        serde_json::to_string(&report?).ok()
    }

    /// Whether leaving now would strand nobody.
    pub(crate) fn is_settled(&self) -> bool {
        self.replay.ending().is_some() && self.heard_from_all(|words| words.has_ours)
    }

    pub(crate) fn close(&mut self, reason: Reason, transport: &mut dyn Transport) {
        if self.farewell.has_begun() {
            return;
        }
        self.farewell.began = Some(self.now);
        if let Reason::Desync(frame) = reason {
            self.share_moments(frame, transport);
        }
        let closing = Closing {
            match_id: self.id,
            reason,
            first_frame: self.own_frames - self.own_inputs.len() as u32,
            inputs: to_bytes(&self.own_inputs),
        };
        self.tell_all(&Message::Closing(closing.clone()), transport);
        self.farewell.seats[self.seat].closing = Some(closing);
    }

    pub(crate) fn on_message(
        &mut self,
        peer: PeerId,
        message: Message,
        transport: &mut dyn Transport,
    ) {
        let Some(seat) = self.seat_of(peer) else {
            return;
        };
        let words = &mut self.farewell.seats[seat];
        match message {
            Message::Closing(closing) if closing.match_id == self.id && words.closing.is_none() => {
                let reason = words.closing.insert(closing).reason;
                let answer = if matches!(reason, Reason::Desync(_)) {
                    reason
                } else {
                    Reason::Stopping
                };
                self.close(answer, transport);
                let closed = to_bytes(&Message::Closed { match_id: self.id });
                transport.send(peer, Channel::Reliable, closed);
            }
            Message::Closed { match_id } if match_id == self.id => words.has_ours = true,
            Message::Moment { match_id, json }
                if match_id == self.id && words.moments.len() <= REPORTED_FRAMES as usize =>
            {
                words.moments.extend(serde_json::from_str::<Moment>(&json));
            }
            _ => {}
        }
    }

    pub(crate) fn on_peer_gone(&mut self, peer: PeerId, transport: &mut dyn Transport) {
        if let Some(seat) = self.seat_of(peer) {
            self.farewell.seats[seat].is_gone = true;
            self.close(Reason::Stopping, transport);
        }
    }

    /// After so long a cut, no answer is worth waiting for.
    pub(super) fn give_up(&mut self, transport: &mut dyn Transport) {
        self.farewell
            .seats
            .iter_mut()
            .for_each(|words| words.is_gone = true);
        self.close(Reason::Stopping, transport);
    }

    pub(super) fn conclude_when_due(&mut self) {
        if self.replay.ending().is_some() || !self.heard_from_all(|words| words.closing.is_some()) {
            return;
        }
        let reasons: Vec<_> = self.farewell.reasons().collect();
        let mut resigners = reasons
            .iter()
            .filter(|(_, reason)| *reason == Reason::Resigning);
        let is_desync = reasons
            .iter()
            .any(|(_, reason)| matches!(reason, Reason::Desync(_)));
        let everyone_answered = reasons.len() == self.farewell.seats.len();
        let ending = match (resigners.next(), resigners.next()) {
            _ if is_desync => Ending::Desync,
            // Two who resign in a cut must not each name the other the winner.
            (Some(&(seat, _)), None) if everyone_answered => Ending::Forfeit(seat as u8),
            _ => Ending::Interrupted,
        };
        self.stats.desyncs = is_desync.into();
        if !is_desync {
            self.play_last_inputs();
        }
        self.replay.finish(ending, &self.confirmed);
    }

    fn heard_from_all(&self, heard: impl Fn(&LastWords) -> bool) -> bool {
        let mut words = self
            .opponents
            .iter()
            .map(|opponent| &self.farewell.seats[opponent.seat]);
        self.farewell.began.is_some_and(|began| {
            self.now >= began + ANSWER_TIMEOUT || words.all(|words| words.is_gone || heard(words))
        })
    }

    /// Plays every frame for which all seats have given an input.
    fn play_last_inputs(&mut self) {
        let unconfirmed = |words: &LastWords| {
            let closing = words.closing.as_ref()?;
            let inputs = decode::<Vec<G::Input>>(&closing.inputs)?;
            let confirmed = self.replay.frames().checked_sub(closing.first_frame)? as usize;
            inputs
                .get(confirmed..)
                .filter(|rest| rest.len() <= HISTORY_FRAMES)
                .map(<[_]>::to_vec)
        };
        let tails: Option<Vec<_>> = self.farewell.seats.iter().map(unconfirmed).collect();
        let tails = tails.unwrap_or_default();
        for index in 0..tails.iter().map(Vec::len).min().unwrap_or(0) {
            if self.confirmed.is_over() {
                return;
            }
            let inputs: Vec<_> = tails.iter().map(|tail| tail[index]).collect();
            let (mut after, mut events) = (self.confirmed.clone(), Vec::new());
            after.step(&self.replay.header().setup, &inputs, &mut |event| {
                events.push(event)
            });
            self.confirm(Played {
                inputs,
                after,
                events,
                shown_checksum: 0,
            });
        }
    }

    fn share_moments(&mut self, desync_frame: u32, transport: &mut dyn Transport) {
        let first_frame = self.replay.frames() + 1 - self.history.len() as u32;
        let reported = desync_frame.saturating_sub(REPORTED_FRAMES)..=desync_frame;
        let moments: Vec<_> = (first_frame..)
            .zip(&self.history)
            .filter(|(frame, _)| reported.contains(frame))
            .map(|(frame, played)| Moment::new(frame, &played.inputs, &played.after))
            .collect();
        for json in moments.iter().flat_map(serde_json::to_string) {
            // Larger states are still in each peer's own report.
            if json.len() < MAX_MESSAGE_BYTES - 16 {
                self.tell_all(
                    &Message::Moment {
                        match_id: self.id,
                        json,
                    },
                    transport,
                );
            }
        }
        self.farewell.seats[self.seat].moments = moments;
    }

    fn tell_all(&self, message: &Message, transport: &mut dyn Transport) {
        for opponent in &self.opponents {
            transport.send(opponent.peer, Channel::Reliable, to_bytes(message));
        }
    }
}
