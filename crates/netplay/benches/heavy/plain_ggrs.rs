//! The match on ggrs alone, which neither compares checksums nor records.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use ggrs::{GgrsRequest, Message, P2PSession, PlayerType, SessionBuilder, SessionState};
use twinwell_core::Simulation;

use crate::{
    ONE_WAY_FRAMES,
    game::{Swarm, stick},
};

struct Config;

impl ggrs::Config for Config {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Swarm;
    type Address = usize;
}

/// Packets, each with the frame in which it is due.
type Queue = Rc<RefCell<VecDeque<(u32, Vec<u8>)>>>;

/// Like ggrs's UDP socket, it turns each message into bytes and back.
struct Wire {
    /// It stays at 0, with no delay, while the sessions shake hands.
    clock: Rc<Cell<u32>>,
    inbox: Queue,
    outbox: Queue,
}

impl ggrs::NonBlockingSocket<usize> for Wire {
    fn send_to(&mut self, message: &Message, _: &usize) {
        let now = self.clock.get();
        let due = if now == 0 { 0 } else { now + ONE_WAY_FRAMES };
        let packet = twinwell_codec::encode(message).unwrap();
        self.outbox.borrow_mut().push_back((due, packet));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut inbox = self.inbox.borrow_mut();
        let due = std::iter::from_fn(|| inbox.pop_front_if(|(due, _)| *due <= self.clock.get()));
        due.map(|(_, packet)| (0, twinwell_codec::decode(&packet).unwrap()))
            .collect()
    }
}

pub(crate) fn play(moved: usize, frames: u32) {
    let clock = Rc::new(Cell::new(0));
    let queues = [Queue::default(), Queue::default()];
    let mut sessions = [0, 1].map(|seat| {
        let wire = Wire {
            clock: clock.clone(),
            inbox: queues[seat].clone(),
            outbox: queues[1 - seat].clone(),
        };
        start_session(seat, wire).unwrap()
    });
    while sessions
        .iter()
        .any(|session| session.current_state() != SessionState::Running)
    {
        sessions
            .iter_mut()
            .for_each(P2PSession::poll_remote_clients);
    }

    let mut games = [0, 1].map(|_| Swarm::start(&moved, 0));
    while games[0].frame < frames {
        clock.set(clock.get() + 1);
        for (seat, (session, game)) in sessions.iter_mut().zip(&mut games).enumerate() {
            session.add_local_input(seat, stick(game.frame)).unwrap();
            for request in session.advance_frame().unwrap() {
                match request {
                    GgrsRequest::SaveGameState { cell, frame } => {
                        cell.save(frame, Some(game.clone()), None)
                    }
                    GgrsRequest::LoadGameState { cell, .. } => *game = cell.load().unwrap(),
                    GgrsRequest::AdvanceFrame { inputs } => {
                        game.step(&moved, &[inputs[0].0, inputs[1].0], &mut |()| {})
                    }
                }
            }
            session.events().for_each(drop);
        }
    }
}

fn start_session(seat: usize, wire: Wire) -> Result<P2PSession<Config>, ggrs::GgrsError> {
    SessionBuilder::new()
        .with_max_prediction_window(Swarm::WINDOW_FRAMES as usize)
        .add_player(PlayerType::Local, seat)?
        .add_player(PlayerType::Remote(0), 1 - seat)?
        .start_p2p_session(wire)
}
