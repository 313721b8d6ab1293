//! Makes ticks from our inputs, and checks an opponent's before their inputs are believed.

use twinwell_core::Simulation;

use super::shared::{Shared, max_lead};
use crate::wire::Tick;

/// Why no honest peer could have sent a tick.
#[derive(Debug, PartialEq)]
pub(super) enum BadTick {
    Malformed,
    AcknowledgesUnsentInputs,
    SkipsFrames,
    /// Inputs past the window would overflow our logs, and ggrs's queues.
    OutrunsWindow,
}

/// A tick with every input that this opponent lacks, and no options.
pub(super) fn next_tick<G: Simulation>(shared: &Shared<G>, opponent: usize) -> Tick<G::Input> {
    let opponent = &shared.opponents[opponent];
    let ours = &shared.inputs[shared.seat];
    let first_frame = opponent
        .acknowledged_frames
        .max(ours.first_sendable_frame());
    Tick {
        received_frames: shared.inputs[opponent.seat].frames(),
        first_frame,
        inputs: ours.changes_since(first_frame).collect(),
        timing: None,
        checksum: None,
    }
}

/// Takes a tick's inputs and acknowledgement. Returns the tick, for its options.
pub(super) fn receive_tick<G: Simulation>(
    shared: &mut Shared<G>,
    opponent: usize,
    bytes: &[u8],
) -> Result<Tick<G::Input>, BadTick> {
    let opponent = &mut shared.opponents[opponent];
    let sent_frames = shared.inputs[shared.seat].frames();
    let theirs = &mut shared.inputs[opponent.seat];

    let tick = Tick::decode(bytes, shared.id, theirs.frames()).ok_or(BadTick::Malformed)?;
    if tick.received_frames > sent_frames {
        return Err(BadTick::AcknowledgesUnsentInputs);
    }
    let known = theirs.frames().checked_sub(tick.first_frame);
    let known = known.ok_or(BadTick::SkipsFrames)?;
    let end = tick.first_frame + tick.inputs.len() as u32;
    if end > theirs.frames() && end > tick.received_frames + max_lead::<G>() {
        return Err(BadTick::OutrunsWindow);
    }

    for &change in tick.inputs.iter().skip(known as usize) {
        theirs.push_change(change);
    }
    opponent.acknowledged_frames = opponent.acknowledged_frames.max(tick.received_frames);
    Ok(tick)
}
