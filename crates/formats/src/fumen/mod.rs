//! Fumen, the diagram format that stacker players share. `code.rs` describes it.
//!
//! The `fumen` crate panics on damaged codes and writes only from a whole diagram in memory. So we
//! read and write the format ourselves, and the tests compare the results with that crate's.

mod code;
mod diagram;
mod digits;
mod pasted;
mod practice;
mod quiz;
mod read;
mod write;

pub use diagram::{Diagram, Page};
pub use pasted::is_fumen;
pub use practice::Practice;
pub use write::write;
