//! Ready-made commands for your game, and a helper for `cargo test`.

mod bug;
mod command_line;
mod describe;
mod diff;
mod finding;
mod folder;
mod fuzz;
mod generate;
mod github;
mod html;
mod info;
mod junit;
mod output;
mod script;
mod shrink;
mod signed;
mod verdict;
mod verify;

use std::{
    ffi::OsString,
    io::{self, BufWriter},
    ops::RangeInclusive,
    path::Path,
    process::ExitCode,
};

use twinwell_core::Simulation;

use self::{
    info::InfoCommand,
    output::{Status, exit_code, quiet_if_closed},
};

// Not public API. The `twinwell` command and `twinwell-netplay` build their own commands from these.
#[doc(hidden)]
pub use self::{
    command_line::{conclude, run_with},
    diff::DiffCommand,
    fuzz::{FuzzCommand, OwnSetups},
    generate::{RandomPlayer, SetupFlags, Setups},
    shrink::ShrinkCommand,
    signed::{CheckDraws, Draws},
    verify::VerifyCommand,
};
use crate::Source;

#[derive(clap::Parser)]
#[command(about = "Check replays, and look for bugs in the game")]
enum Command {
    #[command(flatten)]
    Replay(ReplayCommand),
    #[command(hide = true, disable_help_flag = true)]
    Soak {
        #[arg(allow_hyphen_values = true)]
        _flags: Vec<OsString>,
    },
}

#[doc(hidden)]
#[derive(clap::Subcommand)]
pub enum ReplayCommand {
    Verify(VerifyCommand),
    Diff(DiffCommand),
    /// Print each frame's state, to compare with another build's or machine's
    Trace {
        /// A replay, a link, or - for standard input
        #[arg(value_name = "FILE")]
        source: Source,
        /// The first frame to print
        #[arg(long, value_name = "FRAME", default_value_t = 0)]
        from: u32,
        /// The last frame to print
        #[arg(long, value_name = "FRAME")]
        until: Option<u32>,
    },
    Info(InfoCommand),
    Fuzz(FuzzCommand),
    Shrink(ShrinkCommand),
}

impl ReplayCommand {
    /// `program` is what the user calls this program.
    pub fn run<G: Simulation>(self, program: &str) -> ExitCode {
        match self {
            Self::Verify(command) => command.run::<G>(),
            Self::Diff(command) => command.run::<G>(),
            Self::Trace {
                source,
                from,
                until,
            } => exit_code(trace::<G>(&source, from..=until.unwrap_or(u32::MAX))),
            Self::Info(command) => exit_code(command.run::<G>()),
            Self::Fuzz(command) => command.run::<G>(program, OwnSetups::Usual(Vec::new())),
            Self::Shrink(command) => command.run::<G>(program),
        }
    }
}

/// Runs `verify`, `diff`, `trace`, `info`, `fuzz` or `shrink` for your game. Pass it
/// `std::env::args_os()`. `twinwell_netplay::tool::run` has these and `soak`.
///
/// The exit code is 0 when all is well, 1 when a check failed, and 2 for bad usage or unreadable input.
pub fn run<G: Simulation>(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    run_with(arguments, |command, program| match command {
        Command::Replay(command) => command.run::<G>(program),
        Command::Soak { .. } => exit_code(Err(
            "`soak` needs the netcode: call twinwell_netplay::tool::run in place of \
             twinwell_replay::tool::run, and you have it with all the other commands"
                .into(),
        )),
    })
}

/// A whole determinism test: verifies every replay under `path`, with rollback.
///
/// # Panics
/// If any fails, or there are none.
#[track_caller]
pub fn assert_replays_verify<G: Simulation>(path: impl AsRef<Path>) {
    let command = VerifyCommand::with_rollback(Source::of(path.as_ref()));
    let verdicts = match command.verdicts::<G>(|_, _| Draws::None) {
        Ok(verdicts) => verdicts,
        Err(problem) => panic!("{problem}"),
    };
    let failed = verdicts.filter(|verdict| !verdict.ok);
    let lines: Vec<String> = failed.map(|verdict| verdict.to_string()).collect();
    assert!(
        lines.is_empty(),
        "replays failed to verify:\n{}",
        lines.join("\n")
    );
}

fn trace<G: Simulation>(source: &Source, frames: RangeInclusive<u32>) -> Result<Status, String> {
    let opened = source
        .open::<G>()
        .map_err(|error| format!("{source}: {error}"))?;
    let out = BufWriter::new(io::stdout().lock());
    quiet_if_closed(opened.replay.write_trace(frames, out))?;
    Ok(Status::Passed)
}
