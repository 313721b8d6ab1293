//! How bytes reach other peers.
//!
//! `interface` defines [`Transport`]. `webrtc` implements it for the internet, and `memory` within
//! one process. `datagram` implements it over any unreliable network, such as `udp`. `impaired` adds
//! delay and loss to any of them.
//!
//! The rest serves WebRTC. `address` says where to meet, and is made of a `room_code`, `relays`,
//! `ice` servers and whom to `trust`. `failover` chooses among the paths to a peer, within what the
//! player's `via` allows.

#[cfg(feature = "webrtc")]
mod address;
mod datagram;
// `soak` uses most of it, and only WebRTC the rest.
#[cfg_attr(not(feature = "webrtc"), allow(dead_code))]
pub(crate) mod failover;
#[cfg(feature = "webrtc")]
mod ice;
mod impaired;
mod interface;
mod memory;
#[cfg(feature = "webrtc")]
mod relays;
#[cfg(feature = "webrtc")]
mod room_code;
#[cfg(all(test, not(target_family = "wasm")))]
mod tests;
#[cfg(feature = "webrtc")]
mod trust;
#[cfg(not(target_family = "wasm"))]
mod udp;
#[cfg(feature = "webrtc")]
mod via;
#[cfg(feature = "webrtc")]
mod webrtc;

#[cfg(feature = "webrtc")]
pub use address::Address;
pub use datagram::{DatagramTransport, Datagrams};
pub use impaired::{Conditions, Impaired};
pub use interface::{Advice, Channel, Detail, Incoming, PeerId, Route, Transport};
pub use memory::{Memory, MemoryNetwork};
#[cfg(not(target_family = "wasm"))]
pub use udp::Udp;
#[cfg(feature = "webrtc")]
pub use via::Via;
#[cfg(feature = "webrtc")]
pub use webrtc::{WebRtc, WebSocket, WebSocketEvent, doctor};
