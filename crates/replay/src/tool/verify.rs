use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use rayon::prelude::*;
use twinwell_core::Simulation;
use twinwell_files::write_atomically;
use twinwell_text::printable_path;
use walkdir::WalkDir;

use super::{exit_code, junit, quiet_if_closed, verdict::Verdict};
use crate::holds_replay;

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

/// Few enough that memory stays flat and verdicts appear as they come; enough to keep cores busy.
const BATCH_FILES: usize = 256;

impl VerifyCommand {
    pub(super) fn with_rollback(path: &Path) -> Self {
        Self {
            paths: vec![path.into()],
            rollback: true,
            ..Self::default()
        }
    }

    /// Runs the command for a game.
    pub fn run<G: Simulation>(&self) -> ExitCode {
        exit_code(
            self.verdicts::<G>()
                .and_then(|verdicts| self.report(G::NAME, verdicts)),
        )
    }

    pub(super) fn verdicts<G: Simulation>(&self) -> Result<impl Iterator<Item = Verdict>, String> {
        if let Some(path) = self
            .junit
            .as_ref()
            .filter(|it| holds_replay(it) || self.paths.contains(it))
        {
            return Err(format!(
                "--junit would replace the replay {}; name a file for the report",
                printable_path(path)
            ));
        }
        let found = self.paths.iter().map(|path| replays_under(path));
        let files = found.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        let (share, shares) = self.shard.unwrap_or((1, 1));
        let mut mine = files.skip(share - 1).step_by(shares);
        let batch_files = BATCH_FILES * rayon::current_num_threads();
        let batches = std::iter::from_fn(move || {
            let batch: Vec<_> = mine.by_ref().take(batch_files).collect();
            let verdict =
                |path: &PathBuf| Verdict::of::<G>(path, self.rollback, self.allow_unfinished);
            (!batch.is_empty()).then(|| batch.par_iter().map(verdict).collect::<Vec<_>>())
        });
        Ok(batches.flatten())
    }

    fn report(&self, game: &str, verdicts: impl Iterator<Item = Verdict>) -> Result<u8, String> {
        let print = |text: &str| quiet_if_closed(io::stdout().write_all(text.as_bytes()));
        let (mut passed, mut failed, mut code, mut kept) = (0, 0, 0, Vec::new());
        print(if self.json { r#"{"files":["# } else { "" })?;
        for verdict in verdicts {
            if self.json {
                print(if passed + failed > 0 { "," } else { "" })?;
                print(&serde_json::json!(verdict).to_string())?;
            } else {
                print(&(verdict.line() + "\n"))?;
            }
            *(if verdict.ok { &mut passed } else { &mut failed }) += 1;
            code = code.max(verdict.exit_code());
            kept.extend(self.junit.is_some().then_some(verdict));
        }
        let summary = format!("{passed} verified, {failed} failed\n");
        print(if self.json { "]}\n" } else { &summary })?;
        if let Some(path) = &self.junit {
            junit::report(game, &kept)
                .and_then(|xml| write_atomically(path, &xml))
                .map_err(|error| format!("cannot write {}: {error}", printable_path(path)))?;
        }
        Ok(code)
    }
}

/// In name order, so that every runner shards alike.
fn replays_under(root: &Path) -> Result<impl Iterator<Item = PathBuf>, String> {
    let is_replay = |path: &Path| {
        // macOS leaves `._name.twr` beside each file on other systems' disks and in archives.
        let is_metadata = path
            .file_name()
            .is_some_and(|it| it.as_encoded_bytes().starts_with(b"._"));
        !is_metadata
            && path
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("twr"))
    };
    // This list is all that grows with the number of files, so it leaves out what they share.
    let mut names: Vec<Box<Path>> = Vec::new();
    let is_folder = root.is_dir();
    for entry in WalkDir::new(root)
        .follow_links(true)
        .into_iter()
        .take_while(|_| is_folder)
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_replay(entry.path()) => {
                names.extend(entry.path().strip_prefix(root).map(Box::from));
            }
            Err(error) if error.loop_ancestor().is_none() => match error.path() {
                Some(broken) if broken.is_symlink() && !is_replay(broken) => {}
                _ => return Err(error.to_string()),
            },
            _ => {}
        }
    }
    if is_folder && names.is_empty() {
        return Err(format!(
            "{} holds no .twr files; check the path",
            printable_path(root)
        ));
    }
    names.sort_unstable();
    Ok(names
        .into_iter()
        .map(|name| root.join(name))
        .chain((!is_folder).then(|| root.into())))
}

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    text.split_once('/')
        .and_then(|(share, shares)| Some((share.trim().parse().ok()?, shares.trim().parse().ok()?)))
        .filter(|&(share, shares)| (1..=shares).contains(&share))
        .ok_or("expected I/N with I from 1 to N, such as 2/4".into())
}
