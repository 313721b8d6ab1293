//! One online match, from the agreed header to the verdict.
//!
//! A match is first `playing` and then `closing`. [`Shared`] holds what both phases need. This file
//! has what a game reads of it, and `entering`, `driving` and `hosting` what its room does with it.

mod answers;
mod closing;
mod comparison;
mod desync;
mod driving;
mod entering;
mod ggrs_socket;
mod handover;
mod history;
mod hosting;
mod input_log;
mod joining;
mod membership;
mod opponent;
mod playing;
mod rollback;
mod roster;
mod shared;
mod signatures;
mod starting;
mod stats;
#[cfg(test)]
mod tests;
mod ticket;
mod ticks;
mod time_sync;
mod turn;
#[doc(hidden)]
mod witnessed;

use std::{ops::Range, time::Duration};

use twinwell_core::Simulation;
use twinwell_replay::{DesyncReport, Ending, Replay};

use self::{
    closing::Closing,
    playing::Playing,
    shared::{Shared, Stop, frame_time},
};
pub(crate) use self::{handover::HandedOver, input_log::InputLog, ticket::Ends};
pub use self::{
    stats::Stats,
    ticket::Ticket,
    turn::{Certainty, Turn},
    witnessed::Witnessed,
};
use crate::Pacing;

/// A match in a [`Room`](crate::Room), running or ended.
pub struct Session<G: Simulation> {
    shared: Shared<G>,
    phase: Phase<G>,
    /// Why we stopped playing, once we have.
    stop: Option<Stop>,
}

enum Phase<G: Simulation> {
    Playing(Box<Playing<G>>),
    /// No more inputs are taken. The players reach a verdict, and acknowledge each other's.
    Closing(Box<Closing<G>>),
    /// A witness has given the verdict.
    Concluded,
}

impl<G: Simulation> Session<G> {
    /// The local player's seat, or the first if there are several.
    pub fn seat(&self) -> usize {
        self.shared.seat()
    }

    /// The seats of the local player and their [companions](crate::Profile::companions), in that order.
    pub fn seats(&self) -> &[usize] {
        &self.shared.own.seats
    }

    /// The input delay and the window that the players agreed on.
    pub fn pacing(&self) -> Pacing {
        self.shared.pacing
    }

    /// The state to draw: the prediction while the match runs, and then its last state.
    pub fn state(&self) -> &G {
        match &self.phase {
            _ if self.has_ended() => self.confirmed_state(),
            Phase::Playing(playing) => playing.rollback().state(&self.shared),
            Phase::Closing(closing) => &closing.last_prediction().state,
            Phase::Concluded => self.confirmed_state(),
        }
    }

    /// How many frames [`state`](Self::state) has played.
    pub fn frame(&self) -> u32 {
        match &self.phase {
            _ if self.has_ended() => self.replay().frames(),
            Phase::Playing(playing) => playing.played_frames(),
            Phase::Closing(closing) => closing.last_prediction().frames,
            Phase::Concluded => self.replay().frames(),
        }
    }

    /// The state one frame before [`state`](Self::state), as corrected by the same rollbacks. Before the
    /// first frame, and once play has stopped, the two are the same.
    pub fn previous_state(&self) -> &G {
        match self.playing() {
            Some(playing) => playing.rollback().previous_state(&self.shared),
            None => self.state(),
        }
    }

    /// How far to draw from [`previous_state`](Self::previous_state) towards [`state`](Self::state), as of
    /// the last update: from 0 as a frame is played, to 1 when the next is due. It stays at 1 in a stall.
    pub fn frame_fraction(&self) -> f32 {
        self.playing()
            .map_or(1.0, |playing| playing.frame_fraction(&self.shared))
    }

    /// The latest state that no rollback can change.
    ///
    /// The frame that ends the game is confirmed only once the players have compared it, so this is
    /// never over before the replay has its ending.
    pub fn confirmed_state(&self) -> &G {
        self.shared.record.state()
    }

    /// The confirmed frames. The match has ended once this has an ending.
    ///
    /// In a signed match it holds each player's latest signature, and by its ending their
    /// [final ones](crate::Room::final_signatures).
    pub fn replay(&self) -> &Replay<G> {
        self.shared.record.replay()
    }

    /// What happened during the last [`update`](crate::Room::update). An event that is first raised in
    /// a rollback is listed only once it is confirmed. [Effects](crate::Room::take_effects) come sooner.
    pub fn events(&self) -> &[(G::Event, Certainty)] {
        &self.shared.events
    }

    /// How the connection has behaved.
    pub fn stats(&self) -> Stats {
        let opponents = self.shared.opponents.iter();
        let round_trips = opponents.filter_map(|opponent| opponent.sync.round_trip());
        Stats {
            ping_ms: round_trips.max().unwrap_or_default().as_millis() as u32,
            ..self.shared.stats
        }
    }

    /// While the link is cut or an opponent is gone: how much longer the match waits for them.
    pub fn paused(&self) -> Option<Duration> {
        self.playing()?.paused(&self.shared)
    }

    /// Whether the match has been paused for long enough to
    /// [stop waiting](crate::Room::stop_waiting), which is 18 seconds.
    pub fn can_stop_waiting(&self) -> bool {
        self.playing()
            .is_some_and(|playing| playing.can_stop_waiting(&self.shared))
    }

    /// Whether an opponent has [stepped away](crate::Room::step_away). They forfeit if the pause
    /// runs out.
    pub fn is_opponent_away(&self) -> bool {
        self.shared.is_any_opponent_away()
    }

    /// After any player has rejoined: what is left of the countdown until play goes on.
    pub fn resumes_in(&self) -> Option<Duration> {
        self.playing()?.resumes_in(&self.shared)
    }

    /// What this player needs to [rejoin](crate::Room::rejoin) the match. Store it as the match
    /// begins, where only this player can read it, and delete it once the replay has its ending.
    pub fn ticket(&self) -> Ticket {
        self.shared.ticket.clone()
    }

    /// The time that the coming frame covers. It is played once that has passed.
    pub fn next_frame(&self) -> Range<Duration> {
        match &self.phase {
            Phase::Playing(playing) => playing.next_frame(&self.shared),
            Phase::Closing(_) | Phase::Concluded => {
                self.shared.now..self.shared.now + frame_time::<G>()
            }
        }
    }

    /// After a desync: JSON that holds each peer's states and inputs around it, for `diff`.
    pub fn desync_report(&self) -> Option<String> {
        let Phase::Closing(closing) = &self.phase else {
            return None;
        };
        if self.replay().ending() != Some(Ending::Desync) {
            return None;
        }
        let report = DesyncReport::new(self.replay(), closing.views(&self.shared));
        Some(serde_json::to_string(&report).expect("a report holds only JSON values"))
    }

    /// The confirmed frames, and then the later ones as they are now predicted. After a panic, this
    /// includes the frame that was being played.
    pub(crate) fn replay_as_predicted(&self) -> Replay<G> {
        let logs = &self.shared.inputs;
        let mut replay = self.replay().without_checksums();
        let known_frames = logs.iter().map(|log| log.frames()).max().unwrap_or(0);
        for frame in replay.frames()..known_frames {
            for change in self.shared.scheduled_at(frame) {
                // It is refused only if the replay has it already.
                let _ = replay.add_seat_change(change.clone());
            }
            let inputs: Vec<_> = logs.iter().map(|log| log.get(frame)).collect();
            replay.push_inputs(&inputs);
        }
        replay
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.replay().ending().is_some()
    }

    fn playing(&self) -> Option<&Playing<G>> {
        match &self.phase {
            Phase::Playing(playing) => Some(playing),
            Phase::Closing(_) | Phase::Concluded => None,
        }
    }
}
