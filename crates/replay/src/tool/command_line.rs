//! The start and end of a command, for `twinwell-netplay`'s as well as our own.

use std::{ffi::OsString, fmt::Display, path::Path, process::ExitCode};

use clap::Parser;
use serde::Serialize;

use super::output::{Status, exit_code, print_report, quiet_if_closed};

/// Parses the arguments, and hands `run` the command and the program's name.
pub fn run_with<C: Parser>(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    run: impl FnOnce(C, &str) -> ExitCode,
) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    match C::try_parse_from(&arguments) {
        Ok(command) => run(command, &program_name(arguments.first())),
        Err(usage) => exit_code(print_usage(&usage)),
    }
}

/// As the user would type it again. `cargo run` may give a long path to a file below this folder.
fn program_name(first_argument: Option<&OsString>) -> String {
    let path = first_argument.map_or(Path::new(""), Path::new);
    let here = std::env::current_dir().unwrap_or_default();
    match path.strip_prefix(here) {
        Ok(below) if path.is_absolute() => Path::new(".").join(below).to_string_lossy().into(),
        _ => path.to_string_lossy().into(),
    }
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

/// Prints a command's report or its error, and gives the exit code.
pub fn conclude(
    report: Result<impl Display + Serialize, String>,
    has_passed: bool,
    json: bool,
) -> ExitCode {
    let status = if has_passed {
        Status::Passed
    } else {
        Status::CheckFailed
    };
    let printed = report.and_then(|report| print_report(&report, json));
    exit_code(printed.map(|()| status))
}
