//! A replay in a form that is easy to edit: every seat's input in every frame.

use std::ops::Range;

use twinwell_core::Simulation;

use crate::{Error, Header, Replay, SeatChange, seat_change::seat_changes_within};

#[derive(Clone)]
pub(super) struct Script<G: Simulation> {
    pub(super) header: Header<G>,
    /// For each seat, an input for each frame.
    pub(super) inputs: Vec<Vec<G::Input>>,
    /// In frame order. An edit may leave some that cannot happen, which `to_replay` skips.
    pub(super) seat_changes: Vec<SeatChange>,
}

impl<G: Simulation> Script<G> {
    pub(super) fn new(header: Header<G>) -> Self {
        Self {
            inputs: vec![Vec::new(); header.names.len()],
            header,
            seat_changes: Vec::new(),
        }
    }

    /// A replay's first `frames` frames, or all that it has.
    pub(super) fn of(replay: &Replay<G>, frames: u32) -> Self {
        let frames = 0..frames.min(replay.frames());
        let mut script = Self::new(replay.header().clone());
        for (seat, inputs) in script.inputs.iter_mut().enumerate() {
            inputs.extend(frames.clone().map(|frame| replay.input(seat, frame)));
        }
        script.seat_changes = seat_changes_within(replay.seat_changes(), frames).to_vec();
        script
    }

    pub(super) fn frames(&self) -> usize {
        self.inputs[0].len()
    }

    /// Removes frames. Their joins and leaves move to the frame that follows them.
    pub(super) fn remove(&mut self, frames: Range<usize>) {
        for inputs in &mut self.inputs {
            inputs.drain(frames.clone());
        }
        for change in &mut self.seat_changes {
            let removed_before =
                (change.frame as usize).clamp(frames.start, frames.end) - frames.start;
            change.frame -= removed_before as u32;
        }
    }

    /// Removes the frames from this one on, with their joins and leaves.
    pub(super) fn truncate(&mut self, frames: usize) {
        for inputs in &mut self.inputs {
            inputs.truncate(frames);
        }
        self.seat_changes
            .retain(|change| (change.frame as usize) < frames);
    }

    /// A replay with no checksums and no ending.
    pub(super) fn to_replay(&self) -> Result<Replay<G>, Error> {
        let mut replay = Replay::unchecked(self.header.clone())?;
        let mut is_taken = vec![true; self.inputs.len()];
        for &seat in &self.header.empty_seats {
            is_taken[seat] = false;
        }

        let mut inputs = Vec::new();
        for frame in 0..self.frames() as u32 {
            for change in seat_changes_within(&self.seat_changes, frame..frame + 1) {
                if replay.add_seat_change(change.clone()).is_ok() {
                    is_taken[change.seat] = change.joiner.is_some();
                }
            }
            inputs.clear();
            for (seat, &is_taken) in is_taken.iter().enumerate() {
                inputs.push(if is_taken {
                    self.inputs[seat][frame as usize]
                } else {
                    G::Input::default()
                });
            }
            replay.push_inputs(&inputs);
        }
        Ok(replay)
    }
}
