//! The transport for real play: WebRTC data channels, straight from peer to peer.
//!
//! From the game to the network:
//!
//! - `handle` is [`WebRtc`], which the game holds. It talks to one background task through queues.
//! - `mesh` is that task. It learns from a relay who is in the room, and starts a `peer` for each.
//! - `matchbox` and `nostr` talk to the two kinds of relay. Both carry the `signal`s that peers
//!   exchange in order to connect.
//! - `peer` runs two connections to one peer, and `failover` chooses which of them carries traffic.
//! - `platform` is `native` or `browser`: connections, websockets, timers, and what runs the task.
//! - `doctor` tests the same servers outside any room. Each test is a `probe`.
//!
//! Peers share no connection, so one peer's failure ends no other's.

mod clock;
mod dial;
pub mod doctor;
mod event;
mod failover;
mod handle;
mod matchbox;
mod mesh;
mod nostr;
mod peer;
#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native/mod.rs")]
mod platform;
mod probe;
mod signal;
mod task;
mod websocket;

pub use handle::WebRtc;
