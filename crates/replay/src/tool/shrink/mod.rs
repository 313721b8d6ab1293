//! The `shrink` command. `shrinker.rs` edits the frames, and `simpler.rs` the inputs' fields.

mod shrinker;
mod simpler;
mod watch;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use twinwell_core::Simulation;
use twinwell_text::printable_path;

use self::{shrinker::Shrinker, watch::watch};
use super::{
    bug::Bug,
    describe::Size,
    finding::{Finding, Saved},
    output::{Status, exit_code, print_report},
};
use crate::{Failure, Replay, Source, holds_replay, new_file, panics};

pub(super) const DEFAULT_SECONDS: u32 = 60;
/// How long the last try may go on, once the time for shrinking is up.
const LAST_TRY: Duration = Duration::from_secs(5);

/// Cut a failing replay down to the fewest frames and inputs that fail in the same way
#[derive(clap::Args)]
pub struct ShrinkCommand {
    /// A replay that panics, diverges or breaks the invariant; a link; or - for standard input
    #[arg(value_name = "FILE")]
    source: Source,
    /// Where the short replay goes [default: a new file, NAME-shrunk.twr]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Stop after this long, with the shortest so far
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SECONDS)]
    seconds: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl ShrinkCommand {
    /// Runs the command for a game. `program` is what the user calls this program.
    pub fn run<G: Simulation>(&self, program: &str) -> ExitCode {
        exit_code(self.try_run::<G>(program))
    }

    fn try_run<G: Simulation>(&self, program: &str) -> Result<Status, String> {
        self.check_out_is_no_replay()?;
        let source = &self.source;
        let opened = source.open::<G>();
        let original = opened.map_err(|error| format!("{source}: {error}"))?.replay;
        let replay = original.without_checksums();
        let file = to_file(&replay)?;
        let found = watch(limit(self.seconds), move |report| {
            report(Bug::find(&from_file::<G>(&file)))
        })?;
        if found.has_hung {
            return Err(format!(
                "{source}: it was still playing when --seconds ran out; a replay that hangs cannot be shrunk"
            ));
        }
        let Some(bug) = found.latest.flatten() else {
            return Err(format!("{source}: {}", why_nothing_to_shrink(&original)));
        };

        let finding = shrink(replay, bug, self.seconds, program, |short| self.save(short))?;
        print_report(&finding, self.json)?;
        Ok(Status::Passed)
    }

    /// That also keeps the replay that is being shrunk safe.
    fn check_out_is_no_replay(&self) -> Result<(), String> {
        match &self.out {
            Some(out) if holds_replay(out) => Err(format!(
                "--out would replace the replay {}; name another file",
                printable_path(out)
            )),
            Some(_) | None => Ok(()),
        }
    }

    fn save<G: Simulation>(&self, replay: &Replay<G>) -> Result<PathBuf, String> {
        if let Some(path) = &self.out {
            replay
                .save(path)
                .map_err(|error| cannot_write(path, error))?;
            return Ok(path.clone());
        }
        let source = match &self.source {
            Source::File(path) if path.is_file() => path,
            _ => Path::new("replay"),
        };
        let stem = source.file_stem().unwrap_or_default().to_string_lossy();
        let folder = source.parent().unwrap_or(source);
        save_in(folder, &format!("{stem}-shrunk"), replay)
    }
}

fn why_nothing_to_shrink<G: Simulation>(replay: &Replay<G>) -> String {
    match panics::catch_quietly(|| replay.verify().map(drop)) {
        Ok(Ok(()) | Err(Failure::Unfinished(_))) => {
            "it does not fail, even with --rollback, so there is nothing to shrink".into()
        }
        Ok(Err(failure)) => format!(
            "{failure}. That cannot be shrunk, since it depends on the build that made the replay; \
             diff it with a trace from that build"
        ),
        Err(panic) => format!("outside any frame, the game {panic}"),
    }
}

/// Saves a replay as a new file.
pub(super) fn save_in<G: Simulation>(
    folder: &Path,
    name: &str,
    replay: &Replay<G>,
) -> Result<PathBuf, String> {
    let path = folder.join(format!("{name}.twr"));
    let bytes = replay
        .to_bytes()
        .map_err(|error| cannot_write(&path, error))?;
    new_file::save(folder, name, &bytes).map_err(|error| cannot_write(&path, error))
}

fn cannot_write(path: &Path, cause: impl Display) -> String {
    format!("cannot write {}: {cause}", printable_path(path))
}

/// Finds the shortest form of a failing replay, and hands it to `save`.
pub(super) fn shrink<G: Simulation>(
    long: Replay<G>,
    bug: Bug,
    seconds: u32,
    program: &str,
    save: impl FnOnce(&Replay<G>) -> Result<PathBuf, String>,
) -> Result<Finding, String> {
    let file = to_file(&long)?;
    let first_bug = bug.clone();
    let watched = watch(limit(seconds), move |report| {
        shrink_and_report(from_file::<G>(&file), first_bug, seconds, report);
    })?;
    let (short, bug, stage) = match watched.latest {
        Some(Shortest { file, bug, stage }) => (from_file(&file), bug, stage),
        None => (long.clone(), bug, Stage::Shrinking),
    };
    let saved = Saved {
        replay: &short,
        path: &save(&short)?,
        program,
    };

    let mut finding = Finding::of_bug(&bug, &saved);
    if stage != Stage::Unrepeatable {
        finding.shrunk_from = Some(Size::of(&long));
    }
    finding.note = match stage {
        Stage::Unrepeatable => {
            Some("it does not fail every time (a clock, or a static that threads share?)")
        }
        Stage::Shrinking if watched.has_hung => {
            Some("a shorter replay hung or was very slow, so shrinking stopped")
        }
        Stage::Shrinking => Some("time ran out; `shrink` may cut it further"),
        Stage::Done => None,
    };
    Ok(finding)
}

/// The best so far. A replay may not be `Send`, so it changes threads as a file.
struct Shortest {
    file: Vec<u8>,
    bug: Bug,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unrepeatable,
    Shrinking,
    Done,
}

fn shrink_and_report<G: Simulation>(
    long: Replay<G>,
    bug: Bug,
    seconds: u32,
    report: &dyn Fn(Shortest),
) {
    let report_as = |stage, replay: &Replay<G>, bug: &Bug| {
        if let Ok(file) = replay.to_bytes() {
            let bug = bug.clone();
            report(Shortest { file, bug, stage });
        }
    };
    let on_shorter = |replay: &Replay<G>, bug: &Bug| report_as(Stage::Shrinking, replay, bug);
    let mut shrinker = Shrinker::new(long, bug, Duration::from_secs(seconds.into()), &on_shorter);
    let mut stage = Stage::Unrepeatable;
    if shrinker.is_repeatable() {
        shrinker.run();
        stage = if shrinker.is_out_of_time() {
            Stage::Shrinking
        } else {
            Stage::Done
        };
    }
    report_as(stage, shrinker.replay(), shrinker.bug());
}

fn limit(seconds: u32) -> Duration {
    Duration::from_secs(seconds.into()) + LAST_TRY
}

fn to_file<G: Simulation>(replay: &Replay<G>) -> Result<Vec<u8>, String> {
    replay
        .to_bytes()
        .map_err(|error| format!("the replay cannot be saved: {error}"))
}

fn from_file<G: Simulation>(file: &[u8]) -> Replay<G> {
    Replay::from_bytes(file).expect("a replay reads back what it wrote")
}
