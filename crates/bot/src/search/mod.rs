//! Choosing a placement.
//!
//! `classic` looks at one piece only. The other levels share `beam_search`, which goes one piece
//! deeper with each layer: `expand` tries every placement from the best positions so far,
//! `evaluate` scores the results, and `beam` keeps the best of those. All of it is in integers, so
//! every machine chooses alike.

mod beam;
mod beam_search;
pub(crate) mod classic;
mod evaluate;
mod expand;
mod position;
mod slots;
mod style;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use beam_search::Search;
pub use style::Style;
pub use weights::Weights;
