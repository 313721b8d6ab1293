//! What `verify` makes of one replay.

use std::{
    fmt,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    time::Instant,
};

use serde_json::{Value, json};
use twinwell_core::Simulation;
use twinwell_text::{printable, printable_path};

use super::{folder::Entry, output::Status};
use crate::{
    Difference, Error, Failure, Replay, Source,
    container::{MAGIC, MAX_FILE_BYTES},
    new_file,
    panics::catch_quietly,
    verify::Played,
};

/// A file's name may take 255 bytes, and a character four.
const MAX_STEM_CHARACTERS: usize = 50;

/// What is asked of each replay.
#[derive(Clone)]
pub(super) struct Checks {
    pub(super) rollback: bool,
    pub(super) allow_unfinished: bool,
    /// Where to leave a replay that is cut at a panic or a broken invariant.
    pub(super) cut_folder: PathBuf,
}

pub(super) struct Verdict {
    pub(super) path: String,
    pub(super) ok: bool,
    pub(super) frames: u32,
    /// All that is wrong, and what to do, in one line.
    pub(super) error: Option<String>,
    /// `None` if it passed, or could not be read. It is boxed, since most verdicts have none.
    pub(super) failure: Option<Box<Failure>>,
    /// The file that holds this replay up to the failure.
    pub(super) cut_replay: Option<String>,
    pub(super) seconds: f64,
    pub(super) status: Status,
}

impl Verdict {
    pub(super) fn of<G: Simulation>(entry: &Entry, checks: &Checks) -> Self {
        match entry {
            Entry::Replay(source) => Self::of_replay::<G>(source, checks),
            Entry::Unreadable { path, problem } => {
                let mut verdict = Self::passed(path.to_string_lossy().into());
                verdict.fail(Status::BadInput, problem);
                verdict
            }
        }
    }

    fn of_replay<G: Simulation>(source: &Source, checks: &Checks) -> Self {
        let started = Instant::now();
        let mut verdict = Self::passed(reported_name(source));
        match catch_quietly(|| verdict.verify::<G>(source, checks)) {
            Ok(Ok(())) => {}
            Ok(Err(error @ (Error::Io(_) | Error::NotAReplay))) => {
                verdict.fail(Status::BadInput, error);
            }
            Ok(Err(error)) => verdict.fail(Status::CheckFailed, error),
            // Such as in the game's `check`. A panic in a frame is a `Failure`.
            Err(panic) => verdict.fail(
                Status::CheckFailed,
                format!("as the replay was read, the simulation {panic}"),
            ),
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
            failure: None,
            cut_replay: None,
            seconds: 0.0,
            status: Status::Passed,
        }
    }

    fn verify<G: Simulation>(&mut self, source: &Source, checks: &Checks) -> Result<(), Error> {
        let (failure, replay) = match stream::<G>(source, checks)? {
            Some(played) => {
                self.frames = played.frames;
                match played.result {
                    Ok(_) => return Ok(()),
                    // These need inputs that a stream has not kept.
                    Err(failure @ (Failure::Panic { .. } | Failure::Invariant { .. })) => {
                        let replay = source.open::<G>()?.replay;
                        (replay.at_first_broken_frame(failure), Some(replay))
                    }
                    Err(failure) => (failure, None),
                }
            }
            None => {
                let replay = source.open::<G>()?.replay;
                self.frames = replay.frames();
                let result = if checks.rollback {
                    replay.verify_with_rollback()
                } else {
                    replay.verify()
                };
                match result {
                    Ok(_) => return Ok(()),
                    Err(failure) => (failure, Some(replay)),
                }
            }
        };

        let advice = match failure {
            Failure::Unfinished(_) if checks.allow_unfinished => return Ok(()),
            Failure::Unfinished(_) => " (--allow-unfinished passes it)".into(),
            Failure::Checkpoint { .. } if checks.rollback => {
                " (diff it with a trace from the build that made it)".into()
            }
            Failure::Checkpoint { .. } => {
                " (try --rollback, or diff it with a trace from the build that made it)".into()
            }
            _ => match replay.and_then(|replay| replay.cut_at(&failure)) {
                Some(cut) => self.leave_cut_replay(&cut, source, &checks.cut_folder),
                None => String::new(),
            },
        };
        self.fail(Status::CheckFailed, format!("{failure}{advice}"));
        self.failure = Some(Box::new(failure));
        Ok(())
    }

    /// Returns the words that say where it is, or why it is not.
    fn leave_cut_replay<G: Simulation>(
        &mut self,
        cut: &Replay<G>,
        source: &Source,
        folder: &Path,
    ) -> String {
        match save_cut_replay(cut, source, folder) {
            Ok(path) => {
                self.cut_replay = Some(path.to_string_lossy().into());
                format!(
                    " (a replay up to that frame is in {})",
                    printable_path(&path)
                )
            }
            Err(error) => format!(
                " (cannot save a replay up to that frame in {}: {error}; --out names another folder)",
                printable_path(folder)
            ),
        }
    }

    fn fail(&mut self, status: Status, problem: impl ToString) {
        self.ok = false;
        self.status = status;
        self.error = Some(problem.to_string());
    }

    /// The frame at which it failed.
    pub(super) fn frame(&self) -> Option<u32> {
        self.failure.as_ref()?.frame()
    }

    /// The fields that differ there.
    pub(super) fn differences(&self) -> &[Difference] {
        match self.failure.as_deref() {
            Some(Failure::NotDeterministic { differences, .. }) => differences,
            _ => &[],
        }
    }

    /// The kind of failure, in a word. Programs read it in `--json`.
    pub(super) fn kind(&self) -> &'static str {
        match self.failure.as_deref() {
            None => "unreadable",
            Some(Failure::Unfinished(_)) => "unfinished",
            Some(Failure::Checkpoint { .. }) => "checksum",
            Some(Failure::EndsEarly(_) | Failure::WrongEnding) => "ending",
            Some(Failure::InputTooLarge(_)) => "input",
            Some(Failure::NotDeterministic { .. }) => "nondeterministic",
            Some(Failure::Panic { .. }) => "panic",
            Some(Failure::Invariant { .. }) => "invariant",
        }
    }

    /// The error, for a report that has room for several lines. Each differing field has its own.
    pub(super) fn details(&self) -> Vec<String> {
        if let Some(Failure::NotDeterministic {
            frame,
            when,
            differences,
            ..
        }) = self.failure.as_deref()
            && !differences.is_empty()
        {
            let mut lines = vec![format!("frame {frame} differs {when}:")];
            lines.extend(differences.iter().map(|field| format!("  {field}")));
            return lines;
        }
        let error = self.error.as_deref().unwrap_or_default();
        error.lines().map(printable).collect()
    }

    /// An entry of `verify --json`.
    pub(super) fn to_json(&self) -> Value {
        let mut entry = json!({
            "path": self.path,
            "ok": self.ok,
            "frames": self.frames,
            "error": self.error,
        });
        if !self.ok {
            entry["kind"] = self.kind().into();
            entry["frame"] = self.frame().into();
            entry["fields"] = json!(self.differences());
            entry["cut_replay"] = json!(self.cut_replay);
        }
        entry
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let path = printable(&self.path);
        match &self.error {
            None => write!(out, "ok    {path} ({} frames)", self.frames),
            // A failed `assert_eq!` says its values on lines of their own.
            Some(error) => write!(
                out,
                "FAIL  {path}: {}",
                printable(&error.replace('\n', " "))
            ),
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

fn save_cut_replay<G: Simulation>(
    cut: &Replay<G>,
    source: &Source,
    folder: &Path,
) -> Result<PathBuf, Error> {
    let bytes = cut.to_bytes()?;
    let stem = match source {
        // It was cut by an earlier run.
        Source::File(path) if new_file::holds(path, &bytes) => return Ok(path.clone()),
        Source::File(path) => path.file_stem().unwrap_or_default().to_string_lossy(),
        _ => "replay".into(),
    };
    let stem: String = printable(&stem).chars().take(MAX_STEM_CHARACTERS).collect();
    let name = format!("{stem}-frame-{}", cut.frames());
    Ok(new_file::save(folder, &name, &bytes)?)
}

/// Verifies a file as it is read. `None` for what must be read whole: anything for the rollback
/// check, a saved link, or a pipe, which opens only once.
fn stream<G: Simulation>(source: &Source, checks: &Checks) -> Result<Option<Played<G>>, Error> {
    let path = match source {
        Source::File(path) if !checks.rollback => path,
        _ => return Ok(None),
    };
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES as u64 {
        return Ok(None);
    }
    let mut file = BufReader::new(File::open(path)?);
    if !file.fill_buf()?.starts_with(MAGIC) {
        return Ok(None);
    }
    Replay::verify_stream(file).map(Some)
}
