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

/// Fast CPUs that open with a volley of attacks and now and then lose their heads, so that a short
/// duel has garbage, cancelling, held keys and several rounds.
pub fn stormy_duel(seed: u32) -> Replay {
    let (mut rng, mut setup) = (Mulberry32::new(seed), Setup::new(Mode::Duel));
    (setup.first_to, setup.countdown_frames, setup.handling) =
        (3, rng.below(3) as u16 * 10, [Cpu::handling(); 2]);
    setup
        .set_queue(&vec![Piece::I; 2 + rng.below(5) as usize])
        .unwrap();
    for y in 0..8 + rng.below(9) as usize {
        (0..9).for_each(|x| setup.board.fill(x, y, Cell::Garbage));
    }
    let mut seats = [(); 2].map(|()| {
        Seat::Cpu(Cpu::new(
            Bot::Classic,
            (4 + rng.below(25)).into(),
            rng.next_u32(),
        ))
    });
    let (mut replay, mut holes) = (
        Replay::new(Header::new(setup, seed)).unwrap(),
        Holes::Seeded(rng),
    );
    let (mut game, mut wild_until) = (replay.header().start(), [0; 2]);
    while !game.is_over() && game.frame() < 2500 {
        let setup = &replay.header().setup;
        let inputs = [0, 1].map(|seat| {
            if rng.below(250) == 0 {
                wild_until[seat] = game.frame() + rng.below(120);
            }
            match game.frame() < wild_until[seat] {
                true => mash(&mut rng),
                false => seats[seat].input(
                    setup,
                    &game,
                    seat,
                    &(Duration::ZERO..Duration::ZERO),
                    &mut holes,
                ),
            }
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
    let first = *playhead.state();
    let rest = std::iter::from_fn(|| {
        playhead
            .step(replay, &mut |_| {})
            .is_some()
            .then(|| *playhead.state())
    });
    std::iter::once(first).chain(rest).collect()
}
