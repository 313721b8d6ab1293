//! A replay as it looks at any frame. A seek plays the moments before its frame, so that the
//! effects are the same as if the replay had been watched from its start.

use egui::Rect;
use twinwell_analysis::Analysis;
use twinwell_core::Simulation;
use twinwell_render::{Canvas, Effects};
use twinwell_replay::Playhead;
use twinwell_sim::{Event, Game};

use crate::Replay;
use crate::scene::Scene;

/// How much a seek plays before its frame. It is longer than any effect lasts.
const RUN_UP_FRAMES: u32 = 120;
/// A game's last frame is held on screen, so its effects are drawn as they are this much later.
const SETTLING_SECONDS: f64 = 0.8;

/// A place in a replay, with the effects that are showing there.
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
        let present = self.playhead.frame();
        let is_just_ahead = (present..present + RUN_UP_FRAMES).contains(&frame);
        if !is_just_ahead {
            self.playhead
                .seek(replay, frame.saturating_sub(RUN_UP_FRAMES));
            self.effects.clear();
        }
        self.play_to(replay, frame, &mut |_| {});
    }

    /// Plays forwards to `frame`, and passes on each event on the way.
    pub fn play_to(&mut self, replay: &Replay, frame: u32, on_event: &mut dyn FnMut(&Event)) {
        while self.playhead.frame() < frame.min(replay.frames()) {
            let seconds = seconds(self.playhead.frame() + 1);
            self.playhead.step(replay, &mut |event| {
                self.effects.add(event.seat, event.what, seconds);
                on_event(&event);
            });
        }
    }

    pub fn draw(&self, replay: &Replay, canvas: &mut Canvas, area: Rect) {
        let frame = self.playhead.frame();
        let round_start = self.analysis.round_at(frame).stats_before();
        let mut scene = Scene::new(replay, self.playhead.state(), round_start);
        scene.shows_keys = true;

        let mut seconds = seconds(frame);
        if frame == replay.frames() && replay.ending().is_some() {
            seconds += SETTLING_SECONDS;
        }
        scene.stage().draw(canvas, area, &self.effects, seconds);
    }
}

fn seconds(frames: u32) -> f64 {
    f64::from(frames) / f64::from(Game::FRAMES_PER_SECOND)
}
