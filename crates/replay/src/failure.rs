//! The ways in which a replay can fail verification.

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
    /// This frame has an input that no file can store.
    #[error("an input of frame {0} is past the limit of 64 bytes an input, so it cannot be saved")]
    InputTooLarge(u32),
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
