//! The Tetris Bot Protocol (TBP): lines of JSON over a process's standard streams.
//!
//! The protocol calls the game the frontend. `client` is the frontend's side, which seats another
//! program. `server` is the bot's side, which offers one of ours to another frontend.

mod client;
mod command;
mod fault;
mod lines;
mod message;
mod process;
mod server;
mod state;
mod usage;

pub use client::Allowance;
pub(crate) use client::{Client, Timing};
pub(crate) use command::BotCommand;
pub use fault::Fault;
pub use server::{ServeError, serve};
pub(crate) use usage::peak_memory_kb;
pub use usage::thread_time;
