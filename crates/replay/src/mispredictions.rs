//! Divides a replay into rollback windows, and makes up wrong inputs for each.
//!
//! They depend only on the replay. So a failure on wrong inputs can be made into a replay later,
//! from its frame alone.

use std::ops::Range;

use twinwell_core::{Mulberry32, Simulation};

use crate::Replay;

pub(crate) struct Mispredictions<'a, G: Simulation> {
    replay: &'a Replay<G>,
    rng: Mulberry32,
    window: Range<u32>,
    /// Every seat's input for each frame of the window in turn.
    inputs: Vec<G::Input>,
    /// Where in the replay each of those is, or `None` for the default input.
    picks: Vec<Option<&'a G::Input>>,
    is_seat_empty: Vec<bool>,
}

impl<'a, G: Simulation> Mispredictions<'a, G> {
    pub(crate) fn new(replay: &'a Replay<G>) -> Self {
        Self {
            replay,
            rng: Mulberry32::new(replay.header.seed),
            window: 0..0,
            inputs: Vec::new(),
            picks: Vec::new(),
            is_seat_empty: replay.occupants(0).iter().map(Option::is_none).collect(),
        }
    }

    /// Moves to the next window, and returns its frames, counting from 0.
    pub(crate) fn next_window(&mut self) -> Option<Range<u32>> {
        let start = self.window.end;
        if start == self.replay.frames {
            return None;
        }
        let length = 1 + self.rng.below(G::WINDOW_FRAMES);
        self.window = start..self.replay.frames.min(start.saturating_add(length));
        for frame in self.window.clone() {
            self.pick_wrong_inputs(frame);
        }
        // They lie all over the replay. In a loop of their own, the waits for memory overlap.
        let default = G::Input::default();
        let picked = self.picks.drain(..).map(|pick| *pick.unwrap_or(&default));
        self.inputs.clear();
        self.inputs.extend(picked);
        Some(self.window.clone())
    }

    /// The wrong inputs for a frame of the current window.
    pub(crate) fn inputs(&self, frame: u32) -> &[G::Input] {
        let seats = self.replay.seats();
        &self.inputs[(frame - self.window.start) as usize * seats..][..seats]
    }

    /// For each seat, either the default input or one that it played at some other moment.
    fn pick_wrong_inputs(&mut self, frame: u32) {
        for change in self.replay.seat_changes_at(frame) {
            self.is_seat_empty[change.seat] = change.joiner.is_none();
        }
        for (changes, &is_empty) in self.replay.changes.iter().zip(&self.is_seat_empty) {
            let index = self.rng.below(2 * changes.len() as u32) as usize;
            let change = changes.get(index).filter(|_| !is_empty);
            self.picks.push(change.map(|change| &change.input));
        }
    }
}
