//! Drives a ggrs session, and works out which frames are confirmed: ggrs has no API for that.

use std::{collections::VecDeque, marker::PhantomData, time::Duration};

use ggrs::{DesyncDetection, GgrsEvent, GgrsRequest, PlayerType, SessionBuilder, SessionState};
use twinwell_core::Simulation;

use super::gate::{CHECKSUM_FRAMES, Gate};

/// Never reached: after its own timeout ggrs plays on alone, so the session keeps time instead.
const GGRS_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);

struct Config<G>(PhantomData<G>);

impl<G: Simulation> ggrs::Config for Config<G> {
    type Input = G::Input;
    type InputPredictor = Self;
    type State = G;
    type Address = usize;
}

impl<G: Simulation> ggrs::InputPredictor<G::Input> for Config<G> {
    fn predict(previous: G::Input) -> G::Input {
        G::PREDICTION.after(previous)
    }
}

/// The latest simulation of a frame.
pub(super) struct Played<G: Simulation> {
    pub(super) inputs: Vec<G::Input>,
    pub(super) after: G,
    pub(super) events: Vec<G::Event>,
    /// The local seat's own checksum when the frame was first shown.
    pub(super) shown_checksum: u64,
}

#[derive(Default)]
pub(super) struct Advance {
    pub(super) is_new_frame: bool,
    pub(super) rolled_back_frames: u32,
    pub(super) desync_frame: Option<u32>,
}

pub(super) struct Rollback<G: Simulation> {
    ggrs: ggrs::P2PSession<Config<G>>,
    seat: usize,
    pub(super) state: G,
    confirmed_frames: u32,
    unconfirmed: VecDeque<Played<G>>,
}

impl<G: Simulation> Rollback<G> {
    pub(super) fn new(start: G, players: usize, seat: usize, gate: Gate) -> Option<Self> {
        const {
            assert!(
                G::WINDOW_FRAMES >= 2 && G::WINDOW_FRAMES <= 32,
                "the window is 2 to 32"
            )
        };
        let mut builder = SessionBuilder::<Config<G>>::new()
            .with_num_players(players)
            .ok()?
            .with_max_prediction_window(G::WINDOW_FRAMES as usize)
            .with_desync_detection_mode(DesyncDetection::On {
                interval: CHECKSUM_FRAMES,
            })
            .with_disconnect_timeout(GGRS_TIMEOUT)
            .with_disconnect_notify_delay(GGRS_TIMEOUT);
        for other in 0..players {
            let kind = if other == seat {
                PlayerType::Local
            } else {
                PlayerType::Remote(other)
            };
            builder = builder.add_player(kind, other).ok()?;
        }
        let mut ggrs = builder.start_p2p_session(gate).ok()?;
        // The gate answers each of the few synchronising round trips at once.
        (0..20).find(|_| {
            ggrs.poll_remote_clients();
            ggrs.current_state() == SessionState::Running
        })?;
        Some(Self {
            ggrs,
            seat,
            state: start,
            confirmed_frames: 0,
            unconfirmed: VecDeque::new(),
        })
    }

    /// How many frames the current state has played.
    pub(super) fn frames(&self) -> u32 {
        self.confirmed_frames + self.unconfirmed.len() as u32
    }

    /// Lets ggrs read what the gate has admitted.
    pub(super) fn poll(&mut self) {
        self.ggrs.poll_remote_clients();
    }

    /// Corrects any wrong prediction, and plays the next frame unless the window is full.
    /// ggrs keeps the first input that it is offered for a frame.
    pub(super) fn advance(
        &mut self,
        setup: &G::Setup,
        input: G::Input,
        first_events: &mut dyn FnMut(G::Event),
    ) -> Advance {
        let added = self.ggrs.add_local_input(self.seat, input);
        let requests = added
            .and_then(|()| self.ggrs.advance_frame())
            .unwrap_or_default();
        let (mut advance, mut frame) = (Advance::default(), self.frames());
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let is_compared = (frame as u32).is_multiple_of(CHECKSUM_FRAMES);
                    let checksum = is_compared.then(|| self.state.checksum().into());
                    cell.save(frame, Some(self.state.clone()), checksum);
                }
                GgrsRequest::LoadGameState { cell, frame: saved } => {
                    self.state = cell.load().expect("every save holds a state");
                    advance.rolled_back_frames = frame - saved as u32;
                    frame = saved as u32;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let inputs = inputs.into_iter().map(|(input, _)| input).collect();
                    advance.is_new_frame = frame == self.frames();
                    self.play(frame, setup, inputs, first_events);
                    frame += 1;
                }
            }
        }
        let desyncs = self.ggrs.events().filter_map(|event| match event {
            GgrsEvent::DesyncDetected { frame, .. } => Some(frame as u32),
            _ => None,
        });
        Advance {
            desync_frame: desyncs.min(),
            ..advance
        }
    }

    fn play(
        &mut self,
        frame: u32,
        setup: &G::Setup,
        inputs: Vec<G::Input>,
        first_events: &mut dyn FnMut(G::Event),
    ) {
        let mut events = Vec::new();
        if !self.state.is_over() {
            self.state
                .step(setup, &inputs, &mut |event| events.push(event));
        }
        let after = self.state.clone();
        match self
            .unconfirmed
            .get_mut((frame - self.confirmed_frames) as usize)
        {
            Some(played) => (played.inputs, played.after, played.events) = (inputs, after, events),
            None => {
                events.iter().cloned().for_each(first_events);
                let shown_checksum = after.own_checksum(self.seat);
                self.unconfirmed.push_back(Played {
                    inputs,
                    after,
                    events,
                    shown_checksum,
                });
            }
        }
    }

    /// The oldest frame that will not be simulated again. Ask only straight after `advance`:
    /// a bare poll confirms inputs whose rollback has yet to run.
    pub(super) fn take_confirmed(&mut self) -> Option<Played<G>> {
        if self.confirmed_frames as i32 > self.ggrs.confirmed_frame() {
            return None;
        }
        self.unconfirmed
            .pop_front()
            .inspect(|_| self.confirmed_frames += 1)
    }
}
