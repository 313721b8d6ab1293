//! Opening and saving the replays that commands name.

use std::path::Path;

use twinwell_analysis::Summary;
use twinwell_play::Replay;
use twinwell_replay::{Opened, Source};
use twinwell_sim::Game;

use crate::{
    failure::{Result, bad_input, cannot_write},
    output::OutputFormat,
};

pub(crate) fn open(source: &Source) -> Result<Opened<Game>> {
    let opened = source
        .open()
        .map_err(|error| bad_input(format!("{source}: {error}")))?;
    if opened.replay.ending().is_none() {
        tracing::warn!("{source} has no ending: the game was killed, or the file is cut short");
    }
    Ok(opened)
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
