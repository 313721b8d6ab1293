#![allow(
    dead_code,
    unreachable_pub,
    reason = "each test file uses its own part"
)]

use std::time::Duration;

use twinwell_bot::{Bot, Cpu};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_play::{Header, Holes, Replay, Seat};
use twinwell_replay::{Ending, Playhead};
use twinwell_sim::{Action, Cell, Edge, Game, Input, Mode, Piece, Setup};

pub fn mash(rng: &mut Mulberry32) -> Input {
    let mut input = Input::default();
    while rng.below(3) > 0 {
        input.push(Edge::new(
            rng.below(10),
            Action::ALL[rng.below(11) as usize],
        ));
    }
    input.set_hole(rng.below(10) as u8);
    input
}

/// Fast CPUs that open with several attacks and now and then press random keys, so that a short
/// duel has garbage, cancelling, held keys and several rounds.
pub fn stormy_duel(seed: u32) -> Replay {
    let mut rng = Mulberry32::new(seed);
    let mut setup = Setup::new(Mode::Duel);
    setup.first_to = 3;
    setup.countdown_frames = rng.below(3) as u16 * 10;
    setup.handling = [Cpu::handling(); 2];
    setup
        .set_queue(&vec![Piece::I; 2 + rng.below(5) as usize])
        .unwrap();
    for y in 0..8 + rng.below(9) as usize {
        for x in 0..9 {
            setup.board.fill(x, y, Cell::Garbage);
        }
    }
    let mut seats = [(); 2].map(|()| {
        Seat::Cpu(Cpu::new(
            Bot::Classic,
            (4 + rng.below(25)).into(),
            rng.next_u32(),
        ))
    });
    let mut replay = Replay::new(Header::new(setup, seed)).unwrap();
    let mut holes = Holes::Seeded(rng);
    let mut game = replay.header().start();
    let mut wild_until = [0; 2];
    while !game.is_over() && game.frame() < 2500 {
        let setup = &replay.header().setup;
        let inputs = [0, 1].map(|seat| {
            if rng.below(250) == 0 {
                wild_until[seat] = game.frame() + rng.below(120);
            }
            if game.frame() < wild_until[seat] {
                return mash(&mut rng);
            }
            let no_time = Duration::ZERO..Duration::ZERO;
            seats[seat].input(setup, &game, seat, &no_time, &mut holes)
        });
        game.step(setup, &inputs, &mut |_| {});
        replay.push(&inputs, &game);
    }
    replay.finish(Ending::FrameLimit, &game);
    replay
}

/// The state after each number of frames, from 0.
pub fn states(replay: &Replay) -> Vec<Game> {
    let mut playhead = Playhead::new(replay);
    let mut states = vec![*playhead.state()];
    while playhead.step(replay, &mut |_| {}).is_some() {
        states.push(*playhead.state());
    }
    states
}
