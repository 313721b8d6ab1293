//! What the three ways of playing have in common.

use bevy_ecs::{resource::Resource, world::World};

use crate::{Game, View};

pub(crate) trait Mode<G: Game>: Resource {
    /// Whether it has yet to be advanced for the first time.
    fn is_new(&self) -> bool;

    /// Plays the frames that are due and writes their messages. Returns what there is to draw.
    fn advance(&mut self, world: &mut World) -> Option<View<G>>;
}
