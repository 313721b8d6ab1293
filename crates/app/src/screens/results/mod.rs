//! The card that follows a game, on this machine or online.

mod card;
mod table;
mod verdict;

pub(super) use card::{Choice, Rating, Results};
