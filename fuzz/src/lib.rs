//! What each fuzz target checks.
//!
//! Every module's `check` gives arbitrary bytes to a parser, and then uses what it accepts as the
//! game would. It panics if a promise is broken, and returns whether the bytes were accepted.

// An ordinary build has no use for any of this.
#![cfg(any(test, feature = "libfuzzer"))]

pub mod link;
pub mod replay;
pub mod script;
pub mod settings;
pub mod tetrio;
pub mod wire;

#[cfg(test)]
fn frozen(name: &str) -> Vec<u8> {
    std::fs::read(std::path::Path::new("../frozen/v1").join(name)).unwrap()
}
