//! Compares the players' games, and shares what a desync report needs.
//!
//! During play, ticks carry a checksum every `CHECKSUM_INTERVAL_FRAMES`. The frames after the last of
//! those decide the match, so a checkpoint compares them as it closes.

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::Moment;

use super::shared::Shared;
use crate::{
    Transport,
    wire::{Checkpoint, FrameChecksum, MAX_MESSAGE_BYTES, Message},
};

const CHECKSUM_INTERVAL_FRAMES: u32 = 20;
/// How far back a report goes. Lost checksums can hide a desync for an interval or two.
const REPORTED_FRAMES: u32 = 3 * CHECKSUM_INTERVAL_FRAMES;
pub(super) const MAX_MOMENTS: usize = REPORTED_FRAMES as usize + 1;
/// Leaves room for the rest of the message.
const MAX_MOMENT_BYTES: usize = MAX_MESSAGE_BYTES - 16;

/// The checksum to send, if the frame that was just confirmed is one that the players compare.
pub(super) fn due_checksum<G: Simulation>(shared: &Shared<G>) -> Option<FrameChecksum> {
    let frame = shared.record.frames();
    let is_due = frame.is_multiple_of(CHECKSUM_INTERVAL_FRAMES);
    is_due.then(|| FrameChecksum {
        frame,
        checksum: short_checksum(shared.record.latest_state()),
    })
}

/// Keeps an opponent's checksum until we have confirmed its frame too.
pub(super) fn keep_checksum<G: Simulation>(
    shared: &mut Shared<G>,
    opponent: usize,
    theirs: FrameChecksum,
) {
    let can_be_confirmed = theirs.frame <= shared.inputs[shared.seat].frames();
    if can_be_confirmed && theirs.frame.is_multiple_of(CHECKSUM_INTERVAL_FRAMES) {
        shared.opponents[opponent].unchecked.get_or_insert(theirs);
    }
}

/// Compares the kept checksums whose frames are now confirmed. Returns a frame that differs.
pub(super) fn find_desync<G: Simulation>(shared: &mut Shared<G>) -> Option<u32> {
    let confirmed_frames = shared.record.frames();
    for opponent in &mut shared.opponents {
        if let Some(theirs) = opponent
            .unchecked
            .take_if(|theirs| theirs.frame <= confirmed_frames)
            && let Some(ours) = shared.history.get(theirs.frame)
            && short_checksum(&ours.after) != theirs.checksum
        {
            return Some(theirs.frame);
        }
    }
    None
}

fn short_checksum<G: Simulation>(state: &G) -> u32 {
    let checksum = state.checksum();
    (checksum >> 32) as u32 ^ checksum as u32
}

pub(super) fn checkpoint<G: Simulation>(shared: &Shared<G>, is_last: bool) -> Checkpoint {
    let state = shared.record.latest_state();
    Checkpoint {
        match_id: shared.id,
        frames: shared.record.frames(),
        checksum: state.checksum(),
        is_over: state.is_over(),
        is_last,
    }
}

/// The frame by which our game differs from an opponent's checkpoint, if it does.
pub(super) fn contradicted_frame<G: Simulation>(
    shared: &Shared<G>,
    theirs: Checkpoint,
) -> Option<u32> {
    let our_frames = shared.record.frames();
    if theirs.frames > our_frames && shared.record.latest_state().is_over() {
        return Some(our_frames);
    }
    let Some(frame) = shared.history.get(theirs.frames) else {
        // If they are ahead, they compare their game with our checkpoint instead.
        debug!(
            our_frames,
            theirs.frames, "we do not hold the frame of an opponent's checkpoint"
        );
        return None;
    };
    let ours = &frame.after;
    let differs = ours.checksum() != theirs.checksum || ours.is_over() != theirs.is_over;
    differs.then_some(theirs.frames)
}

/// Sends our states up to a desync to the opponents, and returns them.
pub(super) fn share_moments<G: Simulation>(
    shared: &Shared<G>,
    desync_frame: u32,
    transport: &mut dyn Transport,
) -> Vec<Moment> {
    let match_id = shared.id;
    let mut moments = Vec::new();
    for number in desync_frame.saturating_sub(REPORTED_FRAMES)..=desync_frame {
        let Some(frame) = shared.history.get(number) else {
            continue;
        };
        let moment = Moment::new(number, &frame.inputs, &frame.after);
        let json = serde_json::to_string(&moment).expect("a moment holds only JSON values");
        if json.len() < MAX_MOMENT_BYTES {
            shared.tell_opponents(&Message::Moment { match_id, json }, transport);
        } else {
            debug!(
                frame = number,
                "a state is too large to send, so only our own report has it"
            );
        }
        moments.push(moment);
    }
    shared.tell_opponents(
        &Message::Desync {
            match_id,
            frame: desync_frame,
        },
        transport,
    );
    moments
}
