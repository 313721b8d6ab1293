use twinwell_core::Simulation;

use crate::{Ending, Replay, playhead::Cursor, probe::Probe};

/// Why a replay failed verification. A frame number counts the frames played.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// It has no ending, though all that it holds is consistent.
    #[error(
        "unfinished: it stops after frame {0} with no ending, so the game was killed or the file cut short"
    )]
    Unfinished(u32),
    /// The simulation no longer gives a stored checksum.
    #[error(
        "the checkpoint at frame {frame} does not match; the last good one is at frame {last_good}"
    )]
    #[non_exhaustive]
    Checkpoint {
        /// The first bad checkpoint.
        frame: u32,
        /// The one before it.
        last_good: u32,
    },
    /// The game ends before the replay does.
    #[error("the game ends at frame {0}, but the replay goes on")]
    EndsEarly(u32),
    /// The stored ending is not how the game stands.
    #[error("the stored result is not how the game stands after its last frame")]
    WrongEnding,
    /// The same inputs gave another state.
    #[error("frame {frame} differs {when}: {fields}")]
    #[non_exhaustive]
    NotDeterministic {
        /// The first frame that differs.
        frame: u32,
        /// What was done to the state, and what to suspect.
        when: &'static str,
        /// The fields that differ, with both values.
        fields: String,
    },
}

impl<G: Simulation> Replay<G> {
    /// Plays the replay, checking every checksum and the result. Returns the last state.
    pub fn verify(&self) -> Result<G, Failure> {
        let mut cursor = Cursor::new(self);
        let mut last_good = 0;
        let stored =
            self.checkpoints.iter().zip(1..).map(|(&sum, n)| (n * self.checkpoint_frames, sum));
        for (frame, checksum) in stored {
            self.play_until(frame, &mut cursor)?;
            if cursor.state.checksum() as u32 != checksum {
                return Err(Failure::Checkpoint { frame, last_good });
            }
            last_good = frame;
        }
        self.play_until(self.frames, &mut cursor)?;
        let (ending, checksum) = self.end.ok_or(Failure::Unfinished(self.frames))?;
        if cursor.state.checksum() != checksum {
            Err(Failure::Checkpoint { frame: self.frames, last_good })
        } else if cursor.state.is_over() != (ending == Ending::Finished) {
            Err(Failure::WrongEnding)
        } else {
            Ok(cursor.state)
        }
    }

    /// Like [`verify`](Self::verify), but first does all that rollback does to a state: restores
    /// snapshots, plays wrong predictions before the right inputs, and takes it through serde.
    /// That finds state outside the snapshot, and names the first field that it affects.
    pub fn verify_with_rollback(&self) -> Result<G, Failure> {
        Probe::new(self).run()?;
        self.verify()
    }

    fn play_until(&self, frame: u32, cursor: &mut Cursor<G>) -> Result<(), Failure> {
        while cursor.frame < frame {
            if cursor.state.is_over() {
                return Err(Failure::EndsEarly(cursor.frame));
            }
            cursor.step(self, &mut |_| {});
        }
        Ok(())
    }
}
