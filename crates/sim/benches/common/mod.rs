//! The games that the benchmarks replay.

use twinwell_bot::{Bot, Cpu};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_replay::{Ending, Header, Replay};
use twinwell_sim::{Game, Happening, Kicks, Mode, Setup};

pub(crate) const MINUTE_FRAMES: u32 = 60 * Game::FRAMES_PER_SECOND;

/// A duel with as many rounds as a match can have, and the kicks that the peer has too.
pub(crate) fn long_duel() -> Setup {
    let mut setup = Setup::new(Mode::Duel);
    setup.first_to = 99;
    setup.kicks = Kicks::Srs;
    setup.handling = [Cpu::handling(); 2];
    setup
}

/// Two `classic` bots at 2.5 pieces a second each.
pub(crate) fn record(setup: &Setup, seed: u32, frames: u32) -> Replay<Game> {
    let mut rng = Mulberry32::new(seed);
    let mut bots = [(); 2].map(|()| Cpu::new(Bot::Classic, 2.5, rng.next_u32()));
    let mut replay = Replay::new(Header::new(setup.clone(), seed)).unwrap();
    let mut game: Game = replay.header().start();
    while game.frame() < frames {
        assert!(
            !game.is_over(),
            "the match ended after only {} frames",
            game.frame()
        );
        let mut inputs = [0, 1].map(|seat| bots[seat].input(setup, &game, seat));
        let mut trial = game;
        let keys = inputs;
        trial.step(setup, &keys, &mut |event| {
            if matches!(event.what, Happening::Locked(lock) if lock.attack > 0) {
                inputs[event.seat].set_hole(rng.below(10) as u8);
            }
        });
        game.step(setup, &inputs, &mut |_| {});
        replay.push(&inputs, &game);
    }
    replay.finish(Ending::FrameLimit, &game);
    replay
}
