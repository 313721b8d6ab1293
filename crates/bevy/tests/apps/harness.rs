//! An app whose clock the test turns, and which keeps every message.

use std::{collections::BTreeMap, time::Duration};

use bevy_app::{App, Update};
use bevy_ecs::{component::Mutable, prelude::*};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use twinwell_bevy::{
    Effect, EffectStatus, MatchEnded, MatchStarted, PeerMessage, Problem, SeatChanged, Turn,
    TwinwellPlugin, View,
};
use twinwell_replay::{Playhead, Replay};

use crate::range::{Event, Range};

/// A quarter of a frame.
pub(crate) const UPDATE: Duration = Duration::from_millis(5);

pub(crate) struct Machine(pub(crate) App);

#[derive(Resource)]
struct Kept<T>(Vec<T>);

/// Each player and seat that the input system has been asked about, in order.
#[derive(Resource, Default)]
pub(crate) struct Turns(pub(crate) Vec<(usize, usize)>);

/// Fires in bursts, so that the others often predict wrongly.
fn fire_in_bursts(turn: Turn<Range>, mut turns: ResMut<Turns>) -> bool {
    turns.0.push((turn.player, turn.seat));
    turn.state.frame % (11 + 2 * turn.seat as u32) < 3
}

fn keep<M: Message, T: Send + Sync + 'static>(app: &mut App, copy: fn(&M) -> T) {
    let system = move |mut messages: MessageReader<M>, mut kept: ResMut<Kept<T>>| {
        kept.0.extend(messages.read().map(copy));
    };
    app.insert_resource(Kept::<T>(Vec::new()))
        .add_systems(Update, system);
}

impl Machine {
    pub(crate) fn new(playing: impl Resource) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, TwinwellPlugin::new(fire_in_bursts)))
            .init_resource::<Turns>()
            .insert_resource(TimeUpdateStrategy::ManualDuration(UPDATE))
            .insert_resource(playing);
        keep(&mut app, Effect::<Range>::clone);
        keep(&mut app, MatchStarted::clone);
        keep(&mut app, MatchEnded::<Range>::clone);
        keep(&mut app, SeatChanged::clone);
        keep(&mut app, PeerMessage::clone);
        keep(&mut app, Problem::to_string);
        app.finish();
        app.update();
        Self(app)
    }

    pub(crate) fn run(&mut self, milliseconds: u32) {
        for _ in 0..milliseconds / UPDATE.subsec_millis() {
            self.0.update();
        }
    }

    pub(crate) fn get<R: Resource<Mutability = Mutable>>(&mut self) -> Mut<'_, R> {
        self.0.world_mut().resource_mut()
    }

    pub(crate) fn has<R: Resource>(&self) -> bool {
        self.0.world().contains_resource::<R>()
    }

    pub(crate) fn view(&self) -> &View<Range> {
        self.0.world().resource()
    }

    /// The moment that the picture shows, in frames.
    pub(crate) fn shown(&self) -> f32 {
        let view = self.view();
        let from = view.previous().frame as f32;
        from + view.fraction() * (view.state().frame as f32 - from)
    }

    pub(crate) fn messages<M: Send + Sync + 'static>(&self) -> &[M] {
        &self.0.world().resource::<Kept<M>>().0
    }

    pub(crate) fn problems(&self) -> &[String] {
        self.messages()
    }

    pub(crate) fn seat_changes(&self) -> Vec<(u32, usize, Option<&str>)> {
        let changes = self.messages::<SeatChanged>().iter();
        changes
            .map(|change| (change.frame, change.seat, change.joiner.as_deref()))
            .collect()
    }

    /// The end of the one match that it has played.
    pub(crate) fn end(&self) -> &MatchEnded<Range> {
        let [end] = self.messages() else {
            panic!("not exactly one match has ended");
        };
        end
    }

    /// The effects that ended with this status. Checks that each one was new, and then settled once.
    pub(crate) fn effects(&self, status: EffectStatus) -> Vec<(u32, Event)> {
        let mut unsettled = BTreeMap::new();
        let mut settled = Vec::new();
        for effect in self.messages::<Effect<Range>>() {
            let what = (effect.frame, effect.event);
            if effect.status == EffectStatus::New {
                assert_eq!(unsettled.insert(effect.id, what), None);
                continue;
            }
            assert_eq!(unsettled.remove(&effect.id), Some(what));
            if effect.status == status {
                settled.push(what);
            }
        }
        assert_eq!(unsettled, BTreeMap::new());
        settled
    }
}

/// What really happened, found without the plugin.
pub(crate) fn events_of(replay: &Replay<Range>) -> Vec<(u32, Event)> {
    let mut playhead = Playhead::new(replay);
    let mut events = Vec::new();
    for frame in 1..=replay.frames() {
        playhead.step(replay, &mut |event| events.push((frame, event)));
    }
    events
}
