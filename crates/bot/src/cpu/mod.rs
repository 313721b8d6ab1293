//! A bot in a seat.
//!
//! For each piece, the `driver` asks the `engine` for a choice. It makes a `plan` of the moves that
//! lead there, and spreads their `keys` over the time that its pace allows.

mod driver;
mod engine;
mod keys;
mod plan;
#[cfg(test)]
mod tests;

pub use driver::Cpu;
