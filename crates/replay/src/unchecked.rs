//! Replays that hold inputs and no checksums.
//!
//! A game that panics has no last state to take a checksum of. And mending a bug may change any
//! checksum, while the replay that showed the bug should then pass.

use twinwell_core::Simulation;

use crate::{Error, Header, Replay};

// Not public API. `twinwell-netplay` records the panics of `soak` with these.
#[doc(hidden)]
impl<G: Simulation> Replay<G> {
    /// An empty replay, to be filled with `push_inputs`.
    pub fn unchecked(header: Header<G>) -> Result<Self, Error> {
        Self::with_checkpoints(header, u32::MAX)
    }

    /// The frames so far, unfinished, to be continued with `push_inputs`.
    #[must_use]
    pub fn without_checksums(&self) -> Self {
        Self {
            checkpoint_frames: u32::MAX,
            checkpoints: Vec::new(),
            ..self.branch(self.frames, self.header.origin)
        }
    }
}
