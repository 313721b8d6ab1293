//! The plugin, and the one system that it runs.

use bevy_app::{App, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::{
    error::BevyError,
    schedule::{IntoScheduleConfigs, SystemSet},
    system::{IntoSystem, SystemId},
    world::World,
};
use bevy_time::TimePlugin;

use crate::{
    Effect, Game, LocalMatch, MatchEnded, MatchStarted, Online, PeerMessage, Playback, Problem,
    SeatChanged, Turn, View, effects::Effects, input::InputSystem, mode::Mode,
};

/// Plays whichever of [`LocalMatch`], [`Online`] and [`Playback`] was inserted last, and removes the
/// other two. An app has one such plugin, and needs Bevy's `TimePlugin`, which `DefaultPlugins` and
/// `MinimalPlugins` both have.
pub struct TwinwellPlugin<G: Game> {
    register_input_system: Box<Register<G>>,
}

type Register<G> = dyn Fn(&mut World) -> InputSystemId<G> + Send + Sync;
type InputSystemId<G> = SystemId<Turn<'static, G>, <G as twinwell_core::Simulation>::Input>;

/// The plugin's work. It is in `RunFixedMainLoop`: after `PreUpdate` has read the keyboard, and
/// before `FixedUpdate` and `Update`, whose systems therefore need no ordering.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TwinwellSystems;

impl<G: Game> TwinwellPlugin<G> {
    /// `input_system` takes a [`Turn`] and any other system parameters, and returns that player's
    /// input. It cannot take the resource that is playing, such as [`Online`], which is in use then.
    pub fn new<Marker>(
        input_system: impl IntoSystem<Turn<'static, G>, G::Input, Marker>
        + Clone
        + Send
        + Sync
        + 'static,
    ) -> Self {
        let register = move |world: &mut World| world.register_system(input_system.clone());
        Self {
            register_input_system: Box::new(register),
        }
    }
}

/// For an app that only watches. Every local player gives the default input.
impl<G: Game> Default for TwinwellPlugin<G> {
    fn default() -> Self {
        fn no_input<G: Game>(_: Turn<G>) -> G::Input {
            G::Input::default()
        }
        Self::new(no_input::<G>)
    }
}

impl<G: Game> Plugin for TwinwellPlugin<G> {
    fn build(&self, app: &mut App) {
        let input_system = (self.register_input_system)(app.world_mut());
        app.insert_resource(InputSystem::new(input_system))
            .insert_resource(Effects::<G>::new())
            .add_message::<Effect<G>>()
            .add_message::<MatchStarted>()
            .add_message::<MatchEnded<G>>()
            .add_message::<SeatChanged>()
            .add_message::<PeerMessage>()
            .add_message::<Problem>()
            .configure_sets(
                RunFixedMainLoop,
                TwinwellSystems.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            )
            .add_systems(RunFixedMainLoop, play::<G>.in_set(TwinwellSystems));
    }

    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<TimePlugin>() {
            panic!("TwinwellPlugin needs TimePlugin, which MinimalPlugins and DefaultPlugins have");
        }
    }
}

fn play<G: Game>(world: &mut World) -> Result<(), BevyError> {
    remove_replaced_modes::<G>(world);
    if !world.contains_resource::<Online<G>>() || is_new::<G, Online<G>>(world) {
        Effects::<G>::cancel_unsettled(world);
    }

    let view = advance::<G, Online<G>>(world)
        .or_else(|| advance::<G, LocalMatch<G>>(world))
        .or_else(|| advance::<G, Playback<G>>(world));
    match view {
        Some(view) => world.insert_resource(view),
        None => drop(world.remove_resource::<View<G>>()),
    }
    InputSystem::<G>::take_failure(world)
}

/// Of several that are inserted between two updates, the first named here stays.
fn remove_replaced_modes<G: Game>(world: &mut World) {
    if is_new::<G, Online<G>>(world) {
        world.remove_resource::<LocalMatch<G>>();
        world.remove_resource::<Playback<G>>();
    } else if is_new::<G, LocalMatch<G>>(world) {
        world.remove_resource::<Online<G>>();
        world.remove_resource::<Playback<G>>();
    } else if is_new::<G, Playback<G>>(world) {
        world.remove_resource::<Online<G>>();
        world.remove_resource::<LocalMatch<G>>();
    }
}

fn is_new<G: Game, M: Mode<G>>(world: &World) -> bool {
    world.get_resource::<M>().is_some_and(M::is_new)
}

fn advance<G: Game, M: Mode<G>>(world: &mut World) -> Option<View<G>> {
    world.try_resource_scope::<M, _>(|world, mut mode| mode.advance(world))?
}
