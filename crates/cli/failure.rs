//! Why a command failed, and the exit status that tells it.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

use twinwell_text::{printable, printable_path};

use crate::interrupt;

pub(crate) type Result<T = (), E = Failure> = std::result::Result<T, E>;

pub(crate) enum Failure {
    /// A check failed, or something could not be done. `?` makes this of any error.
    Failed(String),
    /// Bad usage, or a file that cannot be read or written.
    BadInput(String),
    /// Ctrl-C stopped the command before it had anything to keep.
    Interrupted,
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        failed(error.into())
    }
}

impl Failure {
    /// Prints the message, and gives the exit status.
    pub(crate) fn report(self) -> ExitCode {
        let (message, status) = match self {
            Self::Failed(message) => (message, 1),
            Self::BadInput(message) => (message, 2),
            Self::Interrupted => return interrupt::EXIT_STATUS.into(),
        };
        tracing::debug!("exiting with status {status}: {message}");
        // There is nowhere to report a failure of standard error.
        let _ = writeln!(io::stderr(), "error: {}", printable(&message));
        ExitCode::from(status)
    }
}

pub(crate) fn failed(problem: impl Display) -> Failure {
    // With `#`, an anyhow error shows its causes too.
    Failure::Failed(format!("{problem:#}"))
}

pub(crate) fn bad_input(problem: impl Display) -> Failure {
    Failure::BadInput(format!("{problem:#}"))
}

pub(crate) fn cannot_write(path: &Path, cause: impl Display) -> Failure {
    bad_input(format!("cannot write {}: {cause}", printable_path(path)))
}
