//! Pictures of a replay, for exports.

use anyhow::Result;
use egui::{Context, RawInput};
use twinwell_render::{Image, Look, Offscreen, Picture, theme};

use crate::Replay;
use crate::playback::Playback;

/// Draws a replay's frames to images, with the window's own renderer.
pub struct ReplayImages<'a> {
    replay: &'a Replay,
    playback: Playback,
    look: Look,
    context: Context,
    offscreen: Offscreen,
}

impl<'a> ReplayImages<'a> {
    pub fn new(replay: &'a Replay, size_px: [u32; 2], look: Look) -> Result<Self> {
        Ok(Self {
            replay,
            playback: Playback::new(replay),
            look,
            context: theme::context(),
            offscreen: Offscreen::new(size_px)?,
        })
    }

    pub fn size_px(&self) -> [u32; 2] {
        self.offscreen.size_px()
    }

    /// The game after so many frames. The backdrop stands still, which keeps animations small.
    pub fn image(&mut self, frame: u32) -> Result<Image> {
        self.playback.seek(self.replay, frame);
        let input = RawInput::default();
        let size_px = self.size_px();
        let (picture, _) = Picture::draw(&self.context, input, size_px, self.look, |ui, canvas| {
            self.playback.draw(self.replay, canvas, ui.max_rect());
        });
        self.offscreen.capture(picture)
    }
}
