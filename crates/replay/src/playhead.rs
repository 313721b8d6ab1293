//! Playing a replay forwards, and seeking in it with the help of snapshots.

use twinwell_core::Simulation;

use crate::{Replay, seat_change::play_frame};

const SNAPSHOT_FRAMES: u32 = 1024;

/// A position in a replay, which plays forwards and seeks both ways.
///
/// Every call takes the replay that it was made from. That replay may grow meanwhile, as a
/// spectator's does.
#[derive(Clone)]
pub struct Playhead<G: Simulation> {
    cursor: Cursor<G>,
    /// The state at each multiple of `SNAPSHOT_FRAMES` reached so far.
    snapshots: Vec<G>,
}

impl<G: Simulation> Playhead<G> {
    /// Starts before the first frame.
    pub fn new(replay: &Replay<G>) -> Self {
        let cursor = Cursor::new(replay);
        Self {
            snapshots: vec![cursor.state.clone()],
            cursor,
        }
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
        if self.cursor.frame == self.snapshots.len() as u32 * SNAPSHOT_FRAMES {
            self.snapshots.push(self.cursor.state.clone());
        }
        Some(&self.cursor.inputs)
    }

    /// Moves to the state after `frame` frames, or to the end. Within what has been played
    /// before, that takes at most 1,024 steps.
    pub fn seek(&mut self, replay: &Replay<G>, frame: u32) {
        let index = ((frame / SNAPSHOT_FRAMES) as usize).min(self.snapshots.len() - 1);
        let snapshot_frame = index as u32 * SNAPSHOT_FRAMES;
        let is_on_the_way = (snapshot_frame..=frame).contains(&self.cursor.frame);
        if !is_on_the_way {
            self.cursor = Cursor::at(replay, snapshot_frame, self.snapshots[index].clone());
        }
        while self.cursor.frame < frame.min(replay.frames) {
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
