//! How `fuzz` and `shrink` report a failing replay.

use std::{fmt, path::Path};

use serde::Serialize;
use serde_json::Value;
use twinwell_core::Simulation;
use twinwell_text::printable;

use super::{
    bug::Bug,
    describe::{Size, setup_as_json, shortened, timeline},
};
use crate::Replay;

/// A longer list is of no use in a terminal.
const MAX_LISTED_INPUTS: usize = 30;

/// Its serde form is what `--json` prints.
#[derive(Serialize)]
pub(super) struct Finding {
    kind: &'static str,
    frame: u32,
    error: String,
    path: String,
    /// Shows the failure again.
    command: String,
    setup: Value,
    #[serde(flatten)]
    size: Size,
    /// `None` if it was not shrunk.
    pub(super) shrunk_from: Option<Size>,
    /// Why it is not as short as it might be.
    pub(super) note: Option<&'static str>,
    #[serde(skip)]
    timeline: Vec<String>,
}

/// A replay that fails, and where it is saved.
pub(super) struct Saved<'a, G: Simulation> {
    pub(super) replay: &'a Replay<G>,
    pub(super) path: &'a Path,
    /// What the user calls this program.
    pub(super) program: &'a str,
}

impl Finding {
    pub(super) fn of_bug<G: Simulation>(bug: &Bug, saved: &Saved<G>) -> Self {
        let error = bug.failure.to_string();
        Self::new(bug.kind(), bug.frame, error, bug.needs_rollback, saved)
    }

    /// `frame` is `None` if straight playback got through, and the rollback checks did not.
    pub(super) fn of_hang<G: Simulation>(frame: Option<u32>, saved: &Saved<G>) -> Self {
        let error = match frame {
            Some(frame) => format!("frame {frame} does not end (an endless loop?)"),
            None => {
                "the rollback checks do not end (an endless loop after a wrong prediction?)".into()
            }
        };
        let last_frame = frame.unwrap_or(saved.replay.frames());
        let mut finding = Self::new("hang", last_frame, error, frame.is_none(), saved);
        finding.note = Some("a hang cannot be shrunk; if the game is only slow, raise --timeout");
        finding
    }

    fn new<G: Simulation>(
        kind: &'static str,
        frame: u32,
        error: String,
        needs_rollback: bool,
        saved: &Saved<G>,
    ) -> Self {
        let size = Size::of(saved.replay);
        let is_short = size.inputs + size.seat_changes <= MAX_LISTED_INPUTS;
        Self {
            kind,
            frame,
            error,
            path: saved.path.to_string_lossy().into(),
            command: verify_command(saved.program, saved.path, needs_rollback),
            setup: setup_as_json::<G>(&saved.replay.header().setup),
            size,
            shrunk_from: None,
            note: None,
            timeline: if is_short {
                timeline(saved.replay)
            } else {
                Vec::new()
            },
        }
    }
}

/// The command that checks a replay which has no ending, ready to paste into a shell.
fn verify_command(program: &str, path: &Path, needs_rollback: bool) -> String {
    let mut path = path.to_string_lossy().into_owned();
    if path.starts_with('-') {
        path.insert_str(0, "./");
    }
    let rollback = if needs_rollback { " --rollback" } else { "" };
    format!(
        "{} verify {} --allow-unfinished{rollback}",
        quoted(program),
        quoted(&path)
    )
}

fn quoted(word: &str) -> String {
    if !cfg!(windows) {
        // It refuses only a NUL, which no path holds.
        shlex::try_quote(word).unwrap_or_default().into()
    } else if word.contains(' ') {
        format!("\"{word}\"")
    } else {
        word.into()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", printable(&self.error))?;
        match self.shrunk_from {
            Some(before) => writeln!(out, "  shrunk from {before} to {}", self.size)?,
            None => writeln!(out, "  {}", self.size)?,
        }
        if let Some(note) = self.note {
            writeln!(out, "  {note}")?;
        }
        if !self.setup.is_null() {
            writeln!(out, "  setup: {}", shortened(&self.setup))?;
        }
        for line in &self.timeline {
            writeln!(out, "  {line}")?;
        }
        write!(out, "  see it again: {}", printable(&self.command))
    }
}
