//! The game's events as Bevy messages, under the same promise in every mode.

use std::collections::BTreeMap;

use bevy_ecs::{message::Message, resource::Resource, world::World};
use twinwell_netplay::EffectStatus;

use crate::Game;

/// One of the game's events: a sound to play, or a spark to draw.
///
/// Each is reported twice under one `id`: first as `New`, and later as either `Confirmed` or
/// `Cancelled`. Only an online player's can be cancelled. Otherwise it is confirmed at once.
#[derive(Message, Clone)]
#[non_exhaustive]
pub struct Effect<G: Game> {
    /// No other effect in this app has it.
    pub id: u64,
    /// The frame that raised it, as [`twinwell_netplay::Effect`] counts them.
    pub frame: u32,
    /// What the game raised.
    pub event: G::Event,
    /// What has become of it.
    pub status: EffectStatus,
}

#[derive(Resource)]
pub(crate) struct Effects<G: Game> {
    next_id: u64,
    /// The room's effects that are neither confirmed nor cancelled yet, by the room's ids.
    unsettled: BTreeMap<u64, Effect<G>>,
}

impl<G: Game> Effects<G> {
    pub(crate) fn new() -> Self {
        Self {
            next_id: 0,
            unsettled: BTreeMap::new(),
        }
    }

    /// For an event that no rollback can undo.
    pub(crate) fn report_certain(world: &mut World, frame: u32, event: G::Event) {
        let effect = Self::report_new(world, frame, event);
        Self::settle(world, effect, EffectStatus::Confirmed);
    }

    pub(crate) fn report_online(world: &mut World, news: twinwell_netplay::Effect<G::Event>) {
        let known = world.resource_mut::<Self>().unsettled.remove(&news.id);
        let effect = known.unwrap_or_else(|| Self::report_new(world, news.frame, news.event));
        if news.status == EffectStatus::New {
            let mut effects = world.resource_mut::<Self>();
            effects.unsettled.insert(news.id, effect);
        } else {
            Self::settle(world, effect, news.status);
        }
    }

    /// For when the room has gone, and so will never settle them.
    pub(crate) fn cancel_unsettled(world: &mut World) {
        let unsettled = std::mem::take(&mut world.resource_mut::<Self>().unsettled);
        for effect in unsettled.into_values() {
            Self::settle(world, effect, EffectStatus::Cancelled);
        }
    }

    fn report_new(world: &mut World, frame: u32, event: G::Event) -> Effect<G> {
        let mut effects = world.resource_mut::<Self>();
        let effect = Effect::<G> {
            id: effects.next_id,
            frame,
            event,
            status: EffectStatus::New,
        };
        effects.next_id += 1;
        world.write_message(effect.clone());
        effect
    }

    fn settle(world: &mut World, effect: Effect<G>, status: EffectStatus) {
        world.write_message(Effect::<G> { status, ..effect });
    }
}
