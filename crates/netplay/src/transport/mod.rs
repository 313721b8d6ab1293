//! How bytes reach other peers.
//!
//! `interface` defines [`Transport`]. `webrtc` implements it for real play, `memory` and `loopback`
//! implement it within one process, and `impaired` adds delay and loss to any of them. `address`
//! says where to meet, and is made of a `room_code`, `relays`, `ice` servers and whom to `trust`.
//! `failover` chooses among the paths to a peer, within what the player's `via` allows.

mod address;
pub(crate) mod failover;
mod ice;
mod impaired;
mod interface;
mod loopback;
mod memory;
mod relays;
mod room_code;
#[cfg(test)]
mod tests;
mod trust;
mod via;
mod webrtc;

pub use address::Address;
pub use impaired::{Conditions, Impaired};
pub use interface::{Advice, Channel, Detail, Incoming, PeerId, Route, Transport};
pub use loopback::Loopback;
pub use memory::Memory;
pub use via::Via;
pub use webrtc::{WebRtc, doctor};
