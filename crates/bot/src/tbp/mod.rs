//! The Tetris Bot Protocol, in both roles: lines of JSON over a process's standard streams.

mod client;
mod lines;
mod message;
mod process;
mod server;
mod table;
mod usage;

pub use client::{Allowance, Fault};
pub(crate) use client::{Outsider, Question};
pub use server::{ServeError, serve};
pub(crate) use usage::peak_memory_kb;
pub use usage::thread_time;

/// A command's program and arguments, split as a shell would, with no expansion.
pub(crate) fn words(command: &str) -> Result<Vec<String>, &'static str> {
    match shlex::split(command) {
        Some(words) if words.is_empty() => Err("put a command after tbp:, as in tbp:./my-bot"),
        Some(words) => Ok(words),
        None => Err("the command after tbp: has a quote that is never closed"),
    }
}
