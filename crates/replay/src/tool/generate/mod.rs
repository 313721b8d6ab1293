//! Makes up inputs and setups for any game, from a seed.
//!
//! All that is known of a game's types is that serde can read them. So `deserializer.rs` poses as
//! a data format, and answers each request for a field with a draw from `dice.rs`.

mod deserializer;
mod dice;
mod player;
mod setups;
mod values;

pub(super) use self::dice::Dice;
pub use self::{
    player::RandomPlayer,
    setups::{SetupFlags, Setups},
};
