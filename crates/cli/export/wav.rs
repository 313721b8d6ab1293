//! A replay's sound, as a WAV file.

use std::{
    io::{self, Write},
    ops::Range,
};

use twinwell_play::Replay;

use crate::output::progress_bar;

pub(super) fn write_wav(replay: &Replay, frames: Range<u32>, out: impl Write) -> io::Result<()> {
    let bar = progress_bar(frames.len() as u64, "Sound");
    let mut show_progress = |frames_done: u32| bar.set_position(frames_done.into());
    twinwell_audio::write_wav(replay, frames, out, &mut show_progress)
}
