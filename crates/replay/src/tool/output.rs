//! What the commands print, and how they exit.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use twinwell_text::printable;

/// An exit code. The greatest is the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Passed = 0,
    CheckFailed = 1,
    /// Bad usage, or input that cannot be read.
    BadInput = 2,
}

/// Prints a command's error, if it has one.
pub(super) fn exit_code(result: Result<Status, String>) -> ExitCode {
    let status = result.unwrap_or_else(|problem| {
        print_to_stderr("error", &problem);
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

pub(super) fn warn(problem: &str) {
    print_to_stderr("warning", problem);
}

fn print_to_stderr(level: &str, problem: &str) {
    // If this fails there is nowhere left to say so, and `eprintln!` would panic.
    let _ = writeln!(io::stderr(), "{level}: {}", printable(problem));
}

pub(super) fn print(text: impl Display) -> Result<(), String> {
    quiet_if_closed(write!(io::stdout(), "{text}"))
}

pub(super) fn print_line(text: impl Display) -> Result<(), String> {
    print(format_args!("{text}\n"))
}

/// A reader such as `head` may leave early, which changes no verdict.
pub(super) fn quiet_if_closed(written: io::Result<()>) -> Result<(), String> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}"))
        }
        _ => Ok(()),
    }
}
