//! Results and replays for a test to store.

use twinwell_core::Simulation;
use twinwell_league::{
    clock,
    ids::new_id,
    store::{Account, FinishedDuel, FinishedRun, RunRecord},
};
use twinwell_league_api::http::{Ended, Match};
use twinwell_replay::{Ending, Header, Replay};
use twinwell_sim::{Game, Input, Mode, Setup};

use super::node::Node;

/// A game in which nobody presses a key, and which is cut after so many frames.
pub(crate) fn idle_replay(mode: Mode, seed: u32, frames: u32) -> Replay<Game> {
    let header = Header::<Game>::new(Setup::new(mode), seed);
    let inputs = vec![Input::default(); header.names.len()];
    let mut game = header.start();
    let mut replay = Replay::new(header).unwrap();
    for _ in 0..frames {
        game.step(&replay.header().setup, &inputs, &mut |_| {});
        replay.push(&inputs, &game);
    }
    replay.finish(Ending::Interrupted, &game);
    replay
}

/// The winner has the first seat.
pub(crate) fn duel(winner: &Account, loser: &Account) -> FinishedDuel {
    FinishedDuel {
        id: new_id(),
        players: [winner.id, loser.id],
        is_bot: [false; 2],
        ended: Ended::Finished,
        winner: Some(0),
        rounds: [3, 1],
        frames: 9000,
        date: clock::now(),
        replay: idle_replay(Mode::Duel, 1, 10).to_bytes().unwrap(),
    }
}

/// `result` is a sprint's time or an ultra's score.
pub(crate) fn run(player: &Account, mode: Mode, result: u64) -> FinishedRun {
    FinishedRun {
        id: new_id(),
        player: player.id,
        is_bot: false,
        mode,
        time_ms: (mode == Mode::Sprint).then_some(result),
        score: result,
        date: clock::now(),
        replay: idle_replay(mode, 1, 10).to_bytes().unwrap(),
    }
}

impl Node {
    pub(crate) fn finish_duel(&self, duel: FinishedDuel) -> Match {
        self.block_on(self.store().finish_duel(duel)).unwrap()
    }

    pub(crate) fn finish_run(&self, run: FinishedRun) -> RunRecord {
        self.block_on(self.store().finish_run(run)).unwrap()
    }

    /// Four players who play each other until all are on the duel leaderboard.
    pub(crate) fn fill_ladder(&self, names: [&str; 4]) -> [Account; 4] {
        let players = names.map(|name| self.register(name));
        for round in 0..5 {
            for (index, better) in players.iter().enumerate() {
                for worse in &players[index + 1..] {
                    match round {
                        2 => self.finish_duel(duel(worse, better)),
                        _ => self.finish_duel(duel(better, worse)),
                    };
                }
            }
        }
        players
    }
}
