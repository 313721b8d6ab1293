//! What the commands print, and how they exit.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use serde::Serialize;
use serde_json::Value;
use twinwell_text::printable;

use super::github;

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
    let line = harmless(format!("{level}: {}", printable(problem)));
    // If this fails there is nowhere left to say so, and `eprintln!` would panic.
    let _ = writeln!(io::stderr(), "{line}");
}

pub(super) fn print(text: impl Display) -> Result<(), String> {
    quiet_if_closed(write!(io::stdout(), "{}", harmless(text.to_string())))
}

/// Prints JSON with no line break. On GitHub, [`print`] might change a string in it, so the
/// character that could start a command there is escaped instead.
pub(super) fn print_json(value: &Value) -> Result<(), String> {
    if github::is_running() {
        print(value.to_string().replace('#', "\\u0023"))
    } else {
        print(value)
    }
}

/// Prints a whole report, as text or as one line of JSON.
pub(super) fn print_report(report: &(impl Display + Serialize), json: bool) -> Result<(), String> {
    if json {
        print_json(&serde_json::json!(report))?;
        print("\n")
    } else {
        print_line(report)
    }
}

/// File names and players' names are other people's text, and must give no commands to GitHub.
fn harmless(text: String) -> String {
    if github::is_running() {
        github::without_commands(&text)
    } else {
        text
    }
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
