//! A player's side of a duel that goes through a witness. Not public API: a league's client uses it.
//!
//! It plays like any session, with the witness in its opponent's place. But it keeps to the witness's
//! clock, never gives up, and has no verdict of its own: the witness's replay ends it.

use std::time::Duration;

use twinwell_codec::{InputBytes, decode, is_same_input};
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Playhead, Replay};

use super::{
    Phase, Session,
    opponent::Opponent,
    playing::Clock,
    shared::{Shared, Stop, frame_time},
    ticket::Ticket,
    ticks,
    time_sync::TimeSync,
    turn::Turn,
};
use crate::{
    Channel, Incoming, Pacing, PeerId, Route, Transport,
    outbox::Outbox,
    record::Record,
    timer::Waits,
    wire::{Participant, Rank, WITNESSED_MATCH, WitnessHandover},
};

const WITNESS: PeerId = PeerId(0);
/// Longer than anyone waits, and short enough to add to a time.
const FOR_EVER: Duration = Duration::from_secs(365 * 24 * 3600);
/// No witness starts a match later than this.
const LONGEST_START: Duration = Duration::from_secs(60);

pub struct Witnessed<G: Simulation> {
    session: Session<G>,
    outbox: Outbox,
    /// Once our game is over: when to send our last inputs again.
    next_repeat: Duration,
}

impl<G: Simulation> Witnessed<G> {
    /// Takes a seat, from what the witness [handed over](crate::Witness::hand_over). `None` if that is unsound.
    pub fn enter(handover: &[u8], round_trip: Duration, now: Duration) -> Option<Self> {
        let handover: WitnessHandover = decode(handover)?;
        let replay = Replay::<G>::from_bytes(&handover.replay).ok()?;
        let seat = usize::from(handover.seat);
        if seat > 1 || replay.header().names.len() != 2 || replay.ending().is_some() {
            return None;
        }

        let pacing = Pacing::default_of::<G>();
        let mut opponent = Opponent::new(participant(1 - seat), Some(WITNESS), now);
        opponent.sync = TimeSync::following_a_witness();
        let ticket = Ticket::without_keys(WITNESSED_MATCH, seat, pacing);
        let mut shared = Shared::new(
            ticket,
            record_of(replay),
            participant(seat),
            vec![opponent],
            now,
        );
        for (log, unplayed) in shared.inputs.iter_mut().zip(&handover.unplayed) {
            let inputs: Vec<G::Input> = decode(unplayed)?;
            if inputs.len() > pacing.max_lead() as usize {
                return None;
            }
            for input in inputs {
                InputBytes::of(&input)?;
                log.push(input);
            }
        }
        shared.opponents[0].acknowledged_frames = shared.own_frames();
        shared.stats.route = Route::Relay;

        let sent_at = now.saturating_sub(round_trip / 2);
        let offset = Duration::from_millis(handover.next_frame_in_ms.unsigned_abs());
        let frame_start = if handover.next_frame_in_ms < 0 {
            sent_at.saturating_sub(offset)
        } else {
            sent_at + offset.min(LONGEST_START)
        };
        Some(Self {
            session: Session::playing_from(shared, Clock::Running(frame_start), 0),
            outbox: Outbox::default(),
            next_repeat: now,
        })
    }

    pub fn session(&self) -> &Session<G> {
        &self.session
    }

    /// Takes the witness's ticks, and plays the frames that are due. Returns the ticks for the witness.
    pub fn update(
        &mut self,
        now: Duration,
        received: &[Vec<u8>],
        mut input: impl FnMut(Turn<G>) -> G::Input,
    ) -> Vec<Vec<u8>> {
        let waits = Waits {
            give_up: FOR_EVER,
            ..Waits::default()
        };
        self.session.begin_update(now, waits);
        for tick in received {
            self.session.on_tick(WITNESS, tick);
        }
        let Session { shared, phase, .. } = &mut self.session;
        let Phase::Playing(playing) = phase else {
            return Vec::new();
        };

        let played = playing.update(shared, &mut self.outbox, &mut input);
        let mut sent = SentTicks::default();
        self.outbox.flush(&mut sent, now);
        // The witness needs our last inputs to see the game end, and a connection may have lost them.
        if played == Err(Stop::GameOver) && now >= self.next_repeat {
            self.next_repeat = now + frame_time::<G>();
            sent.0.push(ticks::next_tick(shared, 0).encode(shared.id));
        }
        sent.0
    }

    /// Whether the witness's replay has only inputs that we gave, for our seat.
    pub fn agrees_with(&self, replay: &Replay<G>) -> bool {
        let shared = &self.session.shared;
        let seat = shared.seat();
        let confirmed = shared.record.replay();
        let own_input = |frame: u32| {
            if frame < confirmed.frames() {
                confirmed.input(seat, frame)
            } else {
                shared.inputs[seat].get(frame)
            }
        };
        replay.frames() <= shared.own_frames()
            && (0..replay.frames())
                .all(|frame| is_same_input(&own_input(frame), &replay.input(seat, frame)))
    }

    /// Ends the match with the witness's replay, which must have two seats.
    pub fn conclude(&mut self, replay: Replay<G>) {
        let shared = &mut self.session.shared;
        let ending = replay.ending().unwrap_or(Ending::Interrupted);
        // This reports the events of the last frames.
        shared.finish(ending);
        shared.record = record_of(replay);
        shared.record.finish(ending);
        self.session.phase = Phase::Concluded;
    }
}

fn participant(seat: usize) -> Participant {
    Participant {
        rank: seat as Rank,
        token: 0,
        seats: vec![seat],
    }
}

fn record_of<G: Simulation>(replay: Replay<G>) -> Record<G> {
    let mut playhead = Playhead::new(&replay);
    playhead.seek(&replay, replay.frames());
    let state = playhead.state().clone();
    Record::from_snapshot(replay, state)
}

/// Collects what the session sends. Only its ticks mean anything to a witness.
#[derive(Default)]
struct SentTicks(Vec<Vec<u8>>);

impl Transport for SentTicks {
    fn poll(&mut self, _now: Duration) -> Option<Incoming> {
        None
    }

    fn send(&mut self, _peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        if channel == Channel::Unreliable {
            self.0.push(bytes);
        }
    }

    fn disconnect(&mut self, _peer: PeerId) {}
}
