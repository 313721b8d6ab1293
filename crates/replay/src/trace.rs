//! States as text, so that one build's or machine's can be compared with another's.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use twinwell_core::Simulation;

use crate::{Replay, fields, playhead::Cursor};

pub(crate) const TEXT_FORMAT_VERSION: u32 = 1;

/// The first line of a trace, and the first fields of a desync report.
#[derive(Serialize, Deserialize)]
pub(crate) struct Title {
    pub(crate) kind: String,
    pub(crate) format: u32,
    pub(crate) game: String,
    pub(crate) version: u32,
}

impl Title {
    fn new<G: Simulation>(kind: &str) -> Self {
        let (kind, game) = (kind.into(), G::NAME.into());
        Self {
            kind,
            format: TEXT_FORMAT_VERSION,
            game,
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
    pub(crate) state: Value,
}

impl Moment {
    /// Records a state, and the inputs that led to it.
    pub fn new<G: Simulation>(frame: u32, inputs: &[G::Input], state: &G) -> Self {
        let checksum = format!("{:016x}", state.checksum());
        Self {
            frame,
            checksum,
            inputs: fields::of(&inputs),
            state: fields::of(state),
        }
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
    /// The whole game so far, as a link.
    pub(crate) replay: String,
    /// The writer's own view comes first.
    pub(crate) peers: Vec<PeerView>,
}

/// One peer's part of a report.
#[derive(Serialize, Deserialize)]
pub struct PeerView {
    /// Whose it is.
    pub seat: usize,
    /// Its last frames, in order.
    pub moments: Vec<Moment>,
}

impl DesyncReport {
    /// A report on this replay.
    pub fn new<G: Simulation>(replay: &Replay<G>, peers: Vec<PeerView>) -> Self {
        let replay = replay.to_link("").unwrap_or_default();
        Self {
            title: Title::new::<G>("desync"),
            replay,
            peers,
        }
    }
}

impl<G: Simulation> Replay<G> {
    /// Writes the state after each of these frames as a line of JSON, for `diff` to compare with
    /// another build's trace. Frame 0 is the start.
    pub fn write_trace(
        &self,
        frames: impl std::ops::RangeBounds<u32>,
        mut out: impl Write,
    ) -> io::Result<()> {
        writeln!(out, "{}", serde_json::to_string(&Title::new::<G>("trace"))?)?;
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
