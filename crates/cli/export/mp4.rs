//! A replay as a video with sound, encoded by ffmpeg.
//!
//! The pictures reach ffmpeg through its standard input, so the sound has to be a file. The video
//! is a file too until it is whole, since ffmpeg goes back to put an index at its start.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    ops::Range,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use twinwell_core::Simulation;
use twinwell_play::Replay;
use twinwell_scene::ReplayImages;
use twinwell_sim::Game;

use super::{scratch::ScratchFile, wav::write_wav};
use crate::{
    interrupt::{self, Interruptible},
    output::progress_bar,
};

/// How much of ffmpeg's standard error is read, to find its first line.
const MAX_MESSAGE_BYTES: u64 = 4096;

pub(super) fn require_ffmpeg() -> Result<()> {
    let mut version = Command::new("ffmpeg");
    version.arg("-version").stdin(Stdio::null());
    ensure!(
        version.output().is_ok(),
        "mp4 needs ffmpeg, which is not on the PATH; install it, or export --to gif"
    );
    Ok(())
}

pub(super) fn write_mp4(
    replay: &Replay,
    images: &mut ReplayImages,
    frames: Range<u32>,
    scratch_folder: &Path,
    out: &mut dyn Write,
) -> Result<()> {
    // Ctrl-C has to leave through this function, which removes its files.
    interrupt::catch();
    let sound = ScratchFile::new(scratch_folder)?;
    let mut video = ScratchFile::new(scratch_folder)?;
    write_wav(replay, frames.clone(), Interruptible(&sound.file))?;

    // A file, since a pipe that nobody reads could fill up and block ffmpeg.
    let messages = tempfile::tempfile()?;
    let mut ffmpeg = ffmpeg_command(images.size_px(), &sound.path, &video.path)
        .stdin(Stdio::piped())
        .stderr(messages.try_clone()?)
        .spawn()
        .context("cannot start ffmpeg")?;
    let pipe = ffmpeg.stdin.take().expect("standard input is piped");
    let sent = send_pictures(images, frames, Interruptible(pipe));

    // If ffmpeg failed, its message explains more than the broken pipe does.
    let status = ffmpeg.wait()?;
    ensure!(status.success(), "ffmpeg failed: {}", first_line(messages)?);
    sent?;

    drop(sound);
    io::copy(&mut video.file, out)?;
    Ok(())
}

fn ffmpeg_command([width, height]: [u32; 2], sound: &Path, video: &Path) -> Command {
    let mut command = Command::new("ffmpeg");
    // Without `-xerror`, it exits 0 when the disk fills as it ends the file.
    command.args(["-v", "error", "-xerror", "-y"]);

    command.args(["-f", "rawvideo", "-pix_fmt", "rgba"]);
    command.args(["-framerate", &Game::FRAMES_PER_SECOND.to_string()]);
    command.args(["-video_size", &format!("{width}x{height}"), "-i", "-"]);
    command.args(["-f", "wav", "-i"]).arg(sound);

    // The colour format that browsers and phones play.
    command.args(["-vf", "scale=out_color_matrix=bt709"]);
    command.args(["-colorspace", "bt709", "-pix_fmt", "yuv420p"]);
    command.args(["-b:a", "192k", "-movflags", "+faststart"]);
    command.args(["-f", "mp4"]).arg(video);
    command
}

/// Closes the pipe as it returns, which tells ffmpeg to finish.
fn send_pictures(
    images: &mut ReplayImages,
    frames: Range<u32>,
    mut pipe: impl Write,
) -> Result<()> {
    let bar = progress_bar(frames.len() as u64, "Drawing");
    for frame in bar.wrap_iter(frames) {
        // The state after the frame, to go with the sound of that frame's events.
        pipe.write_all(&images.image(frame + 1)?.rgba)?;
    }
    Ok(())
}

fn first_line(mut messages: File) -> io::Result<String> {
    let mut start = Vec::new();
    messages.rewind()?;
    messages.take(MAX_MESSAGE_BYTES).read_to_end(&mut start)?;
    let text = String::from_utf8_lossy(&start);
    Ok(text.lines().next().unwrap_or("it gave no reason").into())
}
