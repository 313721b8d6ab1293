//! Showing a spectator's match smoothly.
//!
//! Its frames arrive in parts, ten times a second at best. So the picture stays a little behind
//! the last frame received, as a video player's does.

use std::time::Duration;

use bevy_ecs::world::World;
use twinwell_replay::Replay;

use crate::{Game, View, watcher::Watcher};

/// How much must be waiting before play starts, or starts again after it ran out.
const BUFFER_SECONDS: f64 = 0.3;
/// With more than this waiting, play is faster until the picture is that close again.
const HURRY_SECONDS: f64 = 0.6;
const HURRY_SPEED: f64 = 1.25;
/// With more than this waiting, as on entering in mid-match, the picture jumps ahead.
const JUMP_SECONDS: f64 = 3.0;

pub(crate) struct Spectating<G: Game> {
    watcher: Watcher<G>,
    /// Whether play has yet to start, or has run out of frames.
    is_buffering: bool,
    /// A copy of the replay once it has ended, since the next match may replace it in the room
    /// before the picture gets there.
    ended: Option<Replay<G>>,
}

impl<G: Game> Spectating<G> {
    pub(crate) fn new(replay: &Replay<G>) -> Self {
        Self {
            watcher: Watcher::new(replay),
            is_buffering: true,
            ended: None,
        }
    }

    pub(crate) fn ended_replay(&self) -> Option<&Replay<G>> {
        self.ended.as_ref()
    }

    /// Whether the picture has reached the last frame received.
    pub(crate) fn has_shown_all(&self, replay: &Replay<G>) -> bool {
        self.watcher.frame() == replay.frames() && self.is_buffering
    }

    pub(crate) fn advance(
        &mut self,
        world: &mut World,
        replay: &Replay<G>,
        elapsed: Duration,
    ) -> View<G> {
        let rate = f64::from(G::FRAMES_PER_SECOND);
        let mut waiting = f64::from(replay.frames() - self.watcher.frame()) / rate;
        if waiting > JUMP_SECONDS {
            let buffer_frames = (BUFFER_SECONDS * rate) as u32;
            self.watcher.seek(replay, replay.frames() - buffer_frames);
            waiting = BUFFER_SECONDS;
        }
        if replay.ending().is_some() && self.ended.is_none() {
            self.ended = Some(replay.clone());
        }
        if waiting >= BUFFER_SECONDS || self.ended.is_some() {
            self.is_buffering = false;
        }
        if !self.is_buffering {
            let mut seconds = elapsed.as_secs_f64();
            if waiting > HURRY_SECONDS {
                seconds *= HURRY_SPEED;
            }
            self.is_buffering = !self.watcher.play(world, replay, seconds);
        }
        self.watcher.view()
    }
}
