//! The `verify` command: checks many replays on all cores, and reports them in order.

use std::{
    env,
    io::{self, Write},
    iter,
    path::{self, Path, PathBuf},
    process::ExitCode,
};

use rayon::prelude::*;
use twinwell_core::Simulation;
use twinwell_files::write_atomically;
use twinwell_text::printable_path;

use super::{
    folder::{Entry, Folder},
    github, html, junit,
    output::{Status, exit_code, print, print_json, print_line, quiet_if_closed},
    signed::{CheckDraws, Draws, Required},
    verdict::{Checks, Verdict},
};
use crate::{Source, holds_replay, signing::PublicKey, source::check_stdin_is_named_once};

/// Few enough that memory stays flat and verdicts appear as they come; enough to keep cores busy.
const BATCH_FILES_PER_THREAD: usize = 256;

/// Simulate replays again, and check every checksum, every signature and the result
#[derive(clap::Args, Default)]
pub struct VerifyCommand {
    /// Replays, links, folders to search for .twr files, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    sources: Vec<Source>,
    /// Also restore snapshots, feed wrong predictions and pass the state through serde
    #[arg(long)]
    rollback: bool,
    /// Pass replays that have no ending, as a killed game leaves them
    #[arg(long)]
    allow_unfinished: bool,
    /// Also fail replays that not every player signed to the end
    #[arg(long)]
    signed: bool,
    /// Like --signed, but also pass what the league with this public key witnessed. Repeat it for several
    #[arg(long = "league", value_name = "KEY")]
    leagues: Vec<PublicKey>,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one web page, with each failure's frame and differing fields
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Where to leave a replay that is cut at a panic or a broken invariant
    #[arg(long, value_name = "FOLDER", default_value = "verify-failures")]
    out: PathBuf,
    /// Check only the Ith of N even shares of the files, counting from 1
    #[arg(long, value_name = "I/N", value_parser = Shard::parse)]
    shard: Option<Shard>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl VerifyCommand {
    pub(super) fn with_rollback(source: Source) -> Self {
        Self {
            sources: vec![source],
            rollback: true,
            // A test should leave nothing among its project's files.
            out: env::temp_dir(),
            ..Self::default()
        }
    }

    /// Runs the command for a game.
    pub fn run<G: Simulation>(&self) -> ExitCode {
        self.run_checking::<G>(|_, _| Draws::None)
    }

    /// Runs the command for a game whose players draw from their secrets.
    pub fn run_checking<G: Simulation>(&self, check_draws: CheckDraws<G>) -> ExitCode {
        exit_code(self.try_run(check_draws))
    }

    fn try_run<G: Simulation>(&self, check_draws: CheckDraws<G>) -> Result<Status, String> {
        self.check_report_paths()?;
        let verdicts = self.verdicts(check_draws)?;

        let writes_file = self.junit.is_some() || self.html.is_some();
        let is_on_github = github::is_running();
        let mut report = Report::start(self.json)?;
        let mut kept = Vec::new();
        for verdict in verdicts {
            report.add(&verdict)?;
            if writes_file || (is_on_github && !verdict.ok) {
                kept.push(verdict);
            }
        }
        let status = report.finish()?;

        if is_on_github {
            for verdict in kept.iter().filter(|verdict| !verdict.ok) {
                self.annotate(verdict)?;
            }
        }
        // One report is still written if the other cannot be.
        let junit = write_report(&self.junit, || junit::report(G::NAME, &kept));
        let html = write_report(&self.html, || {
            Ok(html::report::<G>(&kept, &self.checks()).into())
        });
        junit.and(html)?;
        Ok(status)
    }

    fn checks(&self) -> Checks {
        let required = if self.signed || !self.leagues.is_empty() {
            let leagues = self.leagues.clone();
            Required::PlayersOr { leagues }
        } else {
            Required::Nobody
        };
        Checks {
            rollback: self.rollback,
            required,
            allow_unfinished: self.allow_unfinished,
            cut_folder: self.out.clone(),
        }
    }

    fn check_report_paths(&self) -> Result<(), String> {
        for (flag, path) in [("--junit", &self.junit), ("--html", &self.html)] {
            if let Some(path) = path
                && (holds_replay(path) || self.sources.contains(&Source::File(path.into())))
            {
                return Err(format!(
                    "{flag} would replace the replay {}; name a file for the report",
                    printable_path(path)
                ));
            }
        }
        if let (Some(junit), Some(html)) = (&self.junit, &self.html)
            && path::absolute(junit).ok() == path::absolute(html).ok()
        {
            return Err("--junit and --html name the same file".into());
        }
        Ok(())
    }

    fn annotate(&self, verdict: &Verdict) -> Result<(), String> {
        let title = match verdict.frame {
            Some(frame) => format!("{} fails at frame {frame}", verdict.path),
            None => format!("{} fails", verdict.path),
        };
        let file = Some(Path::new(&verdict.path)).filter(|path| path.is_file());
        let command = github::error_annotation(file, &title, &verdict.details());
        if self.json {
            // GitHub reads commands there too, and standard output must stay JSON.
            let _ = writeln!(io::stderr(), "{command}");
            Ok(())
        } else {
            quiet_if_closed(writeln!(io::stdout(), "{command}"))
        }
    }

    /// Replays are checked a batch at a time, as their verdicts are asked for.
    pub(super) fn verdicts<G: Simulation>(
        &self,
        check_draws: CheckDraws<G>,
    ) -> Result<impl Iterator<Item = Verdict>, String> {
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let mut entries = self.entries()?.skip(shard.number - 1).step_by(shard.count);
        let checks = self.checks();

        let batch_files = BATCH_FILES_PER_THREAD * rayon::current_num_threads();
        let batches = iter::from_fn(move || {
            let batch: Vec<Entry> = entries.by_ref().take(batch_files).collect();
            if batch.is_empty() {
                return None;
            }
            let verdicts = batch
                .par_iter()
                .map(|entry| Verdict::of(entry, &checks, check_draws));
            Some(verdicts.collect::<Vec<_>>())
        });
        Ok(batches.flatten())
    }

    fn entries(&self) -> Result<impl Iterator<Item = Entry>, String> {
        check_stdin_is_named_once(&self.sources)?;
        let mut lists: Vec<Box<dyn Iterator<Item = Entry>>> = Vec::new();
        for source in &self.sources {
            match source {
                Source::File(path) if path.is_dir() => {
                    lists.push(Box::new(Folder::search(path)?.into_entries()));
                }
                _ => lists.push(Box::new(iter::once(Entry::Replay(source.clone())))),
            }
        }
        Ok(lists.into_iter().flatten())
    }
}

fn write_report(
    path: &Option<PathBuf>,
    contents: impl FnOnce() -> io::Result<Vec<u8>>,
) -> Result<(), String> {
    let Some(path) = path else {
        return Ok(());
    };
    contents()
        .and_then(|bytes| write_atomically(path, &bytes))
        .map_err(|error| format!("cannot write {}: {error}", printable_path(path)))
}

/// Prints each verdict as it comes, as text or as part of one JSON object.
struct Report {
    json: bool,
    passed: usize,
    failed: usize,
    worst: Status,
}

impl Report {
    fn start(json: bool) -> Result<Self, String> {
        if json {
            print(r#"{"files":["#)?;
        }
        Ok(Self {
            json,
            passed: 0,
            failed: 0,
            worst: Status::Passed,
        })
    }

    fn add(&mut self, verdict: &Verdict) -> Result<(), String> {
        if self.json {
            if self.passed + self.failed > 0 {
                print(",")?;
            }
            print_json(&verdict.to_json())?;
        } else {
            print_line(verdict)?;
        }

        if verdict.ok {
            self.passed += 1;
        } else {
            self.failed += 1;
        }
        self.worst = self.worst.max(verdict.status);
        Ok(())
    }

    fn finish(self) -> Result<Status, String> {
        if self.json {
            print_line("]}")?;
        } else {
            print_line(format!("{} verified, {} failed", self.passed, self.failed))?;
        }
        Ok(self.worst)
    }
}

/// One of `count` even shares of the files.
#[derive(Clone, Copy)]
struct Shard {
    /// Counts from 1.
    number: usize,
    count: usize,
}

impl Shard {
    const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    fn parse(text: &str) -> Result<Self, &'static str> {
        const EXPECTED: &str = "expected I/N with I from 1 to N, such as 2/4";
        let (number, count) = text.split_once('/').ok_or(EXPECTED)?;
        let number = number.trim().parse().map_err(|_| EXPECTED)?;
        let count = count.trim().parse().map_err(|_| EXPECTED)?;
        if !(1..=count).contains(&number) {
            return Err(EXPECTED);
        }
        Ok(Self { number, count })
    }
}
