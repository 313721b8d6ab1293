//! What `verify` makes of one replay.

use std::{
    any::Any,
    fmt,
    fs::{self, File},
    io::{BufRead, BufReader},
    panic::catch_unwind,
    path::Path,
    time::Instant,
};

use serde::Serialize;
use twinwell_core::Simulation;
use twinwell_text::printable;

use super::{folder::Entry, output::Status};
use crate::{
    Error, Failure, Replay, Source,
    container::{MAGIC, MAX_FILE_BYTES},
    verify::Played,
};

/// What is asked of each replay.
#[derive(Clone, Copy)]
pub(super) struct Checks {
    pub(super) rollback: bool,
    pub(super) allow_unfinished: bool,
}

/// Its serde form is an entry of `verify --json`.
#[derive(Serialize)]
pub(super) struct Verdict {
    pub(super) path: String,
    pub(super) ok: bool,
    frames: u32,
    pub(super) error: Option<String>,
    #[serde(skip)]
    pub(super) seconds: f64,
    #[serde(skip)]
    pub(super) status: Status,
}

impl Verdict {
    pub(super) fn of<G: Simulation>(entry: &Entry, checks: Checks) -> Self {
        match entry {
            Entry::Replay(source) => Self::of_replay::<G>(source, checks),
            Entry::Unreadable { path, problem } => {
                let mut verdict = Self::passed(path.to_string_lossy().into());
                verdict.fail(Status::BadInput, problem);
                verdict
            }
        }
    }

    fn of_replay<G: Simulation>(source: &Source, checks: Checks) -> Self {
        let started = Instant::now();
        let mut verdict = Self::passed(reported_name(source));
        // One panicking game must not hide the verdicts on the other files.
        match catch_unwind(|| play::<G>(source, checks.rollback)) {
            Ok(Ok(played)) => {
                verdict.frames = played.frames;
                if let Err(failure) = played.result {
                    verdict.on_failure(&failure, checks);
                }
            }
            Ok(Err(error @ (Error::Io(_) | Error::NotAReplay))) => {
                verdict.fail(Status::BadInput, error);
            }
            Ok(Err(error)) => verdict.fail(Status::CheckFailed, error),
            Err(panic) => {
                let problem = format!("the simulation panicked: {}", panic_message(&*panic));
                verdict.fail(Status::CheckFailed, problem);
            }
        }
        verdict.seconds = started.elapsed().as_secs_f64();
        verdict
    }

    fn passed(path: String) -> Self {
        Self {
            path,
            ok: true,
            frames: 0,
            error: None,
            seconds: 0.0,
            status: Status::Passed,
        }
    }

    fn on_failure(&mut self, failure: &Failure, checks: Checks) {
        let advice = match failure {
            Failure::Unfinished(_) if checks.allow_unfinished => return,
            Failure::Unfinished(_) => " (--allow-unfinished passes it)",
            Failure::Checkpoint { .. } if checks.rollback => {
                " (diff it with a trace from the build that made it)"
            }
            Failure::Checkpoint { .. } => {
                " (try --rollback, or diff it with a trace from the build that made it)"
            }
            _ => "",
        };
        self.fail(Status::CheckFailed, format!("{failure}{advice}"));
    }

    fn fail(&mut self, status: Status, problem: impl ToString) {
        self.ok = false;
        self.status = status;
        self.error = Some(problem.to_string());
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let path = printable(&self.path);
        match &self.error {
            None => write!(out, "ok    {path} ({} frames)", self.frames),
            Some(error) => write!(out, "FAIL  {path}: {}", printable(error)),
        }
    }
}

/// Programs read the reports, so a file keeps its exact name and standard input stays `-`.
fn reported_name(source: &Source) -> String {
    match source {
        Source::File(path) if path.exists() => path.to_string_lossy().into(),
        Source::Stdin => "-".into(),
        _ => source.to_string(),
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    if let Some(formatted) = panic.downcast_ref::<String>() {
        formatted
    } else if let Some(literal) = panic.downcast_ref::<&str>() {
        literal
    } else {
        "no message"
    }
}

fn play<G: Simulation>(source: &Source, rollback: bool) -> Result<Played<G>, Error> {
    if !rollback
        && let Source::File(path) = source
        && let Some(file) = open_for_streaming(path)?
    {
        return Replay::verify_stream(file);
    }

    let replay = source.open::<G>()?.replay;
    let result = if rollback {
        replay.verify_with_rollback()
    } else {
        replay.verify()
    };
    Ok(Played {
        frames: replay.frames(),
        result,
    })
}

/// `None` for what must be read whole, such as a saved link, or a pipe, which opens only once.
fn open_for_streaming(path: &Path) -> Result<Option<BufReader<File>>, Error> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES as u64 {
        return Ok(None);
    }
    let mut file = BufReader::new(File::open(path)?);
    if !file.fill_buf()?.starts_with(MAGIC) {
        return Ok(None);
    }
    Ok(Some(file))
}
