//! The confirmed part of a match, as a player or a spectator keeps it.
//!
//! A replay whose game is over names a winner, whatever its ending says. But the peers' games may
//! have diverged since they last compared checksums. So the frame that ends the game is held back
//! until the verdict, and a desync leaves it out.

use std::sync::Arc;

use twinwell_core::Simulation;
use twinwell_replay::{Ending, Error, Replay, SeatChange, play_frame};

#[derive(Clone)]
pub(crate) struct Record<G: Simulation> {
    replay: Replay<G>,
    /// The state after the replay's frames. States can be heavy, so they are shared and not copied.
    state: Arc<G>,
    held_back: Option<LastFrame<G>>,
}

#[derive(Clone)]
struct LastFrame<G: Simulation> {
    inputs: Vec<G::Input>,
    after: Arc<G>,
}

impl<G: Simulation> Record<G> {
    pub(crate) fn new(replay: Replay<G>) -> Self {
        debug_assert_eq!(replay.frames(), 0);
        let state = replay.header().start();
        Self::from_snapshot(replay, state)
    }

    /// `state` is the one after the replay's frames.
    pub(crate) fn from_snapshot(replay: Replay<G>, state: G) -> Self {
        Self {
            replay,
            state: Arc::new(state),
            held_back: None,
        }
    }

    pub(crate) fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    /// For its extra sections. Frames go through [`push`](Self::push).
    pub(crate) fn replay_mut(&mut self) -> &mut Replay<G> {
        &mut self.replay
    }

    pub(crate) fn setup(&self) -> &G::Setup {
        &self.replay.header().setup
    }

    pub(crate) fn seats(&self) -> usize {
        self.replay.header().names.len()
    }

    /// The state after the replay's frames.
    pub(crate) fn state(&self) -> &Arc<G> {
        &self.state
    }

    /// The state after every frame that was pushed, including one that is held back.
    pub(crate) fn latest_state(&self) -> &Arc<G> {
        self.held_back
            .as_ref()
            .map_or(&self.state, |frame| &frame.after)
    }

    /// How many frames were pushed, including one that is held back.
    pub(crate) fn frames(&self) -> u32 {
        self.replay.frames() + u32::from(self.held_back.is_some())
    }

    /// Every seat's input in one of those frames.
    pub(crate) fn inputs(&self, frame: u32) -> Vec<G::Input> {
        match &self.held_back {
            Some(last) if frame == self.replay.frames() => last.inputs.clone(),
            _ => (0..self.seats())
                .map(|seat| self.replay.input(seat, frame))
                .collect(),
        }
    }

    /// Whether the game is over, or the replay has ended or is full.
    pub(crate) fn is_complete(&self) -> bool {
        self.latest_state().is_over() || self.replay.ending().is_some()
    }

    /// Adds one to the next frame. One that could not happen is refused, before the game sees it.
    pub(crate) fn add_seat_change(&mut self, change: SeatChange) -> Result<(), Error> {
        if change.frame != self.frames() {
            return Err(Error::BadSeatChange("it is for another frame"));
        }
        self.replay.add_seat_change(change)
    }

    /// Plays the next frame, with the seat changes that were added to it, and pushes it.
    pub(crate) fn play(&mut self, inputs: &[G::Input], events: &mut dyn FnMut(G::Event)) {
        let mut after = Arc::clone(&self.state);
        let seat_changes = self.replay.seat_changes_at(self.frames());
        play_frame(
            Arc::make_mut(&mut after),
            self.setup(),
            seat_changes,
            inputs,
            events,
        );
        self.push(inputs, after);
    }

    pub(crate) fn push(&mut self, inputs: &[G::Input], after: Arc<G>) {
        debug_assert!(!self.is_complete(), "a frame after the last");
        if after.is_over() {
            let inputs = inputs.to_vec();
            self.held_back = Some(LastFrame { inputs, after });
        } else {
            self.replay.push(inputs, &after);
            self.state = after;
        }
    }

    /// Ends the replay. A game that is over ends as finished, unless `ending` is a desync.
    /// Only the first call counts.
    pub(crate) fn finish(&mut self, ending: Ending) {
        if let Some(last) = self.held_back.take()
            && ending != Ending::Desync
        {
            self.replay.push(&last.inputs, &last.after);
            self.state = last.after;
        }
        self.replay.finish(ending, &self.state);
    }

    /// The replay as [`finish`](Self::finish) would leave it.
    pub(crate) fn replay_ended_as(&self, ending: Ending) -> Replay<G> {
        let mut copy = self.clone();
        copy.finish(ending);
        copy.replay
    }
}
