//! Starts a solo game with a piece in hold, as a fumen's quiz may ask.
//!
//! A setup has no such field. So the piece is dealt first, and the game's first frame holds it.
//! That uses up the next piece's one hold. If the player then asks to swap the two, the game starts
//! again with them dealt the other way round, which looks just like the swap. Either way, the replay
//! is an ordinary one.

use twinwell_core::Simulation;
use twinwell_sim::{Action, Edge, Game, Input, Mode};

use crate::{Header, Replay};

/// Whether a saved game began in this way.
pub fn started_with_hold(replay: &Replay) -> bool {
    let setup = &replay.header().setup;
    let first_frame = u32::from(setup.countdown_frames);
    setup.mode == Mode::Practice
        && setup.queue().len() >= 2
        && first_frame < replay.frames()
        && (replay.input(0, first_frame).edges()).starts_with(first_input().edges())
}

pub(crate) fn first_input() -> Input {
    let mut input = Input::default();
    input.push(Edge::new(0, Action::Hold));
    input
}

/// If `input` asks to swap the first piece, the first input of the game that starts again.
pub(crate) fn after_refused_hold(game: &Game, input: &Input) -> Option<Input> {
    let player = game.player(0);
    if player.stats().pieces > 0 || player.can_hold() {
        return None;
    }
    let ends_piece = |edge: &Edge| matches!(edge.action(), Action::Hold | Action::HardDrop);
    let mut edges = input.edges().iter().skip_while(|edge| !ends_piece(edge));
    if edges.next()?.action() != Action::Hold {
        return None;
    }

    let mut first = first_input();
    for &edge in edges {
        first.push(edge);
    }
    Some(first)
}

/// The game at the end of its countdown, with its first two pieces the other way round.
pub(crate) fn swapped_start(header: &Header) -> (Replay, Game) {
    let mut header = header.clone();
    let mut queue = header.setup.queue().to_vec();
    if let [held, current, ..] = &mut queue[..] {
        std::mem::swap(held, current);
    }
    (header.setup.set_queue(&queue)).expect("the queue is as long as it was");

    let mut game = header.start();
    let mut replay = Replay::new(header).expect("the order of a queue makes no setup invalid");
    let inputs = [Input::default(); 2];
    while game.countdown_frames() > 0 {
        game.step(&replay.header().setup, &inputs, &mut |_| {});
        replay.push(&inputs, &game);
    }
    (replay, game)
}
