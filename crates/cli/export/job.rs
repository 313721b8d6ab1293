//! One export, and which writer each format goes to.

use std::{io::Write, ops::Range};

use anyhow::Context;
use twinwell_formats::{fumen, script};
use twinwell_launch::CODE_BASE;
use twinwell_play::Replay;
use twinwell_scene::ReplayImages;
use twinwell_settings::Settings;
use twinwell_text::printable;

use super::{
    format::Format,
    gif::write_gif,
    mp4::{require_ffmpeg, write_mp4},
    sink::Sink,
    wav::write_wav,
};
use crate::failure::Result;

pub(crate) struct Job<'a> {
    pub(crate) replay: &'a Replay,
    pub(crate) format: Format,
    /// A png shows the last of these. For sound and video they may run past the replay's end.
    pub(crate) frames: Range<u32>,
    /// Where a link opens.
    pub(crate) link_frame: Option<u32>,
    /// Whose well a fumen shows.
    pub(crate) seat: usize,
    pub(crate) size_px: [u32; 2],
    pub(crate) settings: Settings,
}

impl Job<'_> {
    pub(crate) fn write_to(&self, sink: &Sink) -> Result {
        sink.write(&|out| self.write(out, sink))
    }

    fn write(&self, out: &mut dyn Write, sink: &Sink) -> anyhow::Result<()> {
        let replay = self.replay;
        let frames = self.frames.clone();
        match self.format {
            Format::Link => out.write_all(self.link_line()?.as_bytes())?,
            Format::Script => script::write(replay, out)?,
            Format::Fumen => fumen::write(replay, self.seat, frames, out)?,
            Format::Trace => replay.write_trace(frames.start..=frames.end, out)?,
            Format::Replay => out.write_all(&replay.to_bytes()?)?,
            Format::Png => {
                let image = self.images(self.size_px)?.image(frames.end)?;
                out.write_all(&image.to_png()?)?;
            }
            Format::Gif => write_gif(&mut self.images(self.size_px)?, frames, out)?,
            Format::Wav => write_wav(replay, frames, out)?,
            Format::Mp4 => {
                require_ffmpeg()?;
                // The video's colour format stores pixels in blocks of two by two.
                let even_size = self.size_px.map(|side| side.next_multiple_of(2));
                let mut images = self.images(even_size)?;
                write_mp4(replay, &mut images, frames, &sink.scratch_folder(), out)
                    .with_context(|| format!("cannot write {sink}"))?;
            }
        }
        Ok(())
    }

    fn images(&self, size_px: [u32; 2]) -> anyhow::Result<ReplayImages<'_>> {
        ReplayImages::new(self.replay, size_px, twinwell_scene::look(&self.settings))
    }

    fn link_line(&self) -> anyhow::Result<String> {
        let base = self.settings.link_base(None).unwrap_or_else(|| {
            tracing::info!(
                "This is a code, which the game and every command accept. For a link that opens \
                 in a browser, set link_base in settings.toml to where the browser version is \
                 hosted."
            );
            CODE_BASE
        });
        let base = printable(base);
        let link = match self.link_frame {
            Some(frame) => self.replay.to_link_at(&base, frame)?,
            None => self.replay.to_link(&base)?,
        };

        // For example, an unfinished game with no frames reads as a link that was cut short.
        let line = link + "\n";
        Replay::from_link(&line)
            .context("this replay's link would not open again, so export it --to replay")?;
        Ok(line)
    }
}
