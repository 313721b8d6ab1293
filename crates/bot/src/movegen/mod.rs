//! Move generation: where a piece can lock, and by which keys.
//!
//! There are two generators. `flood` finds the landings on many boards at once, with vector
//! instructions, and serves the search. `paths` goes one move at a time by the simulation's own
//! rules, and finds the keys to the landing that was chosen. The tests hold the two to each other.

pub(crate) mod descent;
pub(crate) mod flood;
pub(crate) mod grid;
mod kicks;
mod landing;
pub(crate) mod lanes;
mod paths;
mod perft;
pub(crate) mod shapes;
pub(crate) mod spins;
#[cfg(test)]
mod tests;
mod turns;

pub(crate) use landing::{Choice, Landing};
pub(crate) use paths::{Move, Mover, PieceState, can_sonic_drop};
pub use perft::perft;
