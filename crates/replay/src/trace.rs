//! States as text, so that one build's or machine's can be compared with another's.

use std::{
    io::{self, Write},
    ops::RangeBounds,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use twinwell_core::Simulation;

use crate::{Replay, fields, playhead::Cursor};

pub(crate) const TEXT_FORMAT_VERSION: u32 = 1;
const MAX_NOTED_DIFFERENCES: usize = 200;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Trace,
    Desync,
}

/// The first line of a trace, and the first fields of a desync report.
#[derive(Serialize, Deserialize)]
pub(crate) struct Title {
    pub(crate) kind: Kind,
    pub(crate) format: u32,
    pub(crate) game: String,
    pub(crate) version: u32,
}

impl Title {
    fn new<G: Simulation>(kind: Kind) -> Self {
        Self {
            kind,
            format: TEXT_FORMAT_VERSION,
            game: G::NAME.into(),
            version: G::VERSION,
        }
    }
}

/// The state after some frames, and the inputs of the last of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Moment {
    /// How many frames have been played.
    pub frame: u32,
    pub(crate) checksum: String,
    pub(crate) inputs: Value,
    /// Null in a desync report, if the state is large.
    pub(crate) state: Value,
    /// In that case, at the first frame that differs: how the state of the report's writer differs
    /// from this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) differences: Vec<String>,
}

impl Moment {
    /// Records a state, and the inputs that led to it.
    pub fn new<G: Simulation>(frame: u32, inputs: &[G::Input], state: &G) -> Self {
        Self {
            state: fields::of(state),
            ..Self::without_state(frame, inputs, state)
        }
    }

    /// The same, with only the state's checksum.
    pub fn without_state<G: Simulation>(frame: u32, inputs: &[G::Input], state: &G) -> Self {
        Self {
            frame,
            checksum: format!("{:016x}", state.checksum()),
            inputs: fields::of(&inputs),
            state: Value::Null,
            differences: Vec::new(),
        }
    }

    /// The first frame on which two peers' checksums differ, if either has left its state out there.
    pub fn first_unexplained_difference(ours: &[Self], theirs: &[Self]) -> Option<u32> {
        for own in ours {
            if let Some(other) = theirs.iter().find(|other| other.frame == own.frame)
                && other.checksum != own.checksum
            {
                return (own.state.is_null() || other.state.is_null()).then_some(own.frame);
            }
        }
        None
    }

    /// Notes how the state of the report's writer differs from the one that this moment left out.
    pub fn note_differences<G: Simulation>(&mut self, writers: &G, left_out: &G) {
        let writers = fields::of(writers);
        let left_out = fields::of(left_out);
        let mut found = fields::differences(&writers, &left_out);
        if found.is_empty() {
            found.push(fields::explain_checksum(&writers, &left_out));
        }
        if found.len() > MAX_NOTED_DIFFERENCES {
            let more = found.len() - MAX_NOTED_DIFFERENCES;
            found.truncate(MAX_NOTED_DIFFERENCES);
            found.push(format!("and {more} more"));
        }
        self.differences = found;
    }

    pub(crate) fn at<G: Simulation>(cursor: &Cursor<G>) -> Self {
        Self::new(cursor.frame, &cursor.inputs, &cursor.state)
    }
}

/// What each peer saw in the frames before their checksums differed.
#[derive(Serialize, Deserialize)]
pub struct DesyncReport {
    #[serde(flatten)]
    pub(crate) title: Title,
    /// The whole game so far, as a link. Empty if it could not be made.
    replay: String,
    /// Why the link could not be made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    replay_error: Option<String>,
    /// The writer's own view comes first.
    pub(crate) peers: Vec<PeerView>,
}

/// One peer's part of a report.
#[derive(Serialize, Deserialize)]
pub struct PeerView {
    /// Whose it is.
    pub seat: usize,
    /// Its last frames, in order. They may go one past the end of the replay, which leaves out a
    /// frame that ended the game.
    pub moments: Vec<Moment>,
}

impl DesyncReport {
    /// A report on this replay.
    pub fn new<G: Simulation>(replay: &Replay<G>, peers: Vec<PeerView>) -> Self {
        let mut report = Self {
            title: Title::new::<G>(Kind::Desync),
            replay: String::new(),
            replay_error: None,
            peers,
        };
        // The states are worth having even when the replay is too long for a link.
        match replay.to_link("") {
            Ok(link) => report.replay = link,
            Err(error) => report.replay_error = Some(error.to_string()),
        }
        report
    }
}

impl<G: Simulation> Replay<G> {
    /// Writes the state after each of these frames as a line of JSON, for `diff` to compare with
    /// another build's trace. Frame 0 is the start.
    pub fn write_trace(
        &self,
        frames: impl RangeBounds<u32>,
        mut out: impl Write,
    ) -> io::Result<()> {
        let title = Title::new::<G>(Kind::Trace);
        writeln!(out, "{}", serde_json::to_string(&title)?)?;
        let mut cursor = Cursor::new(self);
        loop {
            if frames.contains(&cursor.frame) {
                writeln!(out, "{}", serde_json::to_string(&Moment::at(&cursor))?)?;
            }
            if !cursor.step(self, &mut |_| {}) {
                return out.flush();
            }
        }
    }
}
