//! Standard output, errors and exit statuses.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
    path::Path,
    process::ExitCode,
};

use anyhow::anyhow;
use serde::Serialize;
use twinwell_replay::{Opened, Source};
use twinwell_sim::Game;
use twinwell_text::{printable, printable_path};

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

pub(crate) enum Failure {
    /// A check failed, or something could not be done.
    Failed(anyhow::Error),
    /// Bad usage or unreadable input.
    BadInput(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Failure {
    pub(crate) fn report(self) -> ExitCode {
        let (error, status) = match self {
            Self::Failed(error) => (error, 1),
            Self::BadInput(error) => (error, 2),
        };
        let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
        ExitCode::from(status)
    }
}

pub(crate) fn bad_input(problem: impl Display) -> Failure {
    Failure::BadInput(anyhow!("{problem:#}"))
}

pub(crate) fn failed(problem: impl Display) -> Failure {
    Failure::Failed(anyhow!("{problem:#}"))
}

pub(crate) fn cannot_write(path: &Path, cause: impl Display) -> Failure {
    // The cause can name a temporary file that the user never asked for.
    let cause = cause.to_string();
    bad_input(format!(
        "cannot write {}: {}",
        printable_path(path),
        cause.split(" at path ").next().unwrap_or(&cause)
    ))
}

pub(crate) fn open_replay(source: &Source) -> Outcome<Opened<Game>> {
    let opened = source
        .open()
        .map_err(|error| bad_input(format!("{source}: {error}")))?;
    if opened.replay.ending().is_none() {
        tracing::warn!("{source} has no ending: the game was killed, or the file is cut short");
    }
    Ok(opened)
}

pub(crate) fn print(text: impl Display) -> Outcome {
    to_stdout(|out| writeln!(out, "{}", text.to_string().trim_end()))
}

/// A reader such as `head` may leave early, which is no error.
pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(failed(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

#[derive(clap::Args, Clone, Copy, Default)]
pub(crate) struct Format {
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

impl Format {
    pub(crate) fn print(self, result: &(impl Serialize + Display)) -> Outcome {
        if self.json {
            print(serde_json::to_string(result)?)
        } else {
            print(result)
        }
    }

    /// For what a person needs to read, which must stay out of JSON's way.
    pub(crate) fn announce(self, text: impl Display) -> Outcome {
        if self.json {
            tracing::info!("{text}");
            return Ok(());
        }
        print(text)
    }
}

/// Shown only on a terminal.
pub(crate) fn progress_bar(steps: u64, what: &'static str) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    let bar = indicatif::ProgressBar::new(steps)
        .with_message(what)
        .with_finish(indicatif::ProgressFinish::AndClear);
    style.into_iter().for_each(|style| bar.set_style(style));
    bar
}
