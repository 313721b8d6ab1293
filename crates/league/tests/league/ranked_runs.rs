//! Ranked sprints over a real connection. `live/run.rs` tests their timing, on a clock of its own.

use std::time::{Duration, Instant};

use twinwell_bot::{Bot, Cpu};
use twinwell_core::Simulation;
use twinwell_league_api::http::{Page, Standing};
use twinwell_league_client::live::{RankedRuns, RunStage};
use twinwell_replay::{Ending, Replay, signing::Signatures};
use twinwell_sim::{Game, Input, Mode};

use crate::common::{
    Node, SignedIn,
    duelist::{entry, wait_until},
    wire::Link,
};

struct Runner {
    runs: RankedRuns,
    started: Instant,
}

impl Runner {
    fn new(player: &SignedIn) -> Self {
        Self {
            runs: RankedRuns::new(Box::new(Link::default()), player.credentials()),
            started: Instant::now(),
        }
    }

    fn take_ticket(&mut self) -> Replay<Game> {
        self.runs.start(Mode::Sprint, entry());
        self.wait();
        match self.runs.stage() {
            RunStage::Running(header) => Replay::new(header.clone()).unwrap(),
            _ => panic!("no ticket"),
        }
    }

    /// Plays in real time, with two seconds of the countdown gone before the ticket came.
    fn play(&mut self, replay: &mut Replay<Game>, mut input: impl FnMut(&Game) -> Option<Input>) {
        let began = Instant::now();
        let mut game = replay.header().start();
        wait_until(|| {
            let due = (began.elapsed() + Duration::from_secs(2)).as_millis() as u32 * 60 / 1000;
            while replay.ending().is_none() && replay.frames() < due {
                match input(&game) {
                    Some(input) if !game.is_over() => {
                        game.step(&replay.header().setup, &[input], &mut |_| {});
                        replay.push(&[input], &game);
                    }
                    _ => replay.finish(Ending::Interrupted, &game),
                }
            }
            self.runs.update(self.started.elapsed());
            self.runs.follow(replay);
            replay.ending().is_some()
        });
        self.wait();
    }

    fn wait(&mut self) {
        wait_until(|| {
            self.runs.update(self.started.elapsed());
            !matches!(
                self.runs.stage(),
                RunStage::AwaitingTicket | RunStage::AwaitingVerdict
            )
        });
    }
}

#[test]
fn a_sprint_goes_on_the_leaderboard_and_its_inputs_are_no_use_again() {
    let node = Node::start();
    let mut runner = Runner::new(&node.sign_in("Runner"));
    let mut first = runner.take_ticket();
    let setup = first.header().setup.clone();
    let mut cpu = Cpu::new(Bot::Classic, 20.0, 1);
    runner.play(&mut first, |game| Some(cpu.input(&setup, game, 0)));

    let RunStage::Ranked(result) = runner.runs.stage() else {
        panic!("the run is not ranked");
    };
    assert_eq!((result.is_personal_best, result.rank), (true, Some(1)));
    let board = || {
        node.get("/api/leaderboards/sprint")
            .json::<Page<Standing>>()
            .items
    };
    let best = board()[0].run.clone().unwrap();
    assert_eq!(best, result.run);
    let file = node.get(&format!("/api/replays/{}", best.id)).body;
    let stored = Replay::<Game>::from_bytes(&file).unwrap();
    assert_eq!(stored.verify().unwrap(), first.verify().unwrap());
    let signatures = Signatures::read(&stored).unwrap().unwrap();
    assert!(signatures.is_signed_to_end(0) && signatures.witness().is_some());

    let mut second = runner.take_ticket();
    assert_ne!(second.header().seed, first.header().seed);
    runner.play(&mut second, |game| {
        (game.frame() < first.frames()).then(|| first.input(0, game.frame()))
    });
    assert!(matches!(runner.runs.stage(), RunStage::Unranked(_)));
    assert_eq!(board()[0].run, Some(best));
}

#[test]
fn a_new_ticket_voids_the_players_last_one_wherever_that_is() {
    let node = Node::start();
    let player = node.sign_in("Runner");
    let mut runners = [Runner::new(&player), Runner::new(&player)];
    let mut first = runners[0].take_ticket();
    runners[1].take_ticket();
    runners[0].play(&mut first, |game| (game.frame() < 30).then(Input::default));
    assert!(
        matches!(runners[0].runs.stage(), RunStage::Unranked(reason) if reason.contains("another run"))
    );
}
