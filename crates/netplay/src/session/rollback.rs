//! Drives a ggrs session, and keeps each predicted frame until it is confirmed.
//!
//! ggrs decides which frames to play, and which to play again. It holds neither states nor real
//! inputs: the states are here, and the inputs are in the seats' logs. Every seat but our first is a
//! remote player to it, whoever is in that seat, so it never learns that players come and go.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use ggrs::{GgrsError, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use twinwell_core::Simulation;
use twinwell_replay::play_frame;

use super::{
    ggrs_socket::{ChangeCount, GgrsSocket},
    shared::Shared,
    turn::Certainty,
};

/// After its own timeout, ggrs plays on alone. So this is never reached, and our own wait is.
const GGRS_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);
/// ggrs synchronises in five round trips, each of which the socket answers at once.
const MAX_SYNC_POLLS: usize = 20;

struct Config;

impl ggrs::Config for Config {
    type Input = ChangeCount;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    /// A seat.
    type Address = usize;
}

struct Ggrs(P2PSession<Config>);

// SAFETY: all that keeps a `P2PSession` from being `Send` and `Sync` is its boxed socket, as ggrs's
// `sync-send` feature shows, and ours is a `GgrsSocket`, which is both. We do not turn that feature on,
// since it would add bounds to any use of ggrs that a game makes itself. ggrs is pinned to one version.
#[allow(unsafe_code)]
unsafe impl Send for Ggrs where GgrsSocket: Send {}
#[allow(unsafe_code)]
unsafe impl Sync for Ggrs where GgrsSocket: Sync {}

/// The latest simulation of a frame.
pub(super) struct Played<G: Simulation> {
    pub(super) inputs: Vec<G::Input>,
    pub(super) after: Arc<G>,
    pub(super) events: Vec<G::Event>,
    /// The local seats' `own_checksum` when the frame was first simulated.
    pub(super) first_own_checksum: u64,
}

pub(super) struct Rollback<G: Simulation> {
    ggrs: Ggrs,
    /// The other end of the socket that ggrs has.
    socket: GgrsSocket,
    /// The frame that ggrs calls 0. It is later than the match's first if we came in late.
    first_frame: u32,
    confirmed_frames: u32,
    unconfirmed: VecDeque<Played<G>>,
}

impl<G: Simulation> Rollback<G> {
    /// Goes on from the confirmed frames.
    pub(super) fn new(shared: &Shared<G>) -> Self {
        let socket = GgrsSocket::new(shared.record.seats());
        let mut ggrs = start_ggrs(shared, socket.clone()).expect("a replay has 1 to 8 seats");
        for _ in 0..MAX_SYNC_POLLS {
            ggrs.poll_remote_clients();
        }
        assert_eq!(ggrs.current_state(), SessionState::Running);
        socket.end_synchronisation();
        Self {
            ggrs: Ggrs(ggrs),
            socket,
            first_frame: shared.record.frames(),
            confirmed_frames: shared.record.frames(),
            unconfirmed: VecDeque::new(),
        }
    }

    /// The state after all frames, predicted ones included.
    pub(super) fn state<'a>(&'a self, shared: &'a Shared<G>) -> &'a Arc<G> {
        self.state_before(self.unconfirmed.len(), shared)
    }

    /// The state one frame before that.
    pub(super) fn previous_state<'a>(&'a self, shared: &'a Shared<G>) -> &'a G {
        match self.unconfirmed.len().checked_sub(1) {
            Some(last) => self.state_before(last, shared),
            None => shared.history.previous(),
        }
    }

    /// Each unconfirmed frame's events, with the frames played once they were raised.
    pub(super) fn events(&self) -> impl Iterator<Item = (u32, &[G::Event])> {
        let events = self.unconfirmed.iter().map(|played| &played.events[..]);
        (self.confirmed_frames + 1..).zip(events)
    }

    /// How many frames the latest state has played.
    pub(super) fn frames(&self) -> u32 {
        self.confirmed_frames + self.unconfirmed.len() as u32
    }

    /// Corrects any wrong prediction, and plays the next frame unless the window is full.
    pub(super) fn advance(&mut self, shared: &mut Shared<G>) {
        let played_frames = self.frames();
        for seat in other_seats(shared) {
            // ggrs's queues are short, so it gets no input before the frame that needs it.
            let next_frame = self.first_frame + self.socket.delivered_frames(seat);
            let changes = shared.inputs[seat].changes_since(next_frame);
            let needed = changes.take((played_frames + 1 - next_frame) as usize);
            self.socket
                .deliver(seat, needed.map(|change| change.is_some()));
        }
        // Our own inputs are never predicted, so their count does not matter.
        let Ggrs(ggrs) = &mut self.ggrs;
        ggrs.add_local_input(shared.seat(), 0)
            .expect("our seat is a local player");
        let requests = ggrs
            .advance_frame()
            .expect("ggrs is running, and has our input");

        let mut frame = played_frames;
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame: saved } => cell.save(saved, None, None),
                GgrsRequest::LoadGameState { frame: saved, .. } => {
                    frame = self.first_frame + saved as u32;
                    shared.stats.add_rollback(played_frames - frame);
                }
                GgrsRequest::AdvanceFrame { .. } => {
                    self.simulate(frame, shared);
                    frame += 1;
                }
            }
        }
        if self.frames() == played_frames {
            shared.stats.stalled_frames += 1;
        }
    }

    /// The oldest frame that will not be simulated again. It must be confirmed before the next call
    /// of any other method.
    pub(super) fn take_confirmed(&mut self) -> Option<Played<G>> {
        if (self.confirmed_frames - self.first_frame) as i32 > self.ggrs.0.confirmed_frame() {
            return None;
        }
        let played = self.unconfirmed.pop_front()?;
        self.confirmed_frames += 1;
        Some(played)
    }

    fn state_before<'a>(&'a self, index: usize, shared: &'a Shared<G>) -> &'a Arc<G> {
        match index.checked_sub(1) {
            Some(previous) => &self.unconfirmed[previous].after,
            None => shared.record.latest_state(),
        }
    }

    /// A frame's events are reported the first time that it is simulated.
    fn simulate(&mut self, number: u32, shared: &mut Shared<G>) {
        let index = number.checked_sub(self.confirmed_frames);
        let index = index.expect("ggrs never rolls back a confirmed frame") as usize;
        let mut after = Arc::clone(self.state_before(index, shared));

        if let Some(played) = self.unconfirmed.get_mut(index) {
            // The wrong state goes first, so that its memory is still in the cache for the copy.
            played.after = after;
            step(
                &mut played.after,
                number,
                shared,
                &mut played.inputs,
                &mut played.events,
            );
            return;
        }

        let mut inputs = Vec::new();
        let mut events = Vec::new();
        step(&mut after, number, shared, &mut inputs, &mut events);
        for event in &events {
            shared.events.push((event.clone(), Certainty::Predicted));
        }
        self.unconfirmed.push_back(Played {
            first_own_checksum: shared.own_checksum(&after),
            inputs,
            after,
            events,
        });
    }
}

/// Plays one frame on a copy of `state`, and leaves its inputs and events in the two lists.
fn step<G: Simulation>(
    state: &mut Arc<G>,
    frame: u32,
    shared: &Shared<G>,
    inputs: &mut Vec<G::Input>,
    events: &mut Vec<G::Event>,
) {
    inputs.clear();
    inputs.extend(shared.inputs.iter().map(|log| log.get(frame)));
    events.clear();
    let state = Arc::make_mut(state);
    let seat_changes = shared.scheduled_at(frame);
    play_frame(
        state,
        shared.record.setup(),
        seat_changes,
        inputs,
        &mut |event| events.push(event),
    );
}

fn other_seats<G: Simulation>(shared: &Shared<G>) -> impl Iterator<Item = usize> + use<G> {
    let own_seat = shared.seat();
    (0..shared.record.seats()).filter(move |&seat| seat != own_seat)
}

fn start_ggrs<G: Simulation>(
    shared: &Shared<G>,
    socket: GgrsSocket,
) -> Result<P2PSession<Config>, GgrsError> {
    let mut builder = SessionBuilder::<Config>::new()
        .with_num_players(shared.record.seats())?
        .with_max_prediction_window(shared.pacing.window_frames as usize)
        .with_disconnect_timeout(GGRS_TIMEOUT)
        .with_disconnect_notify_delay(GGRS_TIMEOUT)
        .add_player(PlayerType::Local, shared.seat())?;
    for seat in other_seats(shared) {
        builder = builder.add_player(PlayerType::Remote(seat), seat)?;
    }
    builder.start_p2p_session(socket)
}
