//! The transport for real play: WebRTC data channels from peer to peer, or the relay's websocket.
//!
//! From the game to the network:
//!
//! - `handle` is [`WebRtc`], which the game holds. It talks to one background task through queues.
//! - `mesh` is that task. It learns from a relay who is in the room, and keeps a `link` to each.
//! - `signalling` keeps us on the relay, and `pairing` is its queue for a quick match. `matchbox` and
//!   `nostr` talk to the two kinds of relay. Both carry the `signal`s by which peers connect.
//! - A `link` has the relay's path and two `direct` connections, which live in `slots` and are made in
//!   `attempts`. The transport's `failover` chooses which path carries traffic.
//! - `platform` is `native` or `browser`: connections, websockets, timers, and what runs the task.
//! - `doctor` tests the same servers outside any room. Each test is a `probe`.
//! - `plain_socket` lends the platform's websocket to the league's client.
//!
//! Peers share no connection, so one peer's failure ends no other's.

mod attempts;
mod clock;
mod dial;
mod direct;
pub mod doctor;
mod ended_links;
mod event;
mod handle;
mod link;
mod matchbox;
mod mesh;
#[cfg_attr(not(feature = "nostr"), path = "without_nostr.rs")]
mod nostr;
mod pairing;
mod plain_socket;
#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native/mod.rs")]
mod platform;
mod probe;
mod signal;
mod signalling;
mod slots;
mod task;
mod websocket;

pub use handle::WebRtc;
pub use plain_socket::{WebSocket, WebSocketEvent};
