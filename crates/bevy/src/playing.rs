//! Showing an online player's match.

use std::sync::Arc;

use bevy_ecs::world::World;
use twinwell_netplay::Session;

use crate::{Game, SeatChanged, View};

pub(crate) struct Playing<G: Game> {
    view: View<G>,
    /// The seat changes before this frame have been reported, or were before our time.
    reported_frames: u32,
    /// The session's states stay the same for as long as this does.
    shown: Option<Progress>,
}

#[derive(PartialEq)]
struct Progress {
    frame: u32,
    confirmed_frames: u32,
    rollbacks: u32,
    has_ended: bool,
}

impl<G: Game> Playing<G> {
    pub(crate) fn new(session: &Session<G>) -> Self {
        Self {
            view: View::new(session.replay()),
            reported_frames: session.replay().frames(),
            shown: None,
        }
    }

    pub(crate) fn advance(&mut self, world: &mut World, session: &Session<G>) -> View<G> {
        let replay = session.replay();
        for frame in self.reported_frames..replay.frames() {
            SeatChanged::report(world, replay.seat_changes_at(frame));
        }
        self.reported_frames = replay.frames();

        let progress = Some(Progress {
            frame: session.frame(),
            confirmed_frames: replay.frames(),
            rollbacks: session.stats().rollbacks,
            has_ended: replay.ending().is_some(),
        });
        if progress != self.shown {
            self.shown = progress;
            self.view.previous = Arc::new(session.previous_state().clone());
            self.view.state = Arc::new(session.state().clone());
            self.view.frame = session.frame();
            self.view.local_seats = session.seats().to_vec();
            self.view.read_names(replay);
        }
        self.view.fraction = session.frame_fraction();
        self.view.clone()
    }
}
