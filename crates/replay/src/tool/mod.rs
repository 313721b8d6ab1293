//! Ready-made `verify`, `diff` and `trace` commands, and a helper for `cargo test`.

mod diff;
mod junit;
mod verdict;
mod verify;

use std::{
    ffi::OsString,
    io::{self, BufWriter, Write},
    ops::RangeInclusive,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Parser;
use twinwell_core::Simulation;
use twinwell_text::printable;

// Not public API. The `twinwell` command lists these among its own subcommands.
#[doc(hidden)]
pub use self::{diff::DiffCommand, verify::VerifyCommand};
use crate::{Replay, Source};

#[derive(Parser)]
#[command(about = "Check and compare replays")]
enum Command {
    Verify(VerifyCommand),
    Diff(DiffCommand),
    /// Print each frame's state, to compare with another build's or machine's
    Trace {
        /// A replay or a link
        file: PathBuf,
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
        Ok(Command::Trace { file, from, until }) => {
            exit_code(trace::<G>(&file, from..=until.unwrap_or(u32::MAX)))
        }
        Err(usage) => {
            let _ = usage.print();
            ExitCode::from(usage.exit_code() as u8)
        }
    }
}

/// A whole determinism test: verifies every replay under `path`, with rollback.
///
/// # Panics
/// If any fails, or there are none.
#[track_caller]
pub fn assert_replays_verify<G: Simulation>(path: impl AsRef<Path>) {
    let command = VerifyCommand::with_rollback(path.as_ref());
    let verdicts = command
        .verdicts::<G>()
        .unwrap_or_else(|problem| panic!("{problem}"));
    let report: Vec<_> = verdicts
        .filter(|it| !it.ok)
        .map(|failed| failed.line())
        .collect();
    assert!(
        report.is_empty(),
        "replays failed to verify:\n{}",
        report.join("\n")
    );
}

fn trace<G: Simulation>(file: &Path, frames: RangeInclusive<u32>) -> Result<u8, String> {
    let replay =
        Replay::<G>::open(file).map_err(|error| format!("{}: {error}", Source::of(file)))?;
    quiet_if_closed(replay.write_trace(frames, BufWriter::new(io::stdout().lock()))).map(|()| 0)
}

fn exit_code(result: Result<u8, String>) -> ExitCode {
    ExitCode::from(result.unwrap_or_else(|problem| {
        let _ = writeln!(io::stderr(), "error: {}", printable(&problem));
        2
    }))
}

fn print(text: &str) -> Result<(), String> {
    quiet_if_closed(writeln!(io::stdout(), "{text}"))
}

/// A reader such as `head` may leave early, which changes no verdict.
fn quiet_if_closed(written: io::Result<()>) -> Result<(), String> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}"))
        }
        _ => Ok(()),
    }
}
