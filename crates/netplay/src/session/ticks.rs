//! Makes ticks from our inputs, and checks an opponent's before their inputs are believed.

use twinwell_core::Simulation;

use super::shared::Shared;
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
    let acknowledged_frames = shared.opponents[opponent].acknowledged_frames;
    let mut tick = tick_of(shared, &shared.own.seats, acknowledged_frames);
    tick.received_frames = shared.frames_from(opponent);
    tick
}

/// Takes a tick's inputs and acknowledgement. Returns the tick, for its options.
pub(super) fn receive_tick<G: Simulation>(
    shared: &mut Shared<G>,
    opponent: usize,
    bytes: &[u8],
) -> Result<Tick<G::Input>, BadTick> {
    let tick = decode(shared, opponent, bytes)?;
    if tick.received_frames > shared.own_frames() {
        return Err(BadTick::AcknowledgesUnsentInputs);
    }
    take_inputs(shared, opponent, &tick, tick.received_frames)?;
    let acknowledged_frames = &mut shared.opponents[opponent].acknowledged_frames;
    *acknowledged_frames = tick.received_frames.max(*acknowledged_frames);
    Ok(tick)
}

/// The last inputs that we have from this opponent, for the others when it is dropped.
pub(super) fn last_inputs_of<G: Simulation>(shared: &Shared<G>, opponent: usize) -> Vec<u8> {
    tick_of(shared, &shared.opponents[opponent].participant.seats, 0).encode(shared.id)
}

/// Takes what another peer has of this opponent's inputs. Returns the frame at which that ends.
pub(super) fn receive_last_inputs_of<G: Simulation>(
    shared: &mut Shared<G>,
    opponent: usize,
    bytes: &[u8],
) -> Result<u32, BadTick> {
    let tick = decode(shared, opponent, bytes)?;
    take_inputs(shared, opponent, &tick, shared.own_frames())?;
    Ok(tick.end_frame())
}

/// These seats' inputs from a frame on, or as many of the last as a tick holds.
fn tick_of<G: Simulation>(shared: &Shared<G>, seats: &[usize], from_frame: u32) -> Tick<G::Input> {
    let first_frame = from_frame.max(shared.inputs[seats[0]].first_sendable_frame());
    let changes = |&seat: &usize| shared.inputs[seat].changes_since(first_frame).collect();
    Tick {
        received_frames: first_frame,
        first_frame,
        inputs: seats.iter().map(changes).collect(),
        timing: None,
        checksum: None,
    }
}

fn decode<G: Simulation>(
    shared: &Shared<G>,
    opponent: usize,
    bytes: &[u8],
) -> Result<Tick<G::Input>, BadTick> {
    let seats = shared.opponents[opponent].participant.seats.len();
    Tick::decode(bytes, shared.id, seats, shared.frames_from(opponent)).ok_or(BadTick::Malformed)
}

/// `frames_from_us` is the most of our inputs that the opponent can have had.
fn take_inputs<G: Simulation>(
    shared: &mut Shared<G>,
    opponent: usize,
    tick: &Tick<G::Input>,
    frames_from_us: u32,
) -> Result<(), BadTick> {
    let held_frames = shared.frames_from(opponent);
    if tick.end_frame() <= held_frames {
        return Ok(());
    }
    let known = held_frames.checked_sub(tick.first_frame);
    let known = known.ok_or(BadTick::SkipsFrames)?;
    if tick.end_frame() > frames_from_us + shared.pacing.max_lead() {
        return Err(BadTick::OutrunsWindow);
    }

    let seats = &shared.opponents[opponent].participant.seats;
    for (&seat, changes) in seats.iter().zip(&tick.inputs) {
        for &change in changes.iter().skip(known as usize) {
            shared.inputs[seat].push_change(change);
        }
    }
    Ok(())
}
