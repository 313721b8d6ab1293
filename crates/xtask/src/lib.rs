//! What the `golden` program and the chore that runs it on other processors both need to know.
//!
//! Bare WebAssembly cannot print, so `golden` reports by its exit status. If all is well, that is the
//! number of replays that it verified.

pub struct Golden {
    pub path: &'static str,
    pub bytes: &'static [u8],
}

pub const GOLDEN: &[Golden] = include!(concat!(env!("OUT_DIR"), "/golden.rs"));

/// The exit status if the bots play otherwise than on other processors.
pub const BOTS_DIFFER: usize = 99;
/// The exit status if the first replay fails. Each later replay has the next number.
pub const FIRST_REPLAY_FAILS: usize = 100;
