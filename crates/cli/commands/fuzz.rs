//! `twinwell fuzz`: the command that every game gets, with Twinwell's modes as its setups.

use std::process::ExitCode;

use twinwell_replay::tool::{FuzzCommand, OwnSetups};
use twinwell_sim::{Board, Cell, Game, Mode, Setup};

use crate::values;

const STACK_ROWS: usize = 10;

/// Play generated inputs through the rollback checks, to find a panic, a divergence or a broken rule
#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// Play this mode under the standard rules. Repeat it for several [default: all, and varied rules too]
    #[arg(long = "mode", value_name = "MODE", value_parser = values::mode)]
    modes: Vec<Mode>,
    #[command(flatten)]
    command: FuzzCommand,
}

impl Fuzz {
    pub(crate) fn run(self) -> ExitCode {
        let setups = if self.modes.is_empty() {
            OwnSetups::Usual(setups_for(Mode::ALL))
        } else {
            OwnSetups::Chosen(setups_for(&self.modes))
        };
        self.command.run::<Game>("twinwell", setups)
    }
}

/// Random moves seldom clear a line in an empty well. So each mode also starts from a stack whose
/// gap is four wide, where they make combos, and so attacks.
fn setups_for(modes: &[Mode]) -> Vec<Setup> {
    let mut stack = Board::default();
    for y in 0..STACK_ROWS {
        for x in [0, 1, 2, 7, 8, 9] {
            stack.fill(x, y, Cell::Garbage);
        }
    }
    let mut setups = Vec::new();
    for &mode in modes {
        let mut setup = Setup::new(mode);
        setup.first_to = 2;
        setups.push(setup.clone());
        setup.board = stack;
        setups.push(setup);
    }
    setups
}
