//! The ways in which a replay can fail verification.

use twinwell_core::Simulation;

use crate::{Difference, panics::Panic};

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
        /// The first few fields that differ, with both values, or else what is wrong.
        fields: String,
        /// The fields that differ from straight playback. It is empty if serde sees no difference.
        differences: Vec<Difference>,
    },
    /// The game panicked. [`Replay::cut_at`](crate::Replay::cut_at) gives a replay that ends there.
    #[error(
        "the simulation panicked in frame {frame}{}, at {}: {message}",
        pass.circumstance(),
        location.as_deref().unwrap_or("an unknown place")
    )]
    #[non_exhaustive]
    Panic {
        /// The frame that was being played or checked. It is 0 for a panic in `start`.
        frame: u32,
        /// How the frame was being played.
        pass: Pass,
        /// What the panic said. It may quote other people's text.
        message: String,
        /// `FILE:LINE:COLUMN`, unless the program has replaced the panic hook since it first verified.
        location: Option<String>,
    },
    /// A state breaks the game's own [`invariant`](Simulation::invariant).
    #[error("frame {frame} breaks the game's invariant{}: {rule}", pass.circumstance())]
    #[non_exhaustive]
    Invariant {
        /// The first frame that breaks it.
        frame: u32,
        /// How the frame was played.
        pass: Pass,
        /// What the game says is wrong.
        rule: &'static str,
    },
}

impl Failure {
    /// The frame at which verification failed. `None` if only the ending is wrong or missing.
    pub fn frame(&self) -> Option<u32> {
        match *self {
            Self::Unfinished(_) | Self::WrongEnding => None,
            Self::Checkpoint { frame, .. }
            | Self::EndsEarly(frame)
            | Self::InputTooLarge(frame)
            | Self::NotDeterministic { frame, .. }
            | Self::Panic { frame, .. }
            | Self::Invariant { frame, .. } => Some(frame),
        }
    }

    pub(crate) fn panic(frame: u32, pass: Pass, panic: Panic) -> Self {
        Self::Panic {
            frame,
            pass,
            message: panic.message,
            location: panic.location,
        }
    }
}

#[inline]
pub(crate) fn check_invariant<G: Simulation>(
    state: &G,
    setup: &G::Setup,
    frame: u32,
    pass: Pass,
) -> Result<(), Failure> {
    let result = state.invariant(setup);
    result.map_err(|rule| Failure::Invariant { frame, pass, rule })
}

/// A way of playing a frame. Plain verification uses only the first, and the rollback check uses all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pass {
    /// With the replay's inputs, straight from the start.
    Straight,
    /// With the same inputs, from a snapshot.
    Restored,
    /// With wrong inputs, from a snapshot.
    Mispredicted,
    /// With the right inputs, from a snapshot, after the wrong ones.
    Corrected,
    /// With the state encoded and decoded before the frame.
    ThroughSerde,
}

impl Pass {
    /// Follows a frame's number in a sentence.
    fn circumstance(self) -> &'static str {
        match self {
            Self::Straight => "",
            Self::Restored => " when played again from a snapshot",
            Self::Mispredicted => " on wrongly predicted inputs",
            Self::Corrected => " after wrong predictions",
            Self::ThroughSerde => " after the state passes through serde",
        }
    }

    /// When a state differs in this pass, and what to suspect.
    pub(crate) fn with_suspects(self) -> &'static str {
        match self {
            Self::Straight | Self::Restored => {
                "when played again from a snapshot (an unseeded random draw, a clock, \
                 HashMap order, or state outside the snapshot?)"
            }
            Self::Mispredicted | Self::Corrected => {
                "after wrong predictions (state outside the snapshot?)"
            }
            Self::ThroughSerde => {
                "after the state passes through serde (a skipped field, or HashMap or HashSet order?)"
            }
        }
    }
}
