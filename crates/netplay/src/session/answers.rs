//! The steps of closing a match, and what an opponent has answered to them.

use twinwell_replay::{Ending, Moment};

use crate::wire::{Checkpoint, Reason};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    AwaitingCloses,
    AwaitingCheckpoints,
    AwaitingMoments,
    AwaitingStates,
    /// We have signed this ending. The replay gets it along with the others' signatures.
    AwaitingSignatures(Ending),
    /// The replay has its ending. We stay only until the others have theirs.
    Decided,
}

/// What one opponent has told us.
#[derive(Clone, Default)]
pub(super) struct Answers {
    /// From its `Close`.
    pub(super) reason: Option<Reason>,
    /// The latest.
    pub(super) checkpoint: Option<Checkpoint>,
    pub(super) moments: Vec<Moment>,
    pub(super) has_sent_all_moments: bool,
    /// In a desync whose moments lack it: the first frame that differs, and our encoded state there.
    pub(super) sent_state: Option<(u32, Vec<u8>)>,
    /// Its own.
    pub(super) state: Option<(u32, Vec<u8>)>,
    pub(super) has_signed_ending: bool,
    /// It has its verdict, or has left for good.
    pub(super) needs_nothing: bool,
    /// It has left or missed a deadline, so our verdict does not wait for it.
    pub(super) is_lost: bool,
    /// It has rejoined after a crash, and gets the replay once that has its ending.
    pub(super) needs_match: bool,
}

impl Answers {
    pub(super) fn are_in_for(&self, step: Step) -> bool {
        match step {
            Step::AwaitingCloses => self.reason.is_some(),
            Step::AwaitingCheckpoints => {
                self.checkpoint.is_some_and(|checkpoint| checkpoint.is_last)
            }
            Step::AwaitingMoments => self.has_sent_all_moments,
            Step::AwaitingStates => self.sent_state.is_none() || self.state.is_some(),
            Step::AwaitingSignatures(_) => self.has_signed_ending,
            Step::Decided => self.needs_nothing,
        }
    }
}
