//! Ready-made `verify`, `diff` and `trace` commands, and a helper for `cargo test`.

mod diff;
mod folder;
mod github;
mod html;
mod junit;
mod new_file;
mod output;
mod verdict;
mod verify;

use std::{
    ffi::OsString,
    io::{self, BufWriter},
    ops::RangeInclusive,
    path::Path,
    process::ExitCode,
};

use clap::Parser;
use twinwell_core::Simulation;

use self::output::{Status, exit_code, quiet_if_closed};

// Not public API. The `twinwell` command lists these among its own subcommands.
#[doc(hidden)]
pub use self::{diff::DiffCommand, verify::VerifyCommand};
use crate::Source;

#[derive(Parser)]
#[command(about = "Check and compare replays")]
enum Command {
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
}

/// Runs `verify`, `diff` or `trace` for your game. Pass it `std::env::args_os()`.
///
/// The exit code is 0 when all is well, 1 when a check failed, and 2 for bad usage or unreadable input.
pub fn run<G: Simulation>(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    match Command::try_parse_from(arguments.into_iter().map(Into::into)) {
        Ok(Command::Verify(command)) => command.run::<G>(),
        Ok(Command::Diff(command)) => command.run::<G>(),
        Ok(Command::Trace {
            source,
            from,
            until,
        }) => exit_code(trace::<G>(&source, from..=until.unwrap_or(u32::MAX))),
        Err(usage) => exit_code(print_usage(&usage)),
    }
}

/// A whole determinism test: verifies every replay under `path`, with rollback.
///
/// # Panics
/// If any fails, or there are none.
#[track_caller]
pub fn assert_replays_verify<G: Simulation>(path: impl AsRef<Path>) {
    let command = VerifyCommand::with_rollback(Source::of(path.as_ref()));
    let verdicts = match command.verdicts::<G>() {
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

/// Clap gives `--help` as an error too.
fn print_usage(usage: &clap::Error) -> Result<Status, String> {
    quiet_if_closed(usage.print())?;
    if usage.use_stderr() {
        Ok(Status::BadInput)
    } else {
        Ok(Status::Passed)
    }
}
