//! `fuzz` finds nothing in the game, although its inputs reach all that matters.

use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use twinwell_core::{Prediction, Simulation};
use twinwell_replay::tool;
use twinwell_sim::{Cell, Event, Game, Happening, Input, Mode, Setup};

fn fuzz<G: Simulation>(flags: &[&str]) -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["game", "fuzz", "--out", folder.path().to_str().unwrap()];
    tool::run::<G>(arguments.iter().chain(flags))
}

#[test]
fn generated_setups_and_inputs_break_no_rule() {
    let code = fuzz::<Game>(&["--runs", "200", "--frames", "600"]);
    assert_eq!(code, ExitCode::SUCCESS);
}

/// A duel that calls it a bug when garbage is sent. For that, pieces must lock and lines must clear.
#[derive(Clone, Serialize, Deserialize)]
struct Peace {
    game: Game,
    is_garbage_sent: bool,
}

impl Simulation for Peace {
    type Setup = Setup;
    type Input = Input;
    type Event = ();
    const NAME: &'static str = "peace";
    const PREDICTION: Prediction = Game::PREDICTION;

    fn players(_: &Setup) -> usize {
        2
    }

    fn start(setup: &Setup, seed: u32) -> Self {
        Self {
            game: Game::start(setup, seed),
            is_garbage_sent: false,
        }
    }

    fn step(&mut self, setup: &Setup, inputs: &[Input], _: &mut dyn FnMut(())) {
        let mut watch = |event: Event| {
            self.is_garbage_sent |= matches!(event.what, Happening::Attacked { .. });
        };
        self.game.step(setup, inputs, &mut watch);
    }

    fn is_over(&self) -> bool {
        self.game.is_over()
    }

    fn invariant(&self, _: &Setup) -> Result<(), &'static str> {
        if self.is_garbage_sent {
            return Err("no garbage is sent");
        }
        Ok(())
    }
}

#[test]
fn generated_inputs_clear_lines_and_send_garbage() {
    // As in `twinwell fuzz`, the stack has a gap that is four wide.
    let mut setup = Setup::new(Mode::Duel);
    for y in 0..10 {
        for x in [0, 1, 2, 7, 8, 9] {
            setup.board.fill(x, y, Cell::Garbage);
        }
    }
    let setup = serde_json::to_string(&setup).unwrap();
    let code = fuzz::<Peace>(&["--setup", &setup, "--runs", "20000", "--frames", "600"]);
    assert_eq!(code, ExitCode::from(1));
}
