use anyhow::Result;
use egui::{Context, RawInput, Rect};
use twinwell_core::Simulation;
use twinwell_play::{Analysis, Replay};
use twinwell_render::{Effects, Image, Look, Offscreen, Picture, theme};
use twinwell_replay::Playhead;
use twinwell_sim::Game;

use crate::scene::Scene;

/// Longer than any effect lasts.
const RUN_UP_FRAMES: u32 = 120;

/// A replay as it looks at any frame, effects included.
pub(crate) struct Reel {
    pub(crate) playhead: Playhead<Game>,
    pub(crate) analysis: Analysis,
    effects: Effects,
}

impl Reel {
    pub(crate) fn new(replay: &Replay) -> Self {
        let (analysis, mut playhead) = Analysis::with_playhead(replay);
        playhead.seek(replay, 0);
        Self {
            playhead,
            analysis,
            effects: Effects::default(),
        }
    }

    pub(crate) fn seek(&mut self, replay: &Replay, frame: u32) {
        let frame = frame.min(replay.frames());
        if !(self.playhead.frame()..self.playhead.frame() + RUN_UP_FRAMES).contains(&frame) {
            self.playhead
                .seek(replay, frame.saturating_sub(RUN_UP_FRAMES));
            self.effects.clear();
        }
        self.play_to(replay, frame, &mut |_| {});
    }

    pub(crate) fn play_to(
        &mut self,
        replay: &Replay,
        frame: u32,
        heard: &mut dyn FnMut(&twinwell_sim::Event),
    ) {
        while self.playhead.frame() < frame.min(replay.frames()) {
            let seconds = seconds(self.playhead.frame() + 1);
            self.playhead.step(replay, &mut |event| {
                self.effects.add(event.seat, event.what, seconds);
                heard(&event);
            });
        }
    }

    pub(crate) fn draw(&self, replay: &Replay, canvas: &mut twinwell_render::Canvas, area: Rect) {
        let (game, frame) = (self.playhead.state(), self.playhead.frame());
        let scene = Scene::new(replay, game, self.analysis.round_at(frame).stats_before());
        // A game's last frame is held on screen, so its effects are shown settled.
        let settling = if frame == replay.frames() && replay.ending().is_some() {
            0.8
        } else {
            0.0
        };
        Scene {
            shows_keys: true,
            ..scene
        }
        .stage()
        .draw(canvas, area, &self.effects, seconds(frame) + settling);
    }
}

fn seconds(frames: u32) -> f64 {
    f64::from(frames) / f64::from(Game::FRAMES_PER_SECOND)
}

/// Draws a replay's frames to images, with the window's own renderer.
pub struct Film<'a> {
    replay: &'a Replay,
    reel: Reel,
    look: Look,
    context: Context,
    offscreen: Offscreen,
}

impl<'a> Film<'a> {
    pub fn new(replay: &'a Replay, size_px: [u32; 2], look: Look) -> Result<Self> {
        let (reel, offscreen) = (Reel::new(replay), Offscreen::new(size_px)?);
        Ok(Self {
            replay,
            reel,
            look,
            context: theme::context(),
            offscreen,
        })
    }

    pub fn size_px(&self) -> [u32; 2] {
        self.offscreen.size_px()
    }

    /// The game after so many frames. The backdrop stands still, which keeps animations small.
    pub fn image(&mut self, frame: u32) -> Result<Image> {
        self.reel.seek(self.replay, frame);
        let (input, size_px) = (RawInput::default(), self.offscreen.size_px());
        let (picture, _) = Picture::draw(&self.context, input, size_px, self.look, |ui, canvas| {
            self.reel.draw(self.replay, canvas, ui.max_rect());
        });
        self.offscreen.capture(picture)
    }
}
