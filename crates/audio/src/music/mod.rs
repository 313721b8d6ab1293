//! The soundtrack: a [`Mood`] sets the level, and the sequencer plays that level's arrangement.

mod arrangement;
mod mood;
pub(crate) mod score;
mod sequencer;

pub use mood::Mood;
pub(crate) use mood::Section;
pub(crate) use sequencer::Sequencer;
