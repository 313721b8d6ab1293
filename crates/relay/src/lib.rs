//! The relay server. It introduces peers by matchbox's protocol, and carries packets between those
//! that ask for it.
//!
//! `service` accepts connections, `routes` answers their HTTP requests, `client` serves one websocket,
//! and `rooms` knows who is where. `protocol` has the messages. Every carried packet passes through
//! `Membership::carry` in `rooms`. `server` runs a relay alone, and the league runs one beside its own
//! routes.
//!
//! Internal to Twinwell; it may change in any release.

mod addresses;
mod caller;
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
mod service;

pub use caller::{Caller, SocketPermit};
pub use metrics::{Census, METRICS_CONTENT_TYPE};
pub use options::{DEFAULT_MAX_BYTES_PER_SECOND, DEFAULT_MAX_CONNECTIONS, DEFAULT_PORT, Options};
pub use routes::serve_file;
pub use server::{Relay, own_addresses};
pub use service::Service;
