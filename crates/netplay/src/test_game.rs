//! A tiny game for tests, which can be made to diverge on one peer.

use std::cell::Cell;

use serde::{Deserialize, Serialize};
use twinwell_core::{Prediction, Simulation};

/// Adds up its inputs until it has lasted as many frames as its setup says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally<const VERSION: u32 = 1, const PLAYERS: usize = 2> {
    frame: u32,
    total: u32,
    is_over: bool,
}

/// A bug in one peer's copy of the game. Frames count from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bug {
    WrongTotalAt(u32),
    EndsAt(u32),
}

thread_local!(static BUG: Cell<Option<Bug>> = const { Cell::new(None) });

/// Runs one peer's code with its bug, if it has one.
pub(crate) fn with_bug<T>(bug: Option<Bug>, run: impl FnOnce() -> T) -> T {
    BUG.set(bug);
    let result = run();
    BUG.set(None);
    result
}

impl<const VERSION: u32, const PLAYERS: usize> Simulation for Tally<VERSION, PLAYERS> {
    type Setup = u32;
    type Input = u16;
    /// Each input that is not zero.
    type Event = u16;
    const NAME: &'static str = "tally";
    const VERSION: u32 = VERSION;
    const PREDICTION: Prediction = Prediction::Nothing;
    const WINDOW_FRAMES: u32 = 20;

    fn players(_: &u32) -> usize {
        PLAYERS
    }

    fn check(frames: &u32) -> Result<(), &'static str> {
        if *frames == 0 {
            return Err("no frames");
        }
        Ok(())
    }

    fn start(_: &u32, seed: u32) -> Self {
        Self {
            frame: 0,
            total: seed,
            is_over: false,
        }
    }

    fn step(&mut self, frames: &u32, inputs: &[u16], events: &mut dyn FnMut(u16)) {
        self.frame += 1;
        for &input in inputs {
            self.total = self.total.wrapping_mul(3).wrapping_add(input.into());
            if input != 0 {
                events(input);
            }
        }

        if BUG.get() == Some(Bug::WrongTotalAt(self.frame)) {
            self.total ^= 1;
        }
        self.is_over = self.frame == *frames || BUG.get() == Some(Bug::EndsAt(self.frame));
    }

    fn is_over(&self) -> bool {
        self.is_over
    }
}
