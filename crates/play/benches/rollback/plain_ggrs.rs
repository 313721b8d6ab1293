//! The duel as ggrs's own examples would play it, with the same window, prediction and checksums.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
    time::Instant,
};

use ggrs::{
    DesyncDetection, GgrsRequest, Message, P2PSession, PlayerType, SessionBuilder, SessionState,
};
use twinwell_core::Simulation;
use twinwell_play::Replay;
use twinwell_sim::{Game, Input};

use crate::samples::Samples;

const CHECKSUM_INTERVAL_FRAMES: u32 = 20;
/// The two sessions shake hands during this frame, with no delay.
const HANDSHAKE_FRAME: u32 = 0;

struct Config;

impl ggrs::Config for Config {
    type Input = Input;
    type InputPredictor = ggrs::PredictDefault;
    type State = Game;
    type Address = usize;
}

/// Packets, each with the frame in which it is due.
type Inbox = Rc<RefCell<VecDeque<(u32, Vec<u8>)>>>;

/// Like ggrs's UDP socket, it turns each message into bytes and back.
struct Wire {
    other_seat: usize,
    frame: Rc<Cell<u32>>,
    inbox: Inbox,
    outbox: Inbox,
}

impl ggrs::NonBlockingSocket<usize> for Wire {
    fn send_to(&mut self, message: &Message, _: &usize) {
        let due = match self.frame.get() {
            HANDSHAKE_FRAME => HANDSHAKE_FRAME,
            frame => frame + Game::WINDOW_FRAMES + 1,
        };
        let packet = twinwell_codec::encode(message).unwrap();
        self.outbox.borrow_mut().push_back((due, packet));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut inbox = self.inbox.borrow_mut();
        let mut messages = Vec::new();
        while let Some((_, packet)) = inbox.pop_front_if(|(due, _)| *due <= self.frame.get()) {
            messages.push((self.other_seat, twinwell_codec::decode(&packet).unwrap()));
        }
        messages
    }
}

pub(crate) fn play(duel: &Replay, samples: &mut Samples) {
    let clock = Rc::new(Cell::new(HANDSHAKE_FRAME));
    let inboxes = [Inbox::default(), Inbox::default()];
    let mut sessions = [0, 1].map(|seat| {
        let wire = Wire {
            other_seat: 1 - seat,
            frame: clock.clone(),
            inbox: inboxes[seat].clone(),
            outbox: inboxes[1 - seat].clone(),
        };
        start_session(seat, wire).unwrap()
    });
    while sessions
        .iter()
        .any(|session| session.current_state() != SessionState::Running)
    {
        for session in &mut sessions {
            session.poll_remote_clients();
        }
    }

    let mut games = [duel.header().start(); 2];
    for frame in 1..duel.frames() {
        clock.set(frame);
        for (seat, (session, game)) in sessions.iter_mut().zip(&mut games).enumerate() {
            let before = game.frame();
            let started = Instant::now();
            let depth = update(session, game, duel, seat);
            let time = started.elapsed();
            if game.frame() == before + 1 {
                samples.add(depth, time);
            }
        }
    }
}

/// Returns how far it rolled back.
fn update(session: &mut P2PSession<Config>, game: &mut Game, duel: &Replay, seat: usize) -> u32 {
    let mut depth = 0;
    session
        .add_local_input(seat, duel.input(seat, game.frame()))
        .unwrap();
    for request in session.advance_frame().unwrap() {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                let is_compared = (frame as u32).is_multiple_of(CHECKSUM_INTERVAL_FRAMES);
                cell.save(
                    frame,
                    Some(*game),
                    is_compared.then(|| game.checksum().into()),
                );
            }
            GgrsRequest::LoadGameState { cell, frame } => {
                depth = game.frame() - frame as u32;
                *game = cell.load().unwrap();
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                game.step(
                    &duel.header().setup,
                    &[inputs[0].0, inputs[1].0],
                    &mut |_| {},
                );
            }
        }
    }
    session.events().for_each(drop);
    depth
}

fn start_session(seat: usize, wire: Wire) -> Result<P2PSession<Config>, ggrs::GgrsError> {
    let interval = CHECKSUM_INTERVAL_FRAMES;
    SessionBuilder::new()
        .with_num_players(2)?
        .with_max_prediction_window(Game::WINDOW_FRAMES as usize)
        .with_desync_detection_mode(DesyncDetection::On { interval })
        .add_player(PlayerType::Local, seat)?
        .add_player(PlayerType::Remote(1 - seat), 1 - seat)?
        .start_p2p_session(wire)
}
