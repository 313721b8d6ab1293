//! Showing a replay at a pace: a stored one, or a spectator's that is still growing.

use std::sync::Arc;

use bevy_ecs::world::World;
use twinwell_replay::{Playhead, Replay};

use crate::{Game, SeatChanged, View, clock::Clock, effects::Effects};

/// Every call takes the replay that it was made from.
pub(crate) struct Watcher<G: Game> {
    playhead: Playhead<G>,
    clock: Clock,
    view: View<G>,
}

impl<G: Game> Watcher<G> {
    pub(crate) fn new(replay: &Replay<G>) -> Self {
        Self {
            playhead: Playhead::new(replay),
            clock: Clock::CAUGHT_UP,
            view: View::new(replay),
        }
    }

    pub(crate) fn frame(&self) -> u32 {
        self.playhead.frame()
    }

    pub(crate) fn view(&self) -> View<G> {
        let mut view = self.view.clone();
        view.fraction = self.clock.fraction();
        view
    }

    /// Plays on for so long, or to the last frame. Returns whether there were frames enough.
    pub(crate) fn play(&mut self, world: &mut World, replay: &Replay<G>, seconds: f64) -> bool {
        self.clock.advance::<G>(seconds);
        while self.clock.take_frame() {
            let frame = self.frame();
            if frame == replay.frames() {
                self.clock = Clock::CAUGHT_UP;
                return false;
            }
            let changes = replay.seat_changes_at(frame);
            SeatChanged::report(world, changes);
            self.playhead.step(replay, &mut |event| {
                Effects::<G>::report_certain(world, frame + 1, event);
            });
            self.view.push(self.playhead.state().clone());
            if !changes.is_empty() {
                self.view.read_names(replay);
            }
        }
        true
    }

    /// Jumps to a frame, or to the last, and reports nothing of those on the way.
    pub(crate) fn seek(&mut self, replay: &Replay<G>, frame: u32) {
        let frame = frame.min(replay.frames());
        self.playhead.seek(replay, frame.saturating_sub(1));
        self.view.previous = Arc::new(self.playhead.state().clone());
        self.playhead.seek(replay, frame);
        self.view.state = Arc::new(self.playhead.state().clone());
        self.view.frame = frame;
        self.view.read_names(replay);
        self.clock = Clock::CAUGHT_UP;
    }
}
