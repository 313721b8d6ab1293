use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Instant,
};

use rayon::prelude::*;
use serde::Serialize;
use twinwell_core::Simulation;
use walkdir::WalkDir;

use super::{exit_code, junit, print};
use crate::{
    Error, Failure, Replay,
    internal::{holds_replay, label, printable, write_atomically},
};

/// Simulate replays again, and check every checksum and the result
#[derive(clap::Args, Default)]
pub struct VerifyCommand {
    /// Replays, links, or folders to search for .twr files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also restore snapshots, feed wrong predictions and pass the state through serde
    #[arg(long)]
    rollback: bool,
    /// Pass replays that have no ending, as a killed game leaves them
    #[arg(long)]
    allow_unfinished: bool,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Check only the Ith of N even shares of the files, counting from 1
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
pub(super) struct Verdict {
    pub(super) path: String,
    pub(super) ok: bool,
    pub(super) frames: u32,
    pub(super) error: Option<String>,
    #[serde(skip)]
    pub(super) seconds: f64,
    /// The file could not be read at all, which is bad usage rather than a failed check.
    #[serde(skip)]
    unreadable: bool,
}

impl Verdict {
    pub(super) fn line(&self) -> String {
        printable(&match &self.error {
            None => format!("ok    {} ({} frames)", self.path, self.frames),
            Some(error) => format!("FAIL  {}: {error}", self.path),
        })
    }
}

impl VerifyCommand {
    pub(super) fn with_rollback(path: &Path) -> Self {
        Self { paths: vec![path.into()], rollback: true, ..Self::default() }
    }

    /// Runs the command for a game.
    pub fn run<G: Simulation>(&self) -> ExitCode {
        exit_code(self.verdicts::<G>().and_then(|verdicts| self.report(G::NAME, &verdicts)))
    }

    pub(super) fn verdicts<G: Simulation>(&self) -> Result<Vec<Verdict>, String> {
        if let Some(path) =
            self.junit.as_ref().filter(|it| holds_replay(it) || self.paths.contains(it))
        {
            return Err(format!(
                "--junit would replace the replay {}; name a file for the report",
                label(path)
            ));
        }
        let mut files = Vec::new();
        for path in &self.paths {
            files.extend(replays_under(path)?);
        }
        let (share, shares) = self.shard.unwrap_or((1, 1));
        let mine: Vec<_> = files.iter().skip(share - 1).step_by(shares).collect();
        Ok(mine.par_iter().map(|path| self.verdict::<G>(path)).collect())
    }

    fn verdict<G: Simulation>(&self, path: &Path) -> Verdict {
        let started = Instant::now();
        let opened = Replay::<G>::open(path);
        let error = match &opened {
            Ok(replay) => self.failure(replay),
            Err(error) => Some(error.to_string()),
        };
        Verdict {
            path: if path.exists() { path.to_string_lossy().into() } else { label(path) },
            ok: error.is_none(),
            frames: opened.as_ref().map_or(0, Replay::frames),
            error,
            seconds: started.elapsed().as_secs_f64(),
            unreadable: matches!(opened, Err(Error::Io(_) | Error::NotAReplay)),
        }
    }

    fn failure<G: Simulation>(&self, replay: &Replay<G>) -> Option<String> {
        let verify = if self.rollback { Replay::verify_with_rollback } else { Replay::verify };
        // One panicking game must not hide the verdicts on the other files.
        match catch_unwind(AssertUnwindSafe(|| verify(replay))) {
            Ok(Ok(_)) => None,
            Ok(Err(Failure::Unfinished(_))) if self.allow_unfinished => None,
            Ok(Err(failure @ Failure::Unfinished(_))) => {
                Some(format!("{failure} (--allow-unfinished passes it)"))
            }
            Ok(Err(failure)) => Some(failure.to_string()),
            Err(_) => Some("the simulation panicked".into()),
        }
    }

    fn report(&self, game: &str, verdicts: &[Verdict]) -> Result<u8, String> {
        let failed = verdicts.iter().filter(|verdict| !verdict.ok).count();
        if self.json {
            print(&serde_json::json!({ "files": verdicts }).to_string())?;
        } else {
            verdicts.iter().try_for_each(|verdict| print(&verdict.line()))?;
            print(&format!("{} verified, {failed} failed", verdicts.len() - failed))?;
        }
        if let Some(path) = &self.junit {
            junit::report(game, verdicts)
                .and_then(|xml| write_atomically(path, &xml))
                .map_err(|error| format!("cannot write {}: {error}", label(path)))?;
        }
        Ok(if verdicts.iter().any(|verdict| verdict.unreadable) { 2 } else { u8::from(failed > 0) })
    }
}

/// In name order, so that every runner shards alike.
fn replays_under(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_replay = |path: &Path| {
        // macOS leaves `._name.twr` beside each file on other systems' disks and in archives.
        let is_metadata =
            path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"._"));
        !is_metadata
            && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("twr"))
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_replay(entry.path()) => {
                files.push(entry.into_path());
            }
            Err(error) if error.loop_ancestor().is_none() => match error.path() {
                Some(broken) if broken.is_symlink() && !is_replay(broken) => {}
                _ => return Err(error.to_string()),
            },
            _ => {}
        }
    }
    if files.is_empty() {
        return Err(format!("{} holds no .twr files; check the path", label(path)));
    }
    Ok(files)
}

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    text.split_once('/')
        .and_then(|(share, shares)| Some((share.trim().parse().ok()?, shares.trim().parse().ok()?)))
        .filter(|&(share, shares)| (1..=shares).contains(&share))
        .ok_or("expected I/N with I from 1 to N, such as 2/4".into())
}
