//! The `shrink` command. `shrinker.rs` edits the frames, and `simpler.rs` the inputs' fields.

mod shrinker;
mod simpler;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use twinwell_core::Simulation;
use twinwell_text::printable_path;

use self::shrinker::Shrinker;
use super::{
    bug::Bug,
    describe::Size,
    finding::{Finding, Saved},
    output::{Status, exit_code, print_report},
};
use crate::{Failure, Replay, Source, new_file, panics};

pub(super) const DEFAULT_SECONDS: u32 = 60;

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
        self.check_out_is_not_the_source()?;
        let source = &self.source;
        let opened = source.open::<G>();
        let original = opened.map_err(|error| format!("{source}: {error}"))?.replay;
        let replay = original.without_checksums();
        let Some(bug) = Bug::find(&replay) else {
            return Err(format!("{source}: {}", why_nothing_to_shrink(&original)));
        };

        let finding = shrink(replay, bug, self.seconds, program, |short| self.save(short))?;
        print_report(&finding, self.json)?;
        Ok(Status::Passed)
    }

    fn check_out_is_not_the_source(&self) -> Result<(), String> {
        if let (Source::File(source), Some(out)) = (&self.source, &self.out)
            && let (Ok(source), Ok(out)) = (source.canonicalize(), out.canonicalize())
            && source == out
        {
            return Err(
                "--out would replace the replay that is being shrunk; name another file".into(),
            );
        }
        Ok(())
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
    let long_size = Size::of(&long);
    let mut shrinker = Shrinker::new(long, bug, Duration::from_secs(seconds.into()));
    let is_repeatable = shrinker.is_repeatable();
    if is_repeatable {
        shrinker.run();
    }
    let short = Saved {
        replay: shrinker.replay(),
        path: &save(shrinker.replay())?,
        program,
    };

    let mut finding = Finding::of_bug(shrinker.bug(), &short);
    if !is_repeatable {
        finding.note =
            Some("it does not fail every time (a clock, or a static that threads share?)");
        return Ok(finding);
    }
    finding.shrunk_from = Some(long_size);
    if shrinker.is_out_of_time() {
        finding.note = Some("time ran out; `shrink` may cut it further");
    }
    Ok(finding)
}
