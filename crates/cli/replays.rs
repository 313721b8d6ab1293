//! Opening and saving the replays that commands name.

use std::path::Path;

use twinwell_analysis::Summary;
use twinwell_formats::fumen::is_fumen;
use twinwell_play::Replay;
use twinwell_replay::{Error, Opened, Source, is_link};
use twinwell_sim::Game;
use twinwell_text::decode_lossy;

use crate::{
    failure::{Result, bad_input, cannot_write},
    output::OutputFormat,
};

/// What a command was given in a replay's place.
pub(crate) enum Given {
    Replay(Box<Opened<Game>>),
    /// Text that is meant as a fumen.
    Fumen(String),
}

pub(crate) fn open(source: &Source) -> Result<Opened<Game>> {
    match open_replay_or_fumen(source)? {
        Given::Replay(opened) => Ok(*opened),
        Given::Fumen(_) => Err(bad_input(
            "that is a fumen, not a replay; give it to `twinwell info`, \
             or to `twinwell play practice --fumen`",
        )),
    }
}

pub(crate) fn open_replay_or_fumen(source: &Source) -> Result<Given> {
    let given = read(source).map_err(|error| bad_input(format!("{source}: {error}")))?;
    if let Given::Replay(opened) = &given
        && opened.replay.ending().is_none()
    {
        tracing::warn!("{source} has no ending: the game was killed, or the file is cut short");
    }
    Ok(given)
}

fn read(source: &Source) -> Result<Given, Error> {
    let argument = match source {
        Source::Link(text) => text.into(),
        // A bare code looks like a file's name.
        Source::File(path) if !path.exists() => path.to_string_lossy(),
        _ => return from_contents(&source.contents()?),
    };
    if is_fumen(&argument) && !is_link(&argument) {
        return Ok(Given::Fumen(argument.into()));
    }
    Ok(Given::Replay(source.open()?.into()))
}

fn from_contents(bytes: &[u8]) -> Result<Given, Error> {
    let error = match Opened::from_bytes(bytes) {
        Ok(opened) => return Ok(Given::Replay(opened.into())),
        Err(error) => error,
    };
    let text = decode_lossy(bytes);
    if is_fumen(&text) {
        return Ok(Given::Fumen(text.into()));
    }
    Err(error)
}

/// The frame that was asked for, or else the replay's last.
pub(crate) fn frame_or_last(replay: &Replay, frame: Option<u32>) -> Result<u32> {
    let last = replay.frames();
    let frame = frame.unwrap_or(last);
    if frame > last {
        let problem = format!("frame {frame} is past the end: the replay has {last}");
        return Err(bad_input(problem));
    }
    Ok(frame)
}

/// Saves a game if `out` names a file, and prints its result even if saving fails.
pub(crate) fn save_and_print(replay: &Replay, out: Option<&Path>, format: OutputFormat) -> Result {
    let saved = match out {
        Some(path) => replay.save(path).map_err(|error| cannot_write(path, error)),
        None => Ok(()),
    };
    format.print(&Summary::of(replay))?;
    saved
}
