//! Turns Bevy's time into whole frames and a fraction of the next.

use bevy_ecs::world::World;
use bevy_time::{Time, Virtual};
use twinwell_core::Simulation;

pub(crate) struct Clock {
    /// How many frames the picture is past the previous state. Over 1, another frame is due.
    progress: f64,
}

impl Clock {
    /// The picture shows the latest state, so the next frame is due as soon as any time passes.
    pub(crate) const CAUGHT_UP: Self = Self { progress: 1.0 };

    pub(crate) fn advance<G: Simulation>(&mut self, seconds: f64) {
        self.progress += seconds * f64::from(G::FRAMES_PER_SECOND);
    }

    pub(crate) fn take_frame(&mut self) -> bool {
        let is_due = self.progress > 1.0;
        if is_due {
            self.progress -= 1.0;
        }
        is_due
    }

    pub(crate) fn fraction(&self) -> f32 {
        self.progress as f32
    }
}

/// The game time that this update covers. It stops while the app is paused, and Bevy caps it after a stall.
pub(crate) fn virtual_seconds(world: &World) -> f64 {
    world.resource::<Time<Virtual>>().delta_secs_f64()
}
