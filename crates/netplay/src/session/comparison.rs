//! Compares the players' games.
//!
//! During play, ticks carry a checksum every so many frames. The frames after the last of
//! those decide the match, so a checkpoint compares them as it closes.

use tracing::debug;
use twinwell_core::Simulation;

use super::{history::CHECKSUM_INTERVAL_FRAMES, shared::Shared};
use crate::wire::{Checkpoint, FrameChecksum};

/// The checksum to send, if the frame that was just confirmed is one that the players compare.
pub(super) fn due_checksum<G: Simulation>(shared: &Shared<G>) -> Option<FrameChecksum> {
    let frame = shared.record.frames();
    let checksum = shorten(shared.history.checksum_after(frame)?);
    Some(FrameChecksum { frame, checksum })
}

/// Keeps an opponent's checksum until we have confirmed its frame too.
pub(super) fn keep_checksum<G: Simulation>(
    shared: &mut Shared<G>,
    opponent: usize,
    theirs: FrameChecksum,
) {
    let can_be_confirmed = theirs.frame <= shared.own_frames();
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
            && let Some(ours) = shared.history.checksum_after(theirs.frame)
        {
            if shorten(ours) != theirs.checksum {
                return Some(theirs.frame);
            }
            opponent.agreed_frames = opponent.agreed_frames.max(theirs.frame);
        }
    }
    let opponents = shared.opponents.iter();
    let agreed_frames = opponents.fold(confirmed_frames, |frames, opponent| {
        frames.min(opponent.agreed_frames)
    });
    shared.history.on_agreed(agreed_frames);
    None
}

fn shorten(checksum: u64) -> u32 {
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
    let Some(ours) = shared.history.state_after(theirs.frames, &shared.record) else {
        // If they are ahead, they compare their game with our checkpoint instead.
        debug!(
            our_frames,
            theirs.frames, "we do not hold the frame of an opponent's checkpoint"
        );
        return None;
    };
    let differs = ours.checksum() != theirs.checksum || ours.is_over() != theirs.is_over;
    differs.then_some(theirs.frames)
}
