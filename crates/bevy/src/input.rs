//! Asking the app for a local player's input.

use bevy_ecs::{
    error::BevyError,
    resource::Resource,
    system::{RegisteredSystemError, SystemId, SystemInput},
    world::World,
};

use crate::Game;

/// The first parameter of your input system. It says whose input is wanted.
///
/// The system runs once for each local player in each frame, and never for a frame that is played
/// again in a rollback.
#[non_exhaustive]
pub struct Turn<'a, G: Game> {
    /// Which of this machine's players it is, from 0. Choose the keys or the gamepad by this.
    /// In a [`LocalMatch`](crate::LocalMatch) it equals the seat.
    pub player: usize,
    /// Their seat in the match.
    pub seat: usize,
    /// The match's setup.
    pub setup: &'a G::Setup,
    /// The state before the frame, for a CPU player to look at.
    pub state: &'a G,
}

impl<G: Game> SystemInput for Turn<'_, G> {
    type Param<'i> = Turn<'i, G>;
    type Inner<'i> = Turn<'i, G>;

    fn wrap(this: Self::Inner<'_>) -> Self::Param<'_> {
        this
    }
}

#[derive(Resource)]
pub(crate) struct InputSystem<G: Game> {
    id: SystemId<Turn<'static, G>, G::Input>,
    failure: Option<BevyError>,
}

impl<G: Game> InputSystem<G> {
    pub(crate) fn new(id: SystemId<Turn<'static, G>, G::Input>) -> Self {
        Self { id, failure: None }
    }

    /// A system that is skipped, or fails, gives the default input.
    pub(crate) fn ask(world: &mut World, turn: Turn<G>) -> G::Input {
        match world.run_system_with(world.resource::<Self>().id, turn) {
            Ok(input) => return input,
            Err(RegisteredSystemError::Skipped(_)) => {}
            Err(error) => {
                let failure = format!("the input system given to TwinwellPlugin failed: {error}");
                world.resource_mut::<Self>().failure = Some(failure.into());
            }
        }
        G::Input::default()
    }

    /// For the app's error handler, once the frames that were due have been played.
    pub(crate) fn take_failure(world: &mut World) -> Result<(), BevyError> {
        let failure = world.resource_mut::<Self>().failure.take();
        failure.map_or(Ok(()), Err)
    }
}
