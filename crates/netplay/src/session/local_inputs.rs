//! The local player's latest inputs.

use std::collections::VecDeque;

use twinwell_core::Simulation;

use super::history::HISTORY_FRAMES;

pub(super) struct LocalInputs<G: Simulation> {
    latest: VecDeque<G::Input>,
    /// How many frames have an input.
    frames: u32,
}

impl<G: Simulation> LocalInputs<G> {
    /// The game's input delay is made of blank frames at the start, so ggrs adds none of its own.
    pub(super) fn new() -> Self {
        const { assert!(G::INPUT_DELAY_FRAMES <= 8, "the input delay is 0 to 8") };
        let blanks = vec![G::Input::default(); G::INPUT_DELAY_FRAMES as usize];
        Self {
            latest: blanks.into(),
            frames: G::INPUT_DELAY_FRAMES,
        }
    }

    /// How many inputs the player has given. ggrs has been handed as many.
    pub(super) fn given(&self) -> u32 {
        self.frames - G::INPUT_DELAY_FRAMES
    }

    pub(super) fn push(&mut self, input: G::Input) {
        if self.latest.len() == HISTORY_FRAMES {
            self.latest.pop_front();
        }
        self.latest.push_back(input);
        self.frames += 1;
    }

    /// The input that the delay has just let through.
    pub(super) fn due(&self) -> G::Input {
        self.latest[self.latest.len() - 1 - G::INPUT_DELAY_FRAMES as usize]
    }

    /// The frame of the first of [`latest`](Self::latest).
    pub(super) fn first_frame(&self) -> u32 {
        self.frames - self.latest.len() as u32
    }

    pub(super) fn latest(&self) -> &VecDeque<G::Input> {
        &self.latest
    }
}
