//! Runs the fuzz targets in `fuzz/`, starting from the stored samples of each format.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::workspace;

/// An input that takes longer than this counts as a hang.
const TIMEOUT_SECONDS: u32 = 20;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Target {
    Link,
    Replay,
    Script,
    Settings,
    Tetrio,
    Wire,
}

impl Target {
    fn name(self) -> &'static str {
        match self {
            Self::Link => "link",
            Self::Replay => "replay",
            Self::Script => "script",
            Self::Settings => "settings",
            Self::Tetrio => "tetrio",
            Self::Wire => "wire",
        }
    }

    /// Folders that hold valid inputs, and the extension of those files.
    fn samples(self) -> (&'static [&'static str], &'static str) {
        match self {
            Self::Link => (&["frozen/v1", "fuzz/samples"], "txt"),
            Self::Replay => (&["frozen/v1", "replays/v1", "fuzz/samples"], "twr"),
            Self::Script => (&["frozen/v1", "crates/formats/tests/rules"], "json"),
            Self::Settings => (&["frozen/v1"], "toml"),
            Self::Tetrio => (&["crates/tetrio/tests/samples"], "ttrm"),
            // Every input is valid: it is a list of edits to real packets.
            Self::Wire => (&[], ""),
        }
    }
}

pub(crate) fn run(only: Option<Target>, seconds: u32) -> Result<()> {
    let targets = match &only {
        Some(target) => std::slice::from_ref(target),
        None => Target::value_variants(),
    };
    for &target in targets {
        fuzz(target, seconds).with_context(|| format!("fuzzing {}", target.name()))?;
    }
    Ok(())
}

fn fuzz(target: Target, seconds: u32) -> Result<()> {
    let folder = workspace::target_folder().join("fuzz");
    let corpus = folder.join("corpus").join(target.name());
    copy_samples(target, &corpus)?;

    // Sanitizers need a nightly compiler, and would find nothing in code with no `unsafe`.
    let mut command =
        workspace::cargo("fuzz run --sanitizer none --debug-assertions --features libfuzzer");
    command.arg("--target-dir").arg(&folder);
    command.arg(target.name()).arg(&corpus).arg("--");
    command.arg(format!("-max_total_time={seconds}"));
    command.arg(format!("-timeout={TIMEOUT_SECONDS}"));
    command.args(["-max_len=8192", "-print_final_stats=1"]);
    workspace::run(&mut command)
        .context("it found a fault, or `cargo install --locked cargo-fuzz` is needed")
}

fn copy_samples(target: Target, corpus: &Path) -> Result<()> {
    fs::create_dir_all(corpus)?;
    let (folders, extension) = target.samples();
    for folder in folders {
        for entry in fs::read_dir(workspace::root().join(folder))? {
            let entry = entry?;
            if entry.path().extension() == Some(extension.as_ref()) {
                fs::copy(entry.path(), corpus.join(entry.file_name()))?;
            }
        }
    }
    Ok(())
}
