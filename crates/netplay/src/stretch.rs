//! Confirmed frames on their way from one peer's record to another's.
//!
//! Spectators and joining players follow a match by these. So does a player who lacks the last inputs
//! of someone who crashed just as the game ended.

use std::ops::Range;

use twinwell_codec::{InputBytes, decode};
use twinwell_core::Simulation;
use twinwell_replay::{SeatChange, seat_changes_within};

use crate::{
    record::Record,
    wire::{Stretch, to_bytes},
};

/// More than the largest inputs of every seat take, in as many frames as a tick holds.
pub(crate) const MAX_BYTES: usize = 70_000;

/// What decides one frame.
pub(crate) struct FrameInputs<G: Simulation> {
    pub(crate) inputs: Vec<G::Input>,
    pub(crate) seat_changes: Vec<SeatChange>,
}

/// As many of these frames as it takes to reach `max_bytes`, and the frame after the last of them.
pub(crate) fn take<G: Simulation>(
    record: &Record<G>,
    frames: Range<u32>,
    max_bytes: usize,
) -> (Stretch, u32) {
    let mut inputs = Vec::new();
    let mut bytes = 0;
    let mut end = frames.start;
    while end < frames.end && bytes < max_bytes {
        let frame_inputs = record.inputs(end);
        bytes += to_bytes(&frame_inputs).len();
        inputs.extend(frame_inputs);
        end += 1;
    }
    let seat_changes = seat_changes_within(record.replay().seat_changes(), frames.start..end);
    let stretch = Stretch {
        first_frame: frames.start,
        inputs: to_bytes(&inputs),
        seat_changes: seat_changes.to_vec(),
    };
    (stretch, end)
}

/// The frames that come after the record's last, and the frame at which the stretch ends.
pub(crate) fn new_frames<G: Simulation>(
    stretch: &Stretch,
    record: &Record<G>,
) -> Result<(Vec<FrameInputs<G>>, u32), &'static str> {
    if stretch.first_frame > record.frames() {
        return Err("it skips frames");
    }
    if stretch.inputs.len() > MAX_BYTES {
        return Err("it is too long");
    }
    let inputs: Vec<G::Input> = decode(&stretch.inputs).ok_or("its inputs are malformed")?;
    if inputs.iter().any(|input| InputBytes::of(input).is_none()) {
        return Err("an input is too long");
    }
    if !stretch.seat_changes.is_sorted_by_key(|change| change.frame) {
        return Err("its seat changes are out of order");
    }

    let mut frames = Vec::new();
    let mut frame = stretch.first_frame;
    for inputs in inputs.chunks_exact(record.seats()) {
        if frame >= record.frames() {
            frames.push(FrameInputs {
                inputs: inputs.to_vec(),
                seat_changes: seat_changes_within(&stretch.seat_changes, frame..frame + 1).to_vec(),
            });
        }
        frame += 1;
    }
    Ok((frames, frame))
}
