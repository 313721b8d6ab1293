//! `twinwell completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{failure::Result, output::write_stdout};

/// Print a script that lets your shell complete these commands
#[derive(clap::Args)]
pub(crate) struct Completions {
    shell: Shell,
}

impl Completions {
    pub(crate) fn run<Arguments: CommandFactory>(self) -> Result {
        // Into memory first, since the generator panics at a closed pipe.
        let mut script = Vec::new();
        let mut commands = Arguments::command();
        clap_complete::generate(self.shell, &mut commands, "twinwell", &mut script);
        write_stdout(|out| out.write_all(&script))
    }
}
