//! How bytes reach other peers.
//!
//! `interface` defines [`Transport`]. `webrtc` implements it for real play, `memory` and `loopback`
//! implement it within one process, and `impaired` adds delay and loss to any of them. `address`
//! says where to meet, and is made of a `room_code`, `relays`, `ice` servers and whom to `trust`.
//! `failover` chooses among the paths to a peer, within what the player's `via` allows.

#[cfg(feature = "webrtc")]
mod address;
// `soak` uses most of it, and only WebRTC the rest.
#[cfg_attr(not(feature = "webrtc"), allow(dead_code))]
pub(crate) mod failover;
#[cfg(feature = "webrtc")]
mod ice;
mod impaired;
mod interface;
mod loopback;
mod memory;
#[cfg(feature = "webrtc")]
mod relays;
#[cfg(feature = "webrtc")]
mod room_code;
#[cfg(test)]
mod tests;
#[cfg(feature = "webrtc")]
mod trust;
#[cfg(feature = "webrtc")]
mod via;
#[cfg(feature = "webrtc")]
mod webrtc;

#[cfg(feature = "webrtc")]
pub use address::Address;
pub use impaired::{Conditions, Impaired};
pub use interface::{Advice, Channel, Detail, Incoming, PeerId, Route, Transport};
pub use loopback::Loopback;
pub use memory::{Memory, MemoryNetwork};
#[cfg(feature = "webrtc")]
pub use via::Via;
#[cfg(feature = "webrtc")]
pub use webrtc::{WebRtc, doctor};
