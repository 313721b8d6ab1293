//! A replay's size, setup and inputs, in words and in JSON.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
use twinwell_core::Simulation;
use twinwell_text::printable;

use crate::{Replay, fields};

const MAX_SHOWN_CHARACTERS: usize = 1000;

/// How much there is to a replay.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Size {
    pub(super) frames: usize,
    /// Those that differ from their prediction. A button that is held counts once.
    pub(super) inputs: usize,
    /// Joins, leaves, and seats that start empty.
    pub(super) seat_changes: usize,
}

impl Size {
    pub(super) fn of<G: Simulation>(replay: &Replay<G>) -> Self {
        Self {
            frames: replay.frames() as usize,
            inputs: replay.changes.iter().map(Vec::len).sum(),
            seat_changes: replay.seat_changes().len() + replay.header().empty_seats.len(),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let frames = counted(self.frames, "frame");
        let inputs = counted(self.inputs, "input");
        match self.seat_changes {
            0 => write!(out, "{frames} and {inputs}"),
            count => write!(
                out,
                "{frames}, {inputs} and {}",
                counted(count, "seat change")
            ),
        }
    }
}

/// Such as `1 frame` or `2 frames`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// As `--setup` reads it, unless JSON cannot hold it.
pub(super) fn setup_as_json<G: Simulation>(setup: &G::Setup) -> Value {
    // Through text, so that an `f32` keeps its short form.
    let text = serde_json::to_string(setup);
    let parsed = text.and_then(|text| serde_json::from_str(&text));
    parsed.unwrap_or_else(|_| fields::of(setup))
}

/// One line, safe for a terminal.
pub(super) fn shortened(value: &Value) -> String {
    let text = value.to_string();
    match text.char_indices().nth(MAX_SHOWN_CHARACTERS) {
        Some((end, _)) => printable(&text[..end]) + "... (--json has all of it)",
        None => printable(&text),
    }
}

/// A line for each join, leave and stored input, in order. Frames count from 1, as in a failure.
pub(super) fn timeline<G: Simulation>(replay: &Replay<G>) -> Vec<String> {
    let mut happenings = Vec::new();
    for &seat in &replay.header().empty_seats {
        happenings.push((0, format!("seat {seat} starts empty")));
    }
    for change in replay.seat_changes() {
        let verb = if change.joiner.is_some() {
            "joins"
        } else {
            "leaves"
        };
        happenings.push((change.frame + 1, format!("seat {} {verb}", change.seat)));
    }
    for (seat, changes) in replay.changes.iter().enumerate() {
        for change in changes {
            let input = shortened(&fields::of(&change.input));
            happenings.push((change.frame + 1, format!("seat {seat} gives {input}")));
        }
    }
    happenings.sort_by_key(|&(frame, _)| frame);
    let lines = happenings.into_iter();
    lines
        .map(|(frame, what)| format!("frame {frame}: {what}"))
        .collect()
}
