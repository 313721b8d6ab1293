//! The running hash of a match, which is what gets signed.
//!
//! It covers inputs, and not the file's bytes. So other checkpoints, packing or extra sections
//! leave a signature valid. Like the file, it takes only the inputs that differ from their prediction.

use serde::Serialize;
use sha2::{Digest, Sha256};
use twinwell_core::Simulation;

use crate::{Replay, seat_change::seat_changes_within};

#[derive(Clone)]
pub(super) struct Chain {
    preamble: [u8; 32],
    /// How many frames it has taken in.
    frames: u32,
    /// One for each seat.
    inputs: Vec<Sha256>,
    seat_changes: Sha256,
}

impl Chain {
    pub(super) fn new(encoded_preamble: &[u8], seats: usize) -> Self {
        Self {
            preamble: Sha256::digest(encoded_preamble).into(),
            frames: 0,
            inputs: vec![Sha256::new(); seats],
            seat_changes: Sha256::new(),
        }
    }

    pub(super) fn preamble_hash(&self) -> [u8; 32] {
        self.preamble
    }

    /// Moves to the point after so many of the replay's frames. Going back starts it again.
    pub(super) fn seek<G: Simulation>(&mut self, replay: &Replay<G>, frames: u32) {
        if frames < self.frames {
            self.frames = 0;
            self.inputs.fill(Sha256::new());
            self.seat_changes = Sha256::new();
        }
        for (seat, hash) in self.inputs.iter_mut().enumerate().take(replay.seats()) {
            for change in replay.changes_within(seat, self.frames..frames) {
                take_in(hash, &(change.frame, change.input));
            }
        }
        for change in seat_changes_within(&replay.seat_changes, self.frames..frames) {
            take_in(&mut self.seat_changes, change);
        }
        self.frames = frames;
    }

    /// The hash of the frames so far, and of the replay's ending if that is asked for.
    pub(super) fn digest<G: Simulation>(&self, replay: &Replay<G>, with_ending: bool) -> [u8; 32] {
        let mut hash = Sha256::new();
        hash.update(self.preamble);
        take_in(&mut hash, &self.frames);
        for part in self.inputs.iter().chain([&self.seat_changes]) {
            hash.update(part.clone().finalize());
        }
        let end = if with_ending { replay.end } else { None };
        take_in(&mut hash, &end.map(|end| (end.ending, end.checksum)));
        hash.finalize().into()
    }
}

/// Bincode says where each value ends, so values in a row need no separators.
fn take_in(hash: &mut Sha256, value: &impl Serialize) {
    // An input that cannot be encoded cannot be saved or sent either, so nobody checks its hash.
    hash.update(twinwell_codec::encode(value).unwrap_or_default());
}
