//! What there is to draw.

use std::sync::Arc;

use bevy_ecs::resource::Resource;
use twinwell_replay::{Header, Replay};

use crate::Game;

/// The match as it should be drawn now, whether it is local, online or a replay.
///
/// It exists from the start of a match until the resource that plays it is removed. So take it as
/// `If<Res<View<G>>>`, or run your system only if it exists.
#[derive(Resource, Clone)]
pub struct View<G: Game> {
    pub(crate) header: Arc<Header<G>>,
    // Shared, so that an update which plays no frame copies no state.
    pub(crate) previous: Arc<G>,
    pub(crate) state: Arc<G>,
    pub(crate) frame: u32,
    pub(crate) fraction: f32,
    names: Vec<Option<String>>,
    pub(crate) local_seats: Vec<usize>,
}

impl<G: Game> View<G> {
    /// The latest state. Online it is a prediction, which a rollback may correct.
    pub fn state(&self) -> &G {
        &self.state
    }

    /// The state one frame before that.
    pub fn previous(&self) -> &G {
        &self.previous
    }

    /// How far to blend from the [previous](Self::previous) state to the [latest](Self::state),
    /// from 0 to 1. Blending keeps motion smooth on a display of any rate.
    pub fn fraction(&self) -> f32 {
        self.fraction
    }

    /// How many frames led to the latest state.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// The match's setup.
    pub fn setup(&self) -> &G::Setup {
        &self.header.setup
    }

    /// The name of the player in a seat, or `None` if it is empty. Names are other people's text.
    pub fn name(&self, seat: usize) -> Option<&str> {
        self.names.get(seat)?.as_deref()
    }

    /// The seats that are played on this machine. A spectator or a replay has none.
    pub fn local_seats(&self) -> &[usize] {
        &self.local_seats
    }

    /// Before the replay's first frame.
    pub(crate) fn new(replay: &Replay<G>) -> Self {
        let state = Arc::new(replay.header().start());
        let mut view = Self {
            header: Arc::new(replay.header().clone()),
            previous: Arc::clone(&state),
            state,
            frame: 0,
            fraction: 1.0,
            names: Vec::new(),
            local_seats: Vec::new(),
        };
        view.read_names(replay);
        view
    }

    /// Moves on by one frame.
    pub(crate) fn push(&mut self, state: G) {
        self.previous = std::mem::replace(&mut self.state, Arc::new(state));
        self.frame += 1;
    }

    pub(crate) fn read_names(&mut self, replay: &Replay<G>) {
        let names = replay.occupants(self.frame).into_iter();
        self.names = names.map(|name| name.map(String::from)).collect();
    }
}
