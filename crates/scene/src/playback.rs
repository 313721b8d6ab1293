use egui::Rect;
use twinwell_analysis::Analysis;
use twinwell_core::Simulation;
use twinwell_render::Effects;
use twinwell_replay::Playhead;
use twinwell_sim::Game;

use crate::{Replay, scene::Scene};

/// Longer than any effect lasts.
const RUN_UP_FRAMES: u32 = 120;

/// A replay as it looks at any frame, effects included.
pub struct Playback {
    pub playhead: Playhead<Game>,
    pub analysis: Analysis,
    effects: Effects,
}

impl Playback {
    pub fn new(replay: &Replay) -> Self {
        let (analysis, mut playhead) = Analysis::with_playhead(replay);
        playhead.seek(replay, 0);
        Self {
            playhead,
            analysis,
            effects: Effects::default(),
        }
    }

    pub fn seek(&mut self, replay: &Replay, frame: u32) {
        let frame = frame.min(replay.frames());
        if !(self.playhead.frame()..self.playhead.frame() + RUN_UP_FRAMES).contains(&frame) {
            self.playhead
                .seek(replay, frame.saturating_sub(RUN_UP_FRAMES));
            self.effects.clear();
        }
        self.play_to(replay, frame, &mut |_| {});
    }

    pub fn play_to(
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

    pub fn draw(&self, replay: &Replay, canvas: &mut twinwell_render::Canvas, area: Rect) {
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
