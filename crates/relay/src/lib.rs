//! The signalling server: it introduces peers by matchbox's protocol, and carries no game traffic.
//!
//! `server` accepts connections, `routes` answers their HTTP requests, `client` serves one websocket,
//! and `rooms` knows who is where.
//!
//! Internal to Twinwell; it may change in any release.

mod client;
mod options;
mod rooms;
mod routes;
mod server;

pub use options::{DEFAULT_MAX_CONNECTIONS, DEFAULT_PORT, Options};
pub use server::Relay;
