//! Watching a stored replay.

use bevy_ecs::{resource::Resource, world::World};
use twinwell_replay::Replay;

use crate::{Game, MatchStarted, View, clock::virtual_seconds, mode::Mode, watcher::Watcher};

/// Insert this to watch a replay. It plays from the start, and stays on the last frame.
#[derive(Resource)]
pub struct Playback<G: Game> {
    replay: Replay<G>,
    watcher: Watcher<G>,
    speed: f64,
    is_paused: bool,
    is_new: bool,
}

impl<G: Game> Playback<G> {
    /// The highest speed. It bounds the work of one update.
    pub const MAX_SPEED: f64 = 64.0;

    /// At the first frame and at normal speed.
    pub fn new(replay: Replay<G>) -> Self {
        Self {
            watcher: Watcher::new(&replay),
            replay,
            speed: 1.0,
            is_paused: false,
            is_new: true,
        }
    }

    /// What is being watched.
    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    /// How many of its frames have been played.
    pub fn frame(&self) -> u32 {
        self.watcher.frame()
    }

    /// Whether all of them have.
    pub fn is_at_end(&self) -> bool {
        self.frame() == self.replay.frames()
    }

    /// Jumps to the state after so many frames, or to the end. The frames on the way raise no
    /// effects and no seat changes.
    pub fn seek(&mut self, frame: u32) {
        self.watcher.seek(&self.replay, frame);
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Pauses or plays on. Seeking works either way.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// The speed, where 1 is as it was played.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the speed, kept within 0 and [`MAX_SPEED`](Self::MAX_SPEED). NaN is ignored.
    pub fn set_speed(&mut self, speed: f64) {
        if !speed.is_nan() {
            self.speed = speed.clamp(0.0, Self::MAX_SPEED);
        }
    }
}

impl<G: Game> Mode<G> for Playback<G> {
    fn is_new(&self) -> bool {
        self.is_new
    }

    fn advance(&mut self, world: &mut World) -> Option<View<G>> {
        if std::mem::take(&mut self.is_new) {
            world.write_message(MatchStarted);
        } else if !self.is_paused {
            let seconds = self.speed * virtual_seconds(world);
            self.watcher.play(world, &self.replay, seconds);
        }
        Some(self.watcher.view())
    }
}
