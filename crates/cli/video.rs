//! Moving pictures.

use std::{
    io::{Read, Seek, Write},
    ops::Range,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use color_quant::NeuQuant;
use twinwell_scene::ReplayImages;

use crate::output::progress_bar;

/// Three frames are a whole number of a GIF's hundredths of a second.
const GIF_STEP_FRAMES: usize = 3;
const GIF_DELAY: u16 = 5;
const GIF_LAST_DELAY: u16 = 120;
const TRANSPARENT: u8 = 255;

/// One palette for the whole animation, and only changed pixels in each picture: both keep it
/// small and free of flicker.
pub(crate) fn write_gif(
    images: &mut ReplayImages,
    frames: Range<u32>,
    out: impl Write,
) -> Result<()> {
    let mut samples = Vec::new();
    for part in 0..6 {
        let image = images.image(frames.start + frames.len() as u32 * part / 5)?;
        // Bright pixels are few, but they are the game.
        let is_sampled = |&(index, pixel): &(usize, &[u8; 4])| {
            index % 23 == 0 || pixel[..3].iter().any(|&it| it > 96)
        };
        samples.extend(
            image
                .rgba
                .as_chunks()
                .0
                .iter()
                .enumerate()
                .filter(is_sampled)
                .flat_map(|(_, pixel)| *pixel),
        );
    }
    let palette = NeuQuant::new(2, usize::from(TRANSPARENT), &samples);
    let mut nearest = vec![TRANSPARENT; 1 << 21];
    let mut index_of = |pixel: &[u8; 4]| {
        let slot = &mut nearest[pixel[..3]
            .iter()
            .fold(0, |key, &part| key << 7 | usize::from(part >> 1))];
        if *slot == TRANSPARENT {
            *slot = palette.index_of(pixel) as u8;
        }
        *slot
    };

    let [width, height] = images.size_px().map(|side| side as u16);
    let mut encoder = gif::Encoder::new(
        out,
        width,
        height,
        &[palette.color_map_rgb(), vec![0; 3]].concat(),
    )?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let mut shown = vec![TRANSPARENT; usize::from(width) * usize::from(height)];
    let steps: Vec<_> = frames
        .clone()
        .step_by(GIF_STEP_FRAMES)
        .chain([frames.end])
        .collect();
    for &frame in progress_bar(steps.len() as u64, "Drawing").wrap_iter(steps.iter()) {
        let image = images.image(frame)?;
        let changes = image
            .rgba
            .as_chunks()
            .0
            .iter()
            .zip(&mut shown)
            .map(|(pixel, shown)| {
                let index = index_of(pixel);
                if std::mem::replace(shown, index) == index {
                    TRANSPARENT
                } else {
                    index
                }
            });
        let mut picture = gif::Frame::from_indexed_pixels(
            width,
            height,
            changes.collect::<Vec<_>>(),
            Some(TRANSPARENT),
        );
        picture.delay = if frame == frames.end {
            GIF_LAST_DELAY
        } else {
            GIF_DELAY
        };
        encoder.write_frame(&picture)?;
    }
    Ok(encoder.into_inner().map(drop)?)
}

pub(crate) fn require_ffmpeg() -> Result<()> {
    let found = Command::new("ffmpeg")
        .arg("-version")
        .stdin(Stdio::null())
        .output();
    found
        .ok()
        .map(drop)
        .context("mp4 needs ffmpeg, which is not on the PATH; install it, or export --to gif")
}

pub(crate) fn write_mp4(
    images: &mut ReplayImages,
    frames: Range<u32>,
    sound: &Path,
    out: &Path,
) -> Result<()> {
    let ([width, height], mut complaints) = (images.size_px(), tempfile::tempfile()?);
    let mut ffmpeg = Command::new("ffmpeg")
        .args("-v error -y -f rawvideo -pix_fmt rgba -framerate 60 -video_size".split(' '))
        .args([&format!("{width}x{height}"), "-i", "-", "-f", "wav", "-i"])
        // An absolute path is never taken for an option or a protocol.
        .arg(std::path::absolute(sound)?)
        .args("-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p".split(' '))
        .args("-b:a 192k -movflags +faststart -f mp4".split(' '))
        .arg(std::path::absolute(out)?)
        .stdin(Stdio::piped())
        .stderr(complaints.try_clone()?)
        .spawn()
        .context("cannot start ffmpeg")?;
    let mut pipe = ffmpeg.stdin.take().context("cannot feed ffmpeg")?;
    let bar = progress_bar(frames.len() as u64, "Drawing");
    let fed = bar
        .wrap_iter(frames)
        .try_for_each(|frame| anyhow::Ok(pipe.write_all(&images.image(frame + 1)?.rgba)?));
    drop(pipe);

    let (status, mut said) = (ffmpeg.wait()?, String::new());
    let _ = complaints
        .rewind()
        .and_then(|()| complaints.read_to_string(&mut said));
    ensure!(
        status.success(),
        "ffmpeg failed: {}",
        said.lines().next().unwrap_or("it gave no reason")
    );
    fed
}
