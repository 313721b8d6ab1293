//! One file for each command. It holds the command's flags, and a `run` method that does its work.
//!
//! clap makes the help from the doc comments on a command's struct and on its fields. To add a
//! command, write its file, then list it here, in `arguments.rs` and in `main.rs`.

pub(crate) mod arena;
pub(crate) mod bot;
pub(crate) mod bot_match;
pub(crate) mod completions;
pub(crate) mod demo;
pub(crate) mod doctor;
pub(crate) mod duel;
pub(crate) mod export;
pub(crate) mod fuzz;
pub(crate) mod host;
pub(crate) mod info;
pub(crate) mod key;
pub(crate) mod perft;
pub(crate) mod play;
pub(crate) mod relay;
pub(crate) mod run;
pub(crate) mod seed;
pub(crate) mod share;
pub(crate) mod soak;
pub(crate) mod spectate;
pub(crate) mod title;
pub(crate) mod verify;
pub(crate) mod watch;
