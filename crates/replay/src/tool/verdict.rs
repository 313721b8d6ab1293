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

use super::{
    folder::Entry,
    output::Status,
    signed::{CheckDraws, Draws, Required, Signed},
};
use crate::{
    Difference, Error, Failure, Replay, Source,
    container::{MAGIC, MAX_FILE_BYTES},
    new_file,
    panics::catch_quietly,
    signing::{Signatures, explain_error},
    verify::Played,
};

/// A file's name may take 255 bytes, and a character four.
const MAX_STEM_CHARACTERS: usize = 50;

/// What is asked of each replay.
#[derive(Clone)]
pub(super) struct Checks {
    pub(super) rollback: bool,
    pub(super) allow_unfinished: bool,
    pub(super) required: Required,
    /// Where to leave a replay that is cut at a panic or a broken invariant.
    pub(super) cut_folder: PathBuf,
}

pub(super) struct Verdict {
    pub(super) path: String,
    pub(super) ok: bool,
    pub(super) frames: u32,
    /// All that is wrong, and what to do, in one line.
    pub(super) error: Option<String>,
    /// `None` unless it failed as it was played. It is boxed, since most verdicts have none.
    pub(super) failure: Option<Box<Failure>>,
    /// The kind of failure, in a word. Programs read it in `--json`.
    pub(super) kind: &'static str,
    /// The frame at which it failed.
    pub(super) frame: Option<u32>,
    /// `None` unless it has signatures, and they hold.
    pub(super) signed: Option<Box<Signed>>,
    /// The file that holds this replay up to the failure.
    pub(super) cut_replay: Option<String>,
    pub(super) seconds: f64,
    pub(super) status: Status,
}

impl Verdict {
    pub(super) fn of<G: Simulation>(
        entry: &Entry,
        checks: &Checks,
        check_draws: CheckDraws<G>,
    ) -> Self {
        match entry {
            Entry::Replay(source) => Self::of_replay(source, checks, check_draws),
            Entry::Unreadable { path, problem } => {
                let mut verdict = Self::passed(path.to_string_lossy().into());
                verdict.fail(Status::BadInput, problem);
                verdict
            }
        }
    }

    fn of_replay<G: Simulation>(
        source: &Source,
        checks: &Checks,
        check_draws: CheckDraws<G>,
    ) -> Self {
        let started = Instant::now();
        let mut verdict = Self::passed(reported_name(source));
        match catch_quietly(|| verdict.verify(source, checks, check_draws)) {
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
            kind: "unreadable",
            frame: None,
            signed: None,
            cut_replay: None,
            seconds: 0.0,
            status: Status::Passed,
        }
    }

    fn verify<G: Simulation>(
        &mut self,
        source: &Source,
        checks: &Checks,
        check_draws: CheckDraws<G>,
    ) -> Result<(), Error> {
        match stream::<G>(source, checks)? {
            Some(played) if !played.has_signatures => self.judge_stream(played, source, checks)?,
            _ => self.verify_whole(&source.open()?.replay, source, checks, check_draws),
        }
        let proof = self.signed.as_ref().map(|signed| &signed.proof);
        if self.ok
            && let Some(shortfall) = checks.required.shortfall(proof, self.frames)
        {
            self.fail_check("unsigned", None, shortfall);
        }
        Ok(())
    }

    fn judge_stream<G: Simulation>(
        &mut self,
        played: Played<G>,
        source: &Source,
        checks: &Checks,
    ) -> Result<(), Error> {
        self.frames = played.frames;
        match played.result {
            Ok(_) => {}
            // These need inputs that a stream has not kept.
            Err(failure @ (Failure::Panic { .. } | Failure::Invariant { .. })) => {
                let replay = source.open::<G>()?.replay;
                let failure = replay.at_first_broken_frame(failure);
                self.on_failure(failure, Some(&replay), source, checks);
            }
            Err(failure) => self.on_failure::<G>(failure, None, source, checks),
        }
        Ok(())
    }

    fn verify_whole<G: Simulation>(
        &mut self,
        replay: &Replay<G>,
        source: &Source,
        checks: &Checks,
        check_draws: CheckDraws<G>,
    ) {
        self.frames = replay.frames();
        // These come first. A changed seed or input fails a checksum too, which says less.
        let signatures = match Signatures::read(replay) {
            Ok(signatures) => signatures,
            Err(error) => return self.fail_check("signature", None, explain_error(replay, &error)),
        };
        let result = if checks.rollback {
            replay.verify_with_rollback()
        } else {
            replay.verify()
        };
        if let Err(failure) = result {
            self.on_failure(failure, Some(replay), source, checks);
        }

        let Some(signatures) = signatures else {
            return;
        };
        let mut signed = Signed::of(replay, &signatures);
        if self.ok {
            match check_draws(replay, &signatures) {
                Draws::None => {}
                Draws::Right(line) => signed.lines.push(line),
                Draws::Unchecked(line) => {
                    signed.lines.push(line.clone());
                    signed.unchecked = Some(line);
                }
                Draws::Wrong {
                    kind,
                    frame,
                    problem,
                } => self.fail_check(kind, Some(frame), problem),
            }
        }
        self.signed = Some(Box::new(signed));
    }

    /// `replay` is `None` if the failure is of a kind that leaves no cut replay.
    fn on_failure<G: Simulation>(
        &mut self,
        failure: Failure,
        replay: Option<&Replay<G>>,
        source: &Source,
        checks: &Checks,
    ) {
        let advice = match failure {
            Failure::Unfinished(_) if checks.allow_unfinished => return,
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
        let problem = format!("{failure}{advice}");
        self.fail_check(kind_of(&failure), failure.frame(), problem);
        self.failure = Some(Box::new(failure));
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

    fn fail_check(&mut self, kind: &'static str, frame: Option<u32>, problem: String) {
        self.fail(Status::CheckFailed, problem);
        self.kind = kind;
        self.frame = frame;
    }

    /// Whose signatures it has, and what they let us check. It is empty for an unsigned replay.
    pub(super) fn signature_lines(&self) -> &[String] {
        self.signed.as_ref().map_or(&[], |signed| &signed.lines)
    }

    /// The fields that differ at the frame where it failed.
    pub(super) fn differences(&self) -> &[Difference] {
        match self.failure.as_deref() {
            Some(Failure::NotDeterministic { differences, .. }) => differences,
            _ => &[],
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
        let mut lines: Vec<String> = error.lines().map(printable).collect();
        lines.extend_from_slice(self.signature_lines());
        lines
    }

    /// An entry of `verify --json`.
    pub(super) fn to_json(&self) -> Value {
        let mut entry = json!({
            "path": self.path,
            "ok": self.ok,
            "frames": self.frames,
            "error": self.error,
        });
        if let Some(signed) = &self.signed {
            entry["signatures"] = json!(signed);
        }
        if !self.ok {
            entry["kind"] = self.kind.into();
            entry["frame"] = self.frame.into();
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
            None if self.signed.is_none() => {
                write!(out, "ok    {path} ({} frames), unsigned", self.frames)?;
            }
            None => write!(out, "ok    {path} ({} frames)", self.frames)?,
            // A failed `assert_eq!` says its values on lines of their own.
            Some(error) => write!(
                out,
                "FAIL  {path}: {}",
                printable(&error.replace('\n', " "))
            )?,
        }
        for line in self.signature_lines() {
            write!(out, "\n        {line}")?;
        }
        Ok(())
    }
}

fn kind_of(failure: &Failure) -> &'static str {
    match failure {
        Failure::Unfinished(_) => "unfinished",
        Failure::Checkpoint { .. } => "checksum",
        Failure::EndsEarly(_) | Failure::WrongEnding => "ending",
        Failure::InputTooLarge(_) => "input",
        Failure::NotDeterministic { .. } => "nondeterministic",
        Failure::Panic { .. } => "panic",
        Failure::Invariant { .. } => "invariant",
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
