//! A match as a spectator plays it back from the players' parts.

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Replay};

use crate::{
    record::Record,
    signing::Watcher,
    stretch,
    wire::{MatchId, Part},
};

/// A match as a spectator has it so far.
pub struct Broadcast<G: Simulation> {
    id: MatchId,
    record: Record<G>,
    signatures: Watcher,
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
        Ok(Self::from_record(id, Record::new(Replay::new(header)?)))
    }

    pub(super) fn from_record(id: MatchId, record: Record<G>) -> Self {
        Self {
            id,
            record,
            signatures: Watcher::default(),
        }
    }

    pub(super) fn into_record(self) -> Record<G> {
        self.record
    }

    /// Whether it can take no more frames.
    pub(super) fn is_complete(&self) -> bool {
        self.record.is_complete()
    }

    pub(super) fn final_signatures(&self) -> usize {
        self.signatures.final_signatures()
    }

    pub(super) fn id(&self) -> MatchId {
        self.id
    }

    pub(super) fn has_ended(&self) -> bool {
        self.replay().ending().is_some()
    }

    /// A signature may come after the ending.
    pub(super) fn extend(&mut self, part: &Part) {
        self.play(part);
        if let Some(report) = &part.signatures {
            self.signatures.on_report(report, self.record.replay_mut());
        }
    }

    /// Plays the frames of a part that we do not have yet.
    fn play(&mut self, part: &Part) {
        if self.has_ended() {
            return;
        }
        let (frames, end_frame) = match stretch::new_frames(&part.stretch, &self.record) {
            Ok(new) => new,
            Err(problem) => {
                debug!("ignoring a part: {problem}");
                return;
            }
        };

        let reaches_our_last_frame = end_frame >= self.record.frames();
        for frame in frames {
            // Our game is over and the player's is not, or their seats are not ours.
            let mut seat_changes = frame.seat_changes.into_iter();
            if self.record.is_complete()
                || !seat_changes.all(|change| self.record.add_seat_change(change).is_ok())
            {
                self.finish(Ending::Desync);
                return;
            }
            self.record.play(&frame.inputs, &mut |_| {});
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
