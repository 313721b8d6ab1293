//! The latest confirmed frames, to compare with an opponent's and to put in a desync report.

use std::collections::VecDeque;

use twinwell_core::Simulation;

/// More than a peer can be behind by, plus the frames that a desync report shows.
pub(super) const HISTORY_FRAMES: usize = 160;

/// One frame's inputs, and the state that they led to.
pub(super) struct Frame<G: Simulation> {
    pub(super) inputs: Vec<G::Input>,
    pub(super) after: G,
}

/// Frames count from 1 here: frame `n` leads to the state after `n` frames.
pub(super) struct History<G: Simulation> {
    latest: VecDeque<Frame<G>>,
    frames: u32,
}

impl<G: Simulation> History<G> {
    pub(super) fn new() -> Self {
        Self {
            latest: VecDeque::new(),
            frames: 0,
        }
    }

    /// How many frames have been pushed.
    pub(super) fn frames(&self) -> u32 {
        self.frames
    }

    pub(super) fn push(&mut self, frame: Frame<G>) {
        if self.latest.len() == HISTORY_FRAMES {
            self.latest.pop_front();
        }
        self.latest.push_back(frame);
        self.frames += 1;
    }

    /// `None` if that frame is too old, or yet to come.
    pub(super) fn get(&self, number: u32) -> Option<&Frame<G>> {
        let age = self.frames.checked_sub(number)?;
        self.latest.iter().rev().nth(age as usize)
    }
}
