//! The names that messages give to a match and to a setup.

/// A random number that the creator gives each match, so that a late message is not taken for one
/// about the next match.
pub(crate) type MatchId = u32;

/// The SHA-256 of an encoded `Simulation::Setup`.
pub(crate) type SetupHash = [u8; 32];
