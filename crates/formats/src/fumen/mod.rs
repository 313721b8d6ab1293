//! Fumen, the diagram format that stacker players share. `code.rs` describes it.
//!
//! The `fumen` crate panics on damaged codes and writes only from a whole diagram in memory. So we
//! read and write the format ourselves, and the tests compare the results with that crate's.

mod code;
mod read;
mod write;

pub use read::{is_fumen, to_setup};
pub use write::write;
