//! Scripts: a game as JSON that lists timed keys. `docs/replays.md` describes the fields.
//!
//! `read.rs` parses a script into the types of `schema.rs`, and `play.rs` makes a replay of them.
//! `write.rs` goes the other way.

mod any_case;
mod limits;
mod play;
mod read;
mod schema;
mod values;
mod write;

pub use read::{run, run_file};
pub use write::write;
