//! The `fuzz` command: looks for inputs that make a game panic, diverge, hang or break its invariant.
//!
//! A run is one game. Random runs alone seldom get far, so the search notes which runs reach a new
//! kind of state (`features.rs`), keeps them (`corpus.rs`), and plays on from them (`plan.rs`).

mod corpus;
mod features;
mod plan;
mod probe;
mod run;
mod search;

use std::{
    fmt, fs,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

use clap::value_parser;
use serde::Serialize;
use twinwell_core::Simulation;

use self::{
    corpus::Packed,
    plan::Planner,
    search::{Cause, Failed, Limits, Search, Totals},
};
use super::{
    describe::counted,
    finding::{Finding, Saved},
    folder::{Entry, Folder},
    generate::{SetupFlags, Setups},
    output::{Status, exit_code, print_report, warn},
    shrink::{DEFAULT_SECONDS, save_in, shrink},
};
use crate::{Origin, Source, source::check_stdin_is_named_once};

const DEFAULT_RUNS: u64 = 10_000;
/// With `--keep-going`.
const MAX_BUGS: usize = 10;

/// Play generated inputs through the rollback checks, to find a panic, a divergence or a broken invariant
#[derive(clap::Args)]
pub struct FuzzCommand {
    /// Replays, links or folders to play variations of
    #[arg(value_name = "PATH")]
    examples: Vec<Source>,
    #[command(flatten)]
    setups: SetupFlags,
    /// The same seed gives the same search
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// How many games to play [default: 10000, or no limit with --seconds]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// Stop searching after this long
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    seconds: Option<u32>,
    /// The most frames of a generated game [default: a minute's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Call it a hang when one frame takes this long
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
    /// Go on after a failure, and report up to ten different ones
    #[arg(long)]
    keep_going: bool,
    /// Where failing replays go
    #[arg(long, value_name = "DIR", default_value = "fuzz-failures")]
    out: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The setups that a program chooses for its game, beside those of `--setup`.
pub enum OwnSetups<S> {
    /// The user asked for these.
    Chosen(Vec<S>),
    /// If the user gives nothing, half of the new games have one of these, and half a variation of one.
    Usual(Vec<S>),
}

impl FuzzCommand {
    /// Runs the command for a game. `program` is what the user calls this program.
    pub fn run<G: Simulation>(&self, program: &str, own: OwnSetups<G::Setup>) -> ExitCode {
        exit_code(self.try_run::<G>(program, own))
    }

    fn try_run<G: Simulation>(
        &self,
        program: &str,
        own: OwnSetups<G::Setup>,
    ) -> Result<Status, String> {
        let mut search = Search::new(self.planner::<G>(own)?, self.limits());
        while !search.is_over() {
            let played = search.play_round();
            show_progress(&search.totals.to_string());
            if let Err(problem) = played {
                show_progress("");
                if search.failed.is_empty() {
                    return Err(problem);
                }
                warn(&format!("the search stopped early: {problem}"));
            }
        }

        if search.failed.is_empty() && search.totals.size.frames == 0 {
            show_progress("");
            return Err(
                "every game was over before its first frame, so nothing was tested; give --setup"
                    .into(),
            );
        }

        let mut report = Report {
            seed: self.seed,
            totals: search.totals,
            failures: Vec::new(),
        };
        for failed in search.failed {
            show_progress("shrinking");
            let run = failed.number;
            let finding = self
                .save::<G>(failed, program)
                .inspect_err(|_| show_progress(""))?;
            report.failures.push(FailedRun { run, finding });
        }
        show_progress("");
        print_report(&report, self.json)?;
        if report.failures.is_empty() {
            Ok(Status::Passed)
        } else {
            Ok(Status::CheckFailed)
        }
    }

    fn limits(&self) -> Limits {
        let time = self
            .seconds
            .map(|seconds| Duration::from_secs(seconds.into()));
        let default_runs = if time.is_some() {
            u64::MAX
        } else {
            DEFAULT_RUNS
        };
        Limits {
            runs: self.runs.unwrap_or(default_runs),
            deadline: time.map(|time| Instant::now() + time),
            timeout: Duration::from_secs(self.timeout.into()),
            bugs: if self.keep_going { MAX_BUGS } else { 1 },
        }
    }

    fn planner<G: Simulation>(&self, own: OwnSetups<G::Setup>) -> Result<Planner<G>, String> {
        let max_frames = self.frames.unwrap_or(60 * G::FRAMES_PER_SECOND) as usize;
        let mut planner = Planner {
            seed: self.seed,
            setups: self.setups(own)?,
            examples: Vec::new(),
            max_frames,
            max_total_frames: max_frames,
        };
        for source in self.example_sources()? {
            let named = |error| format!("{source}: {error}");
            let replay = source.open::<G>().map_err(named)?.replay;
            planner.examples.push(Packed::of(&replay).map_err(named)?);
            let frames = replay.frames() as usize + max_frames;
            planner.max_total_frames = planner.max_total_frames.max(frames);
        }
        Ok(planner)
    }

    /// `None` if there are replays to start from, and no other setups.
    fn setups<G: Simulation>(&self, own: OwnSetups<G::Setup>) -> Result<Option<Setups<G>>, String> {
        let any = |_: &G::Setup| Ok(());
        let mut given = self.setups.read::<G>()?;
        match own {
            OwnSetups::Chosen(chosen) => given.extend(chosen),
            OwnSetups::Usual(usual) if given.is_empty() && self.examples.is_empty() => {
                let mut setups = Setups::new(&usual, any)?;
                setups.vary();
                return Ok(Some(setups));
            }
            OwnSetups::Usual(_) => {}
        }
        if given.is_empty() && !self.examples.is_empty() {
            return Ok(None);
        }
        Setups::new(&given, any).map(Some)
    }

    fn example_sources(&self) -> Result<Vec<Source>, String> {
        check_stdin_is_named_once(&self.examples)?;
        let mut sources = Vec::new();
        for source in &self.examples {
            match source {
                Source::File(path) if path.is_dir() => {
                    for entry in Folder::search(path)?.into_entries() {
                        match entry {
                            Entry::Replay(source) => sources.push(source),
                            Entry::Unreadable { path, problem } => {
                                return Err(format!("{}: {problem}", Source::File(path)));
                            }
                        }
                    }
                }
                _ => sources.push(source.clone()),
            }
        }
        Ok(sources)
    }

    fn save<G: Simulation>(&self, failed: Failed, program: &str) -> Result<Finding, String> {
        let replay = failed
            .run
            .unpack::<G>()
            .map_err(|error| error.to_string())?;
        let name = format!("seed-{}-run-{}", self.seed, failed.number);
        let save = |replay: &_| save_in(&self.out, &name, replay);
        match failed.cause {
            Cause::Bug(bug) => {
                // It is kept meanwhile, in case the user stops the shrinking.
                let long_path = save_in(&self.out, &format!("{name}-long"), &replay)?;
                let finding = shrink(replay, bug, DEFAULT_SECONDS, program, save)?;
                // One more file does no harm.
                let _ = fs::remove_file(long_path);
                Ok(finding)
            }
            Cause::Hang { frame } => {
                let replay = &replay.branch(frame.unwrap_or(u32::MAX), Origin::Script);
                let path = &save(replay)?;
                let saved = Saved {
                    replay,
                    path,
                    program,
                };
                Ok(Finding::of_hang(frame, &saved))
            }
        }
    }
}

/// Rewrites one line on a terminal.
fn show_progress(text: &str) {
    if io::stderr().is_terminal() {
        // Nothing is lost if this fails.
        let _ = write!(io::stderr(), "\r{text:79.79}\r");
    }
}

/// Its serde form is what `--json` prints.
#[derive(Serialize)]
struct Report {
    seed: u32,
    #[serde(flatten)]
    totals: Totals,
    failures: Vec<FailedRun>,
}

#[derive(Serialize)]
struct FailedRun {
    run: u64,
    #[serde(flatten)]
    finding: Finding,
}

impl fmt::Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let runs = counted(self.runs as usize, "run");
        write!(
            out,
            "{runs}: {}, {}",
            self.size,
            counted(self.features, "feature")
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for FailedRun { run, finding } in &self.failures {
            writeln!(out, "FAIL  run {run}: {finding}")?;
        }
        let failures = counted(self.failures.len(), "failure");
        write!(out, "seed {}, {}, {failures}", self.seed, self.totals)
    }
}
