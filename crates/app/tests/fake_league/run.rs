//! The fake league's ranked sprints and ultras. It plays the inputs that it is sent, and ranks
//! whatever reaches its goal.

use twinwell_analysis::Summary;
use twinwell_core::Simulation;
use twinwell_league_api::{
    http::{self, Player},
    live::{Entry, Reply, RunResult},
    ranked::run_setup,
};
use twinwell_play::{Header, Replay};
use twinwell_replay::{
    Ending,
    signing::{Endorsement, Secret, Signatures, Signer},
};
use twinwell_sim::{Game, Input, Mode, Outcome};

use super::api::{DATE, Records};

pub const RUN_SEED: u32 = 2718;
const SECRET: [u8; 32] = [5; 32];

pub(super) struct Run {
    number: u32,
    replay: Replay,
    game: Game,
    signatures: Signatures,
}

impl Run {
    pub(super) fn issue(number: u32, mode: Mode, entry: Entry, player: &Player) -> (Self, Reply) {
        let mut header = Header::new(run_setup(mode, entry.handling).unwrap(), RUN_SEED);
        header.names = vec![player.name.clone()];
        let signer = Signer::new(player.id, entry.is_bot, &Secret::from_bytes(SECRET));
        let signatures = Signatures::new(&header, vec![signer]).unwrap();
        let game = header.start();
        let mut replay = Replay::new(header).unwrap();
        signatures.attach(&mut replay).unwrap();
        let ticket = Reply::RunTicket {
            number,
            replay: replay.to_bytes().unwrap(),
        };
        let run = Self {
            number,
            replay,
            game,
            signatures,
        };
        (run, ticket)
    }

    /// Gives the verdict once the game is over.
    pub(super) fn play(
        &mut self,
        inputs: &[Input],
        endorsement: Option<Endorsement>,
        records: &mut Records,
    ) -> Option<Reply> {
        for &input in inputs {
            let setup = &self.replay.header().setup;
            self.game.step(setup, &[input], &mut |_| {});
            self.replay.push(&[input], &self.game);
        }
        let verdict = match self.game.outcome()? {
            Outcome::Finished => Ok(self.record(endorsement.unwrap(), records)),
            _ => Err("it topped out".into()),
        };
        let number = self.number;
        Some(Reply::RunVerdict { number, verdict })
    }

    fn record(&mut self, endorsement: Endorsement, records: &mut Records) -> RunResult {
        let Self {
            replay, signatures, ..
        } = self;
        replay.finish(Ending::Finished, &self.game);
        signatures.reveal(0, Secret::from_bytes(SECRET)).unwrap();
        signatures.accept(replay, 0, endorsement).unwrap();
        signatures.countersign(replay, &records.key()).unwrap();
        signatures.attach(replay).unwrap();

        let id = String::from("r4n8d2qw");
        let file = replay.to_bytes().unwrap();
        records.replays.insert(id.clone(), file.clone());
        RunResult {
            run: http::Run {
                id,
                time_ms: Summary::of(replay).time_ms,
                score: self.game.player(0).stats().score,
                date: DATE.into(),
            },
            is_personal_best: true,
            rank: Some(3),
            replay: file,
        }
    }
}
