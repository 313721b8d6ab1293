//! Drives a ggrs session, and keeps each predicted frame until it is confirmed.

use std::{collections::VecDeque, marker::PhantomData, time::Duration};

use ggrs::{
    DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder,
    SessionState,
};
use twinwell_core::Simulation;

use super::{
    ggrs_socket::{CHECKSUM_INTERVAL_FRAMES, GgrsSocket},
    history::Frame,
};

/// After its own timeout, ggrs plays on alone. So this is never reached, and `Timer::GiveUp` is.
const GGRS_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);
/// ggrs synchronises in five round trips, each of which the socket answers at once.
const MAX_SYNC_POLLS: usize = 20;

struct Config<G>(PhantomData<G>);

impl<G: Simulation> ggrs::Config for Config<G> {
    type Input = G::Input;
    type InputPredictor = Self;
    type State = G;
    /// A seat.
    type Address = usize;
}

impl<G: Simulation> ggrs::InputPredictor<G::Input> for Config<G> {
    fn predict(previous: G::Input) -> G::Input {
        G::PREDICTION.after(previous)
    }
}

/// The latest simulation of a frame.
pub(super) struct Played<G: Simulation> {
    pub(super) frame: Frame<G>,
    pub(super) events: Vec<G::Event>,
    /// The local seat's `own_checksum` when the frame was first simulated.
    pub(super) first_own_checksum: u64,
}

/// What one call to [`Rollback::advance`] did.
#[derive(Default)]
pub(super) struct Advance {
    /// False if the prediction window was full.
    pub(super) is_new_frame: bool,
    pub(super) rolled_back_frames: u32,
    pub(super) desync_frame: Option<u32>,
}

pub(super) struct Rollback<G: Simulation> {
    ggrs: P2PSession<Config<G>>,
    seat: usize,
    /// The state after all frames, predicted ones included.
    state: G,
    confirmed_frames: u32,
    unconfirmed: VecDeque<Played<G>>,
}

impl<G: Simulation> Rollback<G> {
    pub(super) fn new(start: G, seats: usize, seat: usize, socket: GgrsSocket) -> Self {
        const {
            assert!(
                G::WINDOW_FRAMES >= 2 && G::WINDOW_FRAMES <= 32,
                "the window is 2 to 32"
            )
        };
        let mut ggrs = start_ggrs(seats, seat, socket).expect("a replay has 1 to 8 seats");
        for _ in 0..MAX_SYNC_POLLS {
            ggrs.poll_remote_clients();
        }
        assert_eq!(ggrs.current_state(), SessionState::Running);
        Self {
            ggrs,
            seat,
            state: start,
            confirmed_frames: 0,
            unconfirmed: VecDeque::new(),
        }
    }

    pub(super) fn state(&self) -> &G {
        &self.state
    }

    /// How many frames the current state has played.
    pub(super) fn frames(&self) -> u32 {
        self.confirmed_frames + self.unconfirmed.len() as u32
    }

    /// Lets ggrs read what the socket has received.
    pub(super) fn poll(&mut self) {
        self.ggrs.poll_remote_clients();
    }

    /// Corrects any wrong prediction, and plays the next frame unless the window is full.
    /// A frame's events go to `on_first_event` the first time that it is simulated.
    pub(super) fn advance(
        &mut self,
        setup: &G::Setup,
        input: G::Input,
        on_first_event: &mut dyn FnMut(G::Event),
    ) -> Advance {
        // For a frame that stalled, ggrs keeps the input that it was given first.
        self.ggrs
            .add_local_input(self.seat, input)
            .expect("our seat is a local player");
        let requests = self
            .ggrs
            .advance_frame()
            .expect("ggrs is running, and has our input");

        let mut advance = Advance::default();
        let mut frame = self.frames();
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame: saved } => {
                    debug_assert_eq!(saved as u32, frame);
                    let is_compared = frame.is_multiple_of(CHECKSUM_INTERVAL_FRAMES);
                    let checksum = is_compared.then(|| self.state.checksum().into());
                    cell.save(saved, Some(self.state.clone()), checksum);
                }
                GgrsRequest::LoadGameState { cell, frame: saved } => {
                    self.state = cell.load().expect("every save holds a state");
                    advance.rolled_back_frames = frame - saved as u32;
                    frame = saved as u32;
                    debug_assert!(
                        frame >= self.confirmed_frames,
                        "a confirmed frame was rolled back"
                    );
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let inputs = inputs.into_iter().map(|(input, _status)| input).collect();
                    advance.is_new_frame = frame == self.frames();
                    self.simulate(frame, setup, inputs, on_first_event);
                    frame += 1;
                }
            }
        }
        advance.desync_frame = self.take_desync_frame();
        advance
    }

    /// The oldest frame that will not be simulated again. Call this only straight after `advance`,
    /// since a `poll` confirms inputs whose rollback has yet to run.
    pub(super) fn take_confirmed(&mut self) -> Option<Played<G>> {
        if self.confirmed_frames as i32 > self.ggrs.confirmed_frame() {
            return None;
        }
        let played = self.unconfirmed.pop_front()?;
        self.confirmed_frames += 1;
        Some(played)
    }

    fn simulate(
        &mut self,
        number: u32,
        setup: &G::Setup,
        inputs: Vec<G::Input>,
        on_first_event: &mut dyn FnMut(G::Event),
    ) {
        let mut events = Vec::new();
        if !self.state.is_over() {
            self.state
                .step(setup, &inputs, &mut |event| events.push(event));
        }
        let frame = Frame {
            inputs,
            after: self.state.clone(),
        };

        let index = (number - self.confirmed_frames) as usize;
        if let Some(played) = self.unconfirmed.get_mut(index) {
            played.frame = frame;
            played.events = events;
            return;
        }
        for event in &events {
            on_first_event(event.clone());
        }
        let first_own_checksum = self.state.own_checksum(self.seat);
        self.unconfirmed.push_back(Played {
            frame,
            events,
            first_own_checksum,
        });
    }

    /// ggrs's other events are about timing and disconnects, which the session handles itself.
    fn take_desync_frame(&mut self) -> Option<u32> {
        let frames = self.ggrs.events().filter_map(|event| match event {
            GgrsEvent::DesyncDetected { frame, .. } => Some(frame as u32),
            _ => None,
        });
        frames.min()
    }
}

fn start_ggrs<G: Simulation>(
    seats: usize,
    own_seat: usize,
    socket: GgrsSocket,
) -> Result<P2PSession<Config<G>>, GgrsError> {
    let mut builder = SessionBuilder::<Config<G>>::new()
        .with_num_players(seats)?
        .with_max_prediction_window(G::WINDOW_FRAMES as usize)
        .with_desync_detection_mode(DesyncDetection::On {
            interval: CHECKSUM_INTERVAL_FRAMES,
        })
        .with_disconnect_timeout(GGRS_TIMEOUT)
        .with_disconnect_notify_delay(GGRS_TIMEOUT);
    for seat in 0..seats {
        let player = if seat == own_seat {
            PlayerType::Local
        } else {
            PlayerType::Remote(seat)
        };
        builder = builder.add_player(player, seat)?;
    }
    builder.start_p2p_session(socket)
}
