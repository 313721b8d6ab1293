//! The signalling server: it introduces peers by matchbox's protocol, and carries no game traffic.
//!
//! Internal to Twinwell; it may change in any release.

mod client;
mod rooms;
mod server;

pub use server::{DEFAULT_MAX_CONNECTIONS, DEFAULT_PORT, Options, Relay};
