//! The relay server. It introduces peers by matchbox's protocol, and carries packets between those
//! that ask for it.
//!
//! `server` accepts connections, `routes` answers their HTTP requests, `client` serves one websocket,
//! and `rooms` knows who is where. `protocol` has the messages. Every carried packet passes through
//! `Membership::carry` in `rooms`.
//!
//! Internal to Twinwell; it may change in any release.

mod addresses;
mod client;
mod limits;
mod lock;
mod metrics;
mod options;
mod outbox;
mod protocol;
mod refusal;
mod rooms;
mod routes;
mod server;

pub use options::{DEFAULT_MAX_BYTES_PER_SECOND, DEFAULT_MAX_CONNECTIONS, DEFAULT_PORT, Options};
pub use server::Relay;
