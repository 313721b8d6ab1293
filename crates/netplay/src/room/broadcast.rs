//! A match as a spectator plays it back from the players' parts.

use tracing::debug;
use twinwell_codec::decode;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Replay};

use crate::{
    record::Record,
    wire::{MatchId, Part},
};

/// A match as a spectator has it so far.
pub struct Broadcast<G: Simulation> {
    id: MatchId,
    record: Record<G>,
}

impl<G: Simulation> Broadcast<G> {
    /// The frames received. Once it has an ending, it is the replay that the players have.
    pub fn replay(&self) -> &Replay<G> {
        self.record.replay()
    }

    /// The state after those frames.
    pub fn state(&self) -> &G {
        self.record.state()
    }

    /// `header` is a replay file, of which only the header is used.
    pub(super) fn new(id: MatchId, header: &[u8]) -> Result<Self, twinwell_replay::Error> {
        let header = Replay::<G>::from_bytes(header)?.header().clone();
        Ok(Self {
            id,
            record: Record::new(Replay::new(header)?),
        })
    }

    pub(super) fn id(&self) -> MatchId {
        self.id
    }

    pub(super) fn has_ended(&self) -> bool {
        self.replay().ending().is_some()
    }

    /// Plays the frames of a part that we do not have yet.
    pub(super) fn extend(&mut self, part: &Part) {
        if self.has_ended() {
            return;
        }
        let Some(known) = self.record.frames().checked_sub(part.first_frame) else {
            debug!("ignoring a part that skips frames");
            return;
        };
        let Some(inputs) = decode::<Vec<G::Input>>(&part.inputs) else {
            debug!("ignoring a part whose inputs are malformed");
            return;
        };

        let frames = inputs.chunks_exact(self.record.seats());
        let reaches_our_last_frame = known as usize <= frames.len();
        for inputs in frames.skip(known as usize) {
            if self.record.is_complete() {
                // Our game is over, and the player's is not.
                self.finish(Ending::Desync);
                return;
            }
            let mut after = self.record.state().clone();
            after.step(self.record.setup(), inputs, &mut |_| {});
            self.record.push(inputs, &after);
        }

        if let Some(end) = part.end {
            let has_diverged =
                reaches_our_last_frame && end.checksum != self.record.latest_state().checksum();
            self.finish(if has_diverged {
                Ending::Desync
            } else {
                end.ending
            });
        }
    }

    pub(super) fn finish(&mut self, ending: Ending) {
        if !self.has_ended() {
            self.record.finish(ending);
            debug!(ending = ?self.replay().ending(), "the watched match has ended");
        }
    }
}
