//! The `info` command: what a replay holds.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
use twinwell_core::Simulation;
use twinwell_text::printable;

use super::{
    describe::{Size, counted, setup_as_json, shortened},
    output::{Status, print_report},
};
use crate::{
    Ending, Origin, Replay, SeatChange, Source, fields, panics,
    playhead::Cursor,
    signing::{Proof, Signatures, explain_error},
};

/// Show a replay's players, signatures, setup, length, joins and leaves, or its state at a frame
#[derive(clap::Args)]
pub struct InfoCommand {
    /// A replay, a link, or - for standard input
    #[arg(value_name = "FILE")]
    source: Source,
    /// Also show the state after this many frames
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl InfoCommand {
    pub(super) fn run<G: Simulation>(&self) -> Result<Status, String> {
        let source = &self.source;
        let opened = source.open::<G>();
        let replay = opened.map_err(|error| format!("{source}: {error}"))?.replay;
        let mut info = Info::of(&replay);
        if let Some(frame) = self.frame {
            info.state = Some(state_at(&replay, frame)?);
        }
        print_report(&info, self.json)?;
        Ok(Status::Passed)
    }
}

fn state_at<G: Simulation>(replay: &Replay<G>, frame: u32) -> Result<Value, String> {
    let last = replay.frames();
    if frame > last {
        return Err(format!(
            "frame {frame} is past the end: the replay has {last}"
        ));
    }
    let mut playing = 0;
    let played = panics::catch_quietly(|| {
        let mut cursor = Cursor::new(replay);
        while playing < frame {
            playing += 1;
            cursor.step(replay, &mut |_| {});
        }
        fields::of(&cursor.state)
    });
    played.map_err(|panic| format!("frame {playing} {panic}; ask for an earlier frame"))
}

/// Its serde form is what `--json` prints.
#[derive(Serialize)]
struct Info<'a> {
    game: &'static str,
    /// `None` for a seat that starts empty.
    players: Vec<Option<&'a str>>,
    seed: u32,
    origin: Origin,
    /// Seconds since 1970 UTC.
    date: Option<u64>,
    frames: u32,
    seconds: f64,
    inputs: usize,
    ending: &'static str,
    /// The seat that gave up.
    forfeit: Option<u8>,
    setup: Value,
    seat_changes: &'a [SeatChange],
    /// `None` unless it has signatures, and they hold.
    signatures: Option<Proof>,
    signature_error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<Value>,
}

impl<'a> Info<'a> {
    fn of<G: Simulation>(replay: &'a Replay<G>) -> Self {
        let header = replay.header();
        let (ending, forfeit) = match replay.ending() {
            None => ("unfinished", None),
            Some(Ending::Finished) => ("finished", None),
            Some(Ending::FrameLimit) => ("frame_limit", None),
            Some(Ending::Forfeit(seat)) => ("forfeit", Some(seat)),
            Some(Ending::Interrupted) => ("interrupted", None),
            Some(Ending::Desync) => ("desync", None),
        };
        let (signatures, signature_error) = match Signatures::read(replay) {
            Ok(signatures) => (signatures.as_ref().map(Proof::of), None),
            Err(error) => (None, Some(explain_error(replay, &error))),
        };
        Self {
            game: G::NAME,
            players: replay.occupants(0),
            seed: header.seed,
            origin: header.origin,
            date: header.date,
            frames: replay.frames(),
            seconds: f64::from(replay.frames()) / f64::from(G::FRAMES_PER_SECOND),
            inputs: Size::of(replay).inputs,
            ending,
            forfeit,
            setup: setup_as_json::<G>(&header.setup),
            seat_changes: replay.seat_changes(),
            signatures,
            signature_error,
            state: None,
        }
    }
}

impl fmt::Display for Info<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}, seed {}", self.game, self.seed)?;
        writeln!(out, "setup: {}", shortened(&self.setup))?;
        for (seat, name) in self.players.iter().enumerate() {
            writeln!(out, "seat {seat}: {}", printable(name.unwrap_or("(empty)")))?;
        }
        if let Some(proof) = &self.signatures {
            let names = self.players.iter().map(|name| name.unwrap_or("(empty)"));
            for line in proof.lines(&names.collect::<Vec<_>>(), self.frames) {
                writeln!(out, "{line}")?;
            }
        }
        if let Some(error) = &self.signature_error {
            writeln!(out, "broken: {error}")?;
        }
        for SeatChange {
            frame,
            seat,
            joiner,
        } in self.seat_changes
        {
            match joiner {
                Some(name) => writeln!(
                    out,
                    "after frame {frame}: {} joins in seat {seat}",
                    printable(name)
                )?,
                None => writeln!(out, "after frame {frame}: seat {seat} leaves")?,
            }
        }
        write!(
            out,
            "{} ({:.2} s), {}, {}",
            counted(self.frames as usize, "frame"),
            self.seconds,
            counted(self.inputs, "input"),
            self.ending.replace('_', " ")
        )?;
        if let Some(seat) = self.forfeit {
            write!(out, " by seat {seat}")?;
        }
        if let Some(state) = &self.state {
            for line in format!("state: {state:#}").lines() {
                write!(out, "\n{}", printable(line))?;
            }
        }
        Ok(())
    }
}
