//! The confirmed part of a match, as a player or a spectator keeps it.
//!
//! A replay whose game is over names a winner, whatever its ending says. But the peers' games may
//! have diverged since they last compared checksums. So the frame that ends the game is held back
//! until the verdict, and a desync leaves it out.

use twinwell_core::Simulation;
use twinwell_replay::{Ending, Replay};

pub(crate) struct Record<G: Simulation> {
    replay: Replay<G>,
    /// The state after the replay's frames.
    state: G,
    held_back: Option<LastFrame<G>>,
}

struct LastFrame<G: Simulation> {
    inputs: Vec<G::Input>,
    after: G,
}

impl<G: Simulation> Record<G> {
    pub(crate) fn new(replay: Replay<G>) -> Self {
        debug_assert_eq!(replay.frames(), 0);
        let state = replay.header().start();
        Self {
            replay,
            state,
            held_back: None,
        }
    }

    pub(crate) fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    pub(crate) fn setup(&self) -> &G::Setup {
        &self.replay.header().setup
    }

    pub(crate) fn seats(&self) -> usize {
        self.replay.header().names.len()
    }

    /// The state after the replay's frames.
    pub(crate) fn state(&self) -> &G {
        &self.state
    }

    /// The state after every frame that was pushed, including one that is held back.
    pub(crate) fn latest_state(&self) -> &G {
        self.held_back
            .as_ref()
            .map_or(&self.state, |frame| &frame.after)
    }

    /// How many frames were pushed, including one that is held back.
    pub(crate) fn frames(&self) -> u32 {
        self.replay.frames() + u32::from(self.held_back.is_some())
    }

    /// Whether the game is over, or the replay has ended or is full.
    pub(crate) fn is_complete(&self) -> bool {
        self.latest_state().is_over() || self.replay.ending().is_some()
    }

    pub(crate) fn push(&mut self, inputs: &[G::Input], after: &G) {
        debug_assert!(!self.is_complete(), "a frame after the last");
        if after.is_over() {
            self.held_back = Some(LastFrame {
                inputs: inputs.to_vec(),
                after: after.clone(),
            });
        } else {
            self.replay.push(inputs, after);
            self.state.clone_from(after);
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
}
