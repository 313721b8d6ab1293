//! A match as a spectator sees it. Only confirmed frames come, so it is shown as a replay that is
//! still growing.

use std::time::Duration;

use egui::vec2;
use twinwell_audio::Mood;
use twinwell_core::Simulation;
use twinwell_play::Replay;
use twinwell_render::{Effects, Text, theme};
use twinwell_replay::Playhead;
use twinwell_scene::{RoundStart, Scene};
use twinwell_sim::Game;

use super::wells::add_ratings;
use crate::{services::Services, ui::View};

/// Frames arrive in bursts, so playback stays this far behind the newest to run smoothly.
const BUFFER_FRAMES: f64 = 40.0;
/// From further behind than this, as on joining late, playback jumps ahead.
const MAX_BEHIND_FRAMES: f64 = 6.0 * BUFFER_FRAMES;
/// How much playback may slow down or speed up to keep its buffer.
const MAX_PACE_CHANGE: f64 = 0.15;

pub(crate) struct Broadcast {
    playhead: Playhead<Game>,
    /// The playhead's frame, and how much of the next one has passed.
    position_frames: f64,
    last_update: Duration,
    effects: Effects,
    round_start: RoundStart,
    /// What follows each seat's name.
    pub(crate) ratings: Option<[f64; 2]>,
}

impl Broadcast {
    pub(crate) fn new(replay: &Replay, now: Duration) -> Self {
        Self {
            playhead: Playhead::new(replay),
            position_frames: 0.0,
            last_update: now,
            effects: Effects::default(),
            round_start: RoundStart::default(),
            ratings: None,
        }
    }

    pub(crate) fn play(&mut self, replay: &Replay, services: &mut Services) {
        let newest = f64::from(replay.frames());
        let behind = newest - self.position_frames;
        if behind > MAX_BEHIND_FRAMES {
            self.position_frames = newest - BUFFER_FRAMES;
            self.playhead.seek(replay, self.position_frames as u32);
        }

        let pace = match replay.ending() {
            Some(_) => 1.0,
            None => (behind / BUFFER_FRAMES).clamp(1.0 - MAX_PACE_CHANGE, 1.0 + MAX_PACE_CHANGE),
        };
        let elapsed = services.now - self.last_update;
        let frames = elapsed.as_secs_f64() * f64::from(Game::FRAMES_PER_SECOND) * pace;
        self.position_frames = (self.position_frames + frames).min(newest);
        self.last_update = services.now;

        let seconds = services.seconds();
        while self.playhead.frame() < self.position_frames as u32 {
            self.playhead.step(replay, &mut |event| {
                self.effects.add(event.seat, event.what, seconds);
                services.platform.speaker.event(&event, None);
            });
        }
    }

    pub(crate) fn mood(&self, replay: &Replay) -> Mood {
        match replay.ending() {
            None => Mood::of(&replay.header().setup, self.playhead.state(), None),
            Some(_) => Mood::menu(),
        }
    }

    /// Whether all that has arrived has been shown.
    pub(crate) fn is_at_newest(&self, replay: &Replay) -> bool {
        self.playhead.frame() == replay.frames()
    }

    pub(crate) fn draw(&mut self, view: &mut View, replay: &Replay) {
        let game = self.playhead.state();
        let mut scene = Scene::new(replay, game, self.round_start.follow(replay, game));
        scene.shows_keys = true;
        let mut stage = scene.stage();
        add_ratings(&mut stage, self.ratings);
        stage.draw(
            view.canvas,
            view.area,
            &self.effects,
            view.services.seconds(),
        );

        let status = match replay.ending() {
            None if self.is_at_newest(replay) => "WAITING FOR THE PLAYERS",
            None => "LIVE",
            Some(_) => "THE MATCH IS OVER",
        };
        let at = view.area.center_bottom() - vec2(0.0, 18.0);
        view.canvas
            .text(at, status, &Text::caption(13.0, theme::MUTED).centered());
    }
}
