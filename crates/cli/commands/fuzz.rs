//! `twinwell fuzz`: the command that every game gets, with Twinwell's modes as its setups.

use std::process::ExitCode;

use twinwell_replay::tool::{FuzzCommand, OwnSetups};
use twinwell_sim::{Game, Mode, Setup};

use crate::values;

/// Play generated inputs through the rollback checks, to find a panic, a divergence or a broken rule
#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// Play this mode under the standard rules. Repeat it for several [default: all, and generated rules too]
    #[arg(long = "mode", value_name = "MODE", value_parser = values::mode)]
    modes: Vec<Mode>,
    #[command(flatten)]
    command: FuzzCommand,
}

impl Fuzz {
    pub(crate) fn run(self) -> ExitCode {
        let standard = |modes: &[Mode]| modes.iter().copied().map(Setup::new).collect();
        let setups = if self.modes.is_empty() {
            OwnSetups::Usual(standard(Mode::ALL))
        } else {
            OwnSetups::Chosen(standard(&self.modes))
        };
        self.command.run::<Game>("twinwell", setups)
    }
}
