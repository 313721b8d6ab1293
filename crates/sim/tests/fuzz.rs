//! `fuzz` finds nothing in the game, although its inputs reach all that matters.

use std::process::ExitCode;

use twinwell_core::Simulation;
use twinwell_replay::tool;
use twinwell_sim::Game;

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
