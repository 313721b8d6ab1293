//! Games in the formats that other programs read and write: JSON scripts and fumen.
//!
//! Each format has a folder, with a reader and a writer. A writer streams, since a replay can last
//! for many hours, and the reader accepts whatever the writer can give.
//!
//! Internal to Twinwell; it may change in any release.

pub mod fumen;
pub mod script;
