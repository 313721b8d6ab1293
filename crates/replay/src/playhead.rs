//! Playing a replay forwards, and seeking in it with the help of snapshots.

use twinwell_core::Simulation;

use crate::{Replay, seat_change::play_frame, snapshots::Snapshots};

/// A position in a replay, which plays forwards and seeks both ways.
///
/// Every call takes the replay that it was made from. That replay may grow meanwhile, as a
/// spectator's does.
#[derive(Clone)]
pub struct Playhead<G: Simulation> {
    cursor: Cursor<G>,
    snapshots: Snapshots<G>,
}

impl<G: Simulation> Playhead<G> {
    /// The memory that [`new`](Self::new) allows for snapshots: 64 MiB, or 16 MiB in WebAssembly.
    pub const DEFAULT_BUDGET_BYTES: usize = if cfg!(target_family = "wasm") {
        16 << 20
    } else {
        64 << 20
    };

    /// Starts before the first frame.
    pub fn new(replay: &Replay<G>) -> Self {
        Self::with_budget(replay, Self::DEFAULT_BUDGET_BYTES)
    }

    /// Starts before the first frame, and allows this much memory for snapshots.
    ///
    /// They are 32 frames apart while that fits, and further apart when it does not. With a budget
    /// of 0, every seek backwards plays from the start. A state's memory on the heap is judged from
    /// what serde sees, so spare capacity and skipped fields there do not count.
    pub fn with_budget(replay: &Replay<G>, budget_bytes: usize) -> Self {
        let cursor = Cursor::new(replay);
        let mut snapshots = Snapshots::new(budget_bytes);
        snapshots.on_frame(0, &cursor.state);
        Self { cursor, snapshots }
    }

    /// How many frames have been played.
    pub fn frame(&self) -> u32 {
        self.cursor.frame
    }

    /// The state after those frames.
    pub fn state(&self) -> &G {
        &self.cursor.state
    }

    /// Plays one frame. Returns its inputs, or `None` at the end.
    pub fn step(
        &mut self,
        replay: &Replay<G>,
        events: &mut dyn FnMut(G::Event),
    ) -> Option<&[G::Input]> {
        if !self.cursor.step(replay, events) {
            return None;
        }
        self.snapshots
            .on_frame(self.cursor.frame, &self.cursor.state);
        Some(&self.cursor.inputs)
    }

    /// Moves to the state after `frame` frames, or to the end. It plays on from the nearest snapshot.
    /// Seeking backwards a frame at a time takes only a few steps a frame, on average.
    pub fn seek(&mut self, replay: &Replay<G>, frame: u32) {
        let target = frame.min(replay.frames);
        let is_backwards = target < self.cursor.frame;
        if is_backwards {
            self.snapshots.turn_back_at(target);
        }
        match self.snapshots.nearest(target) {
            Some(nearest) if is_backwards || nearest.frame > self.cursor.frame => {
                self.cursor = Cursor::at(replay, nearest.frame, G::clone(&nearest.state));
            }
            None if is_backwards => self.cursor = Cursor::new(replay),
            _ => {}
        }
        if is_backwards {
            while let Some(stop) = self.snapshots.next_trail_frame(self.cursor.frame, target) {
                self.play_until(replay, stop);
                self.snapshots.add_to_trail(stop, &self.cursor.state);
            }
        }
        self.play_until(replay, target);
    }

    fn play_until(&mut self, replay: &Replay<G>, frame: u32) {
        while self.cursor.frame < frame {
            self.step(replay, &mut |_| {});
        }
    }
}

/// Forward-only playback, which keeps no history.
#[derive(Clone)]
pub(crate) struct Cursor<G: Simulation> {
    pub(crate) frame: u32,
    pub(crate) state: G,
    /// Those of the frame last played.
    pub(crate) inputs: Vec<G::Input>,
    /// For each seat, the index of its first change that has not been played.
    next_change: Vec<usize>,
}

impl<G: Simulation> Cursor<G> {
    pub(crate) fn new(replay: &Replay<G>) -> Self {
        Self::at(replay, 0, replay.header.start())
    }

    fn at(replay: &Replay<G>, frame: u32, state: G) -> Self {
        let mut inputs = Vec::new();
        let mut next_change = Vec::new();
        for (seat, changes) in replay.changes.iter().enumerate() {
            inputs.push(match frame {
                0 => G::Input::default(),
                _ => replay.input(seat, frame - 1),
            });
            next_change.push(changes.partition_point(|change| change.frame < frame));
        }
        Self {
            frame,
            state,
            inputs,
            next_change,
        }
    }

    /// Plays one frame. Returns `false` at the end.
    #[inline]
    pub(crate) fn step(&mut self, replay: &Replay<G>, events: &mut dyn FnMut(G::Event)) -> bool {
        if self.frame >= replay.frames {
            return false;
        }
        let seats = self
            .inputs
            .iter_mut()
            .zip(&mut self.next_change)
            .zip(&replay.changes);
        for ((input, next), changes) in seats {
            *input = match changes.get(*next) {
                Some(change) if change.frame == self.frame => {
                    *next += 1;
                    change.input
                }
                _ => G::PREDICTION.after(*input),
            };
        }
        let seat_changes = replay.seat_changes_at(self.frame);
        play_frame(
            &mut self.state,
            &replay.header.setup,
            seat_changes,
            &self.inputs,
            events,
        );
        self.frame += 1;
        true
    }
}
