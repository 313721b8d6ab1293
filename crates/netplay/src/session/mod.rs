//! One online match, from its first frame to its verdict.

mod closing;
mod gate;
mod payload;
mod rollback;
mod starting;
mod stats;
mod time_sync;

use std::{collections::VecDeque, ops::Range, time::Duration};

use twinwell_core::Simulation;
use twinwell_replay::{Header, Replay};

pub use self::stats::Stats;
use self::{
    closing::Farewell,
    gate::Gate,
    rollback::{Played, Rollback},
    time_sync::TimeSync,
};
use crate::{
    Channel, Error, PeerId, Transport,
    wire::{Datagram, Reason, to_bytes},
};

/// A cut of 15 seconds must survive, with time for the link to recover.
const GIVE_UP_AFTER: Duration = Duration::from_secs(18);
const PAUSED_AFTER: Duration = Duration::from_millis(1000);
/// Enough to cover all that a peer can be missing, and the run-up to a desync.
const HISTORY_FRAMES: usize = 160;

/// What a player needs to choose a frame's input.
#[non_exhaustive]
pub struct Turn<'a, G: Simulation> {
    /// The match's setup.
    pub setup: &'a G::Setup,
    /// The state before the frame, as predicted.
    pub state: &'a G,
    /// The local player's seat.
    pub seat: usize,
    /// The time that the frame covers, on the clock given to [`Room::update`](crate::Room::update).
    pub span: Range<Duration>,
}

/// Each frame's events are reported once when it is first played, and once when it is confirmed.
/// Show each kind of event from one of the two, and a rollback never shows it twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// It came at once, but from predicted inputs.
    Predicted,
    /// It really happened.
    Confirmed,
}

/// A match in a [`Room`](crate::Room), running or ended.
pub struct Session<G: Simulation> {
    id: u32,
    seat: usize,
    opponents: Vec<Opponent>,
    gate: Gate,
    rollback: Rollback<G>,
    replay: Replay<G>,
    confirmed: G,
    /// The latest confirmed frames.
    history: VecDeque<Played<G>>,
    /// The latest local inputs, and how many there have been.
    own_inputs: VecDeque<G::Input>,
    own_frames: u32,
    agreed_at: Duration,
    has_started: bool,
    frame_start: Duration,
    last_progress: Duration,
    now: Duration,
    events: Vec<(G::Event, Certainty)>,
    stats: Stats,
    farewell: Farewell,
}

struct Opponent {
    seat: usize,
    peer: PeerId,
    sync: TimeSync,
    /// When both of us will have been ready for a round trip.
    earliest_start: Option<Duration>,
}

impl<G: Simulation> Session<G> {
    /// `peers` has one entry for each seat, `None` being ours.
    pub(crate) fn new(
        id: u32,
        header: Header<G>,
        peers: &[Option<PeerId>],
        now: Duration,
    ) -> Result<Self, Error> {
        const { assert!(G::INPUT_DELAY_FRAMES <= 8, "the input delay is 0 to 8") };
        let replay = Replay::new(header).map_err(|error| Error::BadSetup(error.to_string()))?;
        let seat = peers.iter().position(Option::is_none).unwrap_or(0);
        let opponents = peers.iter().enumerate().filter_map(|(seat, &peer)| {
            Some(Opponent {
                seat,
                peer: peer?,
                sync: TimeSync::default(),
                earliest_start: None,
            })
        });
        let (start, gate) = (
            replay.header().start(),
            Gate::new(peers.len(), G::WINDOW_FRAMES),
        );
        Ok(Self {
            id,
            seat,
            opponents: opponents.collect(),
            rollback: Rollback::new(start.clone(), peers.len(), seat, gate.clone())
                .ok_or(Error::BadSetup("ggrs refused it".into()))?,
            gate,
            replay,
            confirmed: start,
            history: VecDeque::new(),
            // The delay is these blank frames, so ggrs always runs with none of its own.
            own_inputs: vec![G::Input::default(); G::INPUT_DELAY_FRAMES as usize].into(),
            own_frames: G::INPUT_DELAY_FRAMES,
            agreed_at: now,
            has_started: false,
            frame_start: now,
            last_progress: now,
            now,
            events: Vec::new(),
            stats: Stats::default(),
            farewell: Farewell::new(peers.len()),
        })
    }

    /// The local player's seat.
    pub fn seat(&self) -> usize {
        self.seat
    }

    /// The state to draw: the prediction while the match runs, and then its last state.
    pub fn state(&self) -> &G {
        if self.replay.ending().is_some() {
            &self.confirmed
        } else {
            &self.rollback.state
        }
    }

    /// The latest state that no rollback can change.
    pub fn confirmed_state(&self) -> &G {
        &self.confirmed
    }

    /// The confirmed frames. The match has ended once this has an ending.
    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    /// What happened during the last [`update`](crate::Room::update).
    pub fn events(&self) -> &[(G::Event, Certainty)] {
        &self.events
    }

    /// How the connection has behaved.
    pub fn stats(&self) -> Stats {
        let pings = self
            .opponents
            .iter()
            .filter_map(|opponent| opponent.sync.round_trip());
        Stats {
            ping_ms: pings.max().unwrap_or_default().as_millis() as u32,
            ..self.stats
        }
    }

    /// While the link is cut: how much longer the match waits before it ends as interrupted.
    pub fn paused(&self) -> Option<Duration> {
        let waited = self.now.saturating_sub(self.last_progress);
        (waited > PAUSED_AFTER && self.has_started && self.is_running())
            .then(|| GIVE_UP_AFTER.saturating_sub(waited))
    }

    /// The time that the coming frame covers. It is played once that has passed.
    pub fn next_frame(&self) -> Range<Duration> {
        let total: f64 = self
            .opponents
            .iter()
            .map(|opponent| opponent.sync.stretch())
            .sum();
        let stretch = total / self.opponents.len().max(1) as f64;
        self.frame_start..self.frame_start + Self::frame_time().mul_f64(1.0 + stretch)
    }

    pub(crate) fn id(&self) -> u32 {
        self.id
    }

    pub(crate) fn seat_of(&self, peer: PeerId) -> Option<usize> {
        self.opponents
            .iter()
            .find(|opponent| opponent.peer == peer)
            .map(|opponent| opponent.seat)
    }

    pub(crate) fn is_running(&self) -> bool {
        !self.farewell.has_begun()
    }

    pub(crate) fn begin_update(&mut self, now: Duration) {
        self.now = now;
        self.events.clear();
    }

    pub(crate) fn on_datagram(&mut self, peer: PeerId, datagram: Datagram) {
        let sent_frames = self.own_frames - G::INPUT_DELAY_FRAMES;
        let is_running = self.is_running();
        let Some(opponent) = self
            .opponents
            .iter_mut()
            .find(|it| is_running && it.peer == peer)
        else {
            return;
        };
        match datagram {
            Datagram::Waiting {
                match_id,
                waited_ms,
                timing,
            } if match_id == self.id => {
                opponent.sync.hear(timing, self.now);
                opponent.note_waiting(
                    Duration::from_millis(waited_ms.into()),
                    self.agreed_at,
                    self.now,
                );
            }
            Datagram::Tick(tick) if tick.match_id == self.id => {
                let timing = tick.timing;
                if self.gate.admit(opponent.seat, tick, sent_frames) {
                    opponent.sync.hear(timing, self.now);
                    opponent.earliest_start.get_or_insert(self.now);
                    self.rollback.poll();
                }
            }
            _ => {}
        }
    }

    /// Plays the frames that are due.
    pub(crate) fn update(
        &mut self,
        transport: &mut dyn Transport,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) {
        if self.is_running() && !self.has_started {
            self.wait_for_start(transport);
        }
        // After a longer hiccup the peers have stalled too, so there is no more to catch up.
        let oldest = self
            .now
            .saturating_sub(Self::frame_time() * G::WINDOW_FRAMES);
        self.frame_start = self.frame_start.max(oldest);
        while self.has_started && self.is_running() && self.next_frame().end <= self.now {
            let desync_frame = self.play_frame(input);
            self.send_ticks(transport);
            if let Some(frame) = desync_frame {
                self.close(Reason::Desync(frame), transport);
            } else if self.confirmed.is_over() || self.replay.ending().is_some() {
                self.close(Reason::Stopping, transport);
            } else if self.now > self.last_progress + GIVE_UP_AFTER {
                self.give_up(transport);
            }
        }
        self.conclude_when_due();
    }

    fn frame_time() -> Duration {
        Duration::from_secs(1) / G::FRAMES_PER_SECOND
    }

    fn play_frame(&mut self, input: &mut dyn FnMut(Turn<G>) -> G::Input) -> Option<u32> {
        let span = self.next_frame();
        self.frame_start = span.end;
        let setup = &self.replay.header().setup;
        // A stalled frame already has its input, so the player's newer keys stay queued.
        if self.own_frames == self.rollback.frames() + G::INPUT_DELAY_FRAMES {
            let turn = Turn {
                setup,
                state: &self.rollback.state,
                seat: self.seat,
                span,
            };
            push_recent(&mut self.own_inputs, input(turn));
            self.own_frames += 1;
        }
        let due = self.own_inputs[self.own_inputs.len() - 1 - G::INPUT_DELAY_FRAMES as usize];
        let predicted = &mut |event| self.events.push((event, Certainty::Predicted));
        let advance = self.rollback.advance(setup, due, predicted);
        self.stats.stalled_frames += u32::from(!advance.is_new_frame);
        if advance.rolled_back_frames > 0 {
            self.stats.note_rollback(advance.rolled_back_frames);
        }
        while let Some(played) = self.rollback.take_confirmed() {
            let rewritten = played.after.own_checksum(self.seat) != played.shown_checksum;
            self.stats.own_state_rewrites += u32::from(rewritten && !self.confirmed.is_over());
            self.confirm(played);
        }
        advance.desync_frame
    }

    fn confirm(&mut self, mut played: Played<G>) {
        if self.confirmed.is_over() || self.replay.ending().is_some() {
            return;
        }
        self.replay.push(&played.inputs, &played.after);
        self.confirmed.clone_from(&played.after);
        self.events.extend(
            played
                .events
                .drain(..)
                .map(|event| (event, Certainty::Confirmed)),
        );
        self.last_progress = self.now;
        push_recent(&mut self.history, played);
    }

    fn send_ticks(&mut self, transport: &mut dyn Transport) {
        for opponent in &mut self.opponents {
            let received = self.gate.received_frames(opponent.seat);
            let lead = f64::from(self.rollback.frames()) - f64::from(received);
            let timing = opponent.sync.measure(lead, self.now);
            if let Some(tick) = self.gate.tick(opponent.seat, self.id, timing) {
                let bytes = to_bytes(&Datagram::Tick(tick));
                self.stats.bytes_sent += bytes.len() as u64;
                transport.send(opponent.peer, Channel::Unreliable, bytes);
            }
        }
    }
}

fn push_recent<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == HISTORY_FRAMES {
        recent.pop_front();
    }
    recent.push_back(item);
}
