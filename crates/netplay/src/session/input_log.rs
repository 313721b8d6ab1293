//! One seat's latest inputs, and the prediction for those that have yet to come.

use std::collections::VecDeque;

use twinwell_codec::is_same_input;
use twinwell_core::Simulation;
use twinwell_replay::Replay;

use crate::wire::MAX_TICK_FRAMES;

/// More than any seat's inputs can reach past the confirmed frames, even a joiner's blank ones.
const KEPT_FRAMES: usize = 320;

pub(crate) struct InputLog<G: Simulation> {
    latest: VecDeque<Entry<G::Input>>,
    /// How many frames have an input.
    frames: u32,
}

struct Entry<I> {
    input: I,
    /// Whether it differs from its prediction.
    is_change: bool,
}

impl<G: Simulation> InputLog<G> {
    /// Starts with a seat's last inputs in a replay.
    pub(crate) fn after(replay: &Replay<G>, seat: usize) -> Self {
        let mut log = Self {
            latest: VecDeque::new(),
            frames: replay.frames().saturating_sub(KEPT_FRAMES as u32),
        };
        while log.frames < replay.frames() {
            log.push(replay.input(seat, log.frames));
        }
        log
    }

    pub(crate) fn frames(&self) -> u32 {
        self.frames
    }

    pub(crate) fn push(&mut self, input: G::Input) {
        let is_change = !is_same_input(&input, &self.prediction());
        self.push_change(is_change.then_some(input));
    }

    /// Adds blank inputs, until so many frames have one.
    pub(crate) fn fill_until(&mut self, frames: u32) {
        while self.frames < frames {
            self.push(G::Input::default());
        }
    }

    /// `None` adds the predicted input.
    pub(crate) fn push_change(&mut self, change: Option<G::Input>) {
        let entry = Entry {
            input: change.unwrap_or_else(|| self.prediction()),
            is_change: change.is_some(),
        };
        if self.latest.len() == KEPT_FRAMES {
            self.latest.pop_front();
        }
        self.latest.push_back(entry);
        self.frames += 1;
    }

    /// A recent frame's input, or its prediction if it has not come.
    pub(crate) fn get(&self, frame: u32) -> G::Input {
        match self.latest.get(self.index(frame)) {
            Some(entry) => entry.input,
            None => self.prediction(),
        }
    }

    /// The inputs from a recent frame on.
    pub(crate) fn since(&self, frame: u32) -> impl Iterator<Item = G::Input> {
        self.entries_since(frame).map(|entry| entry.input)
    }

    /// The same, with `None` for each that equals its prediction.
    pub(crate) fn changes_since(&self, frame: u32) -> impl Iterator<Item = Option<G::Input>> {
        let entries = self.entries_since(frame);
        entries.map(|entry| entry.is_change.then_some(entry.input))
    }

    /// The earliest frame that a tick can start at and still reach the last.
    pub(crate) fn first_sendable_frame(&self) -> u32 {
        self.frames.saturating_sub(MAX_TICK_FRAMES as u32)
    }

    fn prediction(&self) -> G::Input {
        match self.latest.back() {
            Some(last) => G::PREDICTION.after(last.input),
            None => G::Input::default(),
        }
    }

    fn entries_since(&self, frame: u32) -> impl Iterator<Item = &Entry<G::Input>> {
        self.latest
            .range(self.index(frame).min(self.latest.len())..)
    }

    fn index(&self, frame: u32) -> usize {
        let oldest = self.frames - self.latest.len() as u32;
        let index = frame.checked_sub(oldest);
        index.expect("no peer may run further ahead than the log is long") as usize
    }
}
