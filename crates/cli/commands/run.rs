//! `twinwell run`.

use std::path::PathBuf;

use twinwell_formats::script;
use twinwell_text::printable_path;

use crate::{
    failure::{Result, bad_input},
    output::OutputFormat,
    paths::is_same_file,
    replays,
};

/// Play a script of timed key presses
#[derive(clap::Args)]
pub(crate) struct Run {
    /// A JSON script, or - for standard input
    script: PathBuf,
    /// Save the replay here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    format: OutputFormat,
}

impl Run {
    pub(crate) fn run(self) -> Result {
        if let Some(out) = &self.out
            && is_same_file(out, &self.script)
        {
            return Err(bad_input(
                "--out names the script itself; choose another file",
            ));
        }
        let replay = script::run_file(&self.script)
            .map_err(|error| bad_input(format!("{}: {error:#}", printable_path(&self.script))))?;
        replays::save_and_print(&replay, self.out.as_deref(), self.format)
    }
}
