//! Reading files within a limit, and writing them without losing what was there.
//!
//! Internal to Twinwell; it may change in any release.

mod read;
mod write;

pub use read::{read_at_most, read_file_at_most};
pub use write::{Replacement, write_atomically};
