//! Online play with rollback for any [`Simulation`](twinwell_core::Simulation).
//!
//! A [`Room`] meets the other players over a [`Transport`] (usually [`WebRtc`]), agrees on a setup
//! and a seed, and then runs a [`Session`]: ggrs rollback, time sync, and a replay that comes out
//! the same on every peer. A player who crashes can [rejoin](Room::rejoin). If the game's
//! [`seating`](twinwell_core::Simulation::seating) allows it, players leave and join while the rest play on.
//!
//! Only transports do I/O, and nothing else reads a clock, so [`soak`] can
//! play whole matches over a simulated network at full speed.
//!
//! It runs on the desktop and in a browser (`wasm32-unknown-unknown`), and the two play each other.
//!
//! The other transports are [`Udp`] for a local network, [`DatagramTransport`] for a network of your
//! own such as Steam's, and [`MemoryNetwork`] for tests.
//!
//! All features are on by default. `webrtc` adds [`WebRtc`], `nostr` lets its peers meet on Nostr
//! relays, `signing` lets players who have keys sign their matches, and `tool` adds the module of that name.
//!
//! Each decision is a [`tracing`] event at the debug level. The events hold no room code, password
//! or peer's address.

#![warn(missing_docs)]
#![cfg_attr(not(feature = "webrtc"), allow(rustdoc::broken_intra_doc_links))]

mod effects;
mod error;
mod outbox;
mod pacing;
mod ping;
mod random;
mod record;
mod room;
mod session;
mod signing;
pub mod soak;
mod stretch;
#[cfg(test)]
mod test_game;
mod timer;
#[cfg(feature = "tool")]
pub mod tool;
mod transport;
mod wire;
#[doc(hidden)]
mod witness;

pub use effects::{Effect, EffectStatus};
pub use error::Error;
pub use pacing::Pacing;
pub use room::{Broadcast, GameMessage, Member, MemberId, Profile, Queue, Room, Stage};
pub use session::{Certainty, Session, Stats, Ticket, Turn};
#[cfg(not(target_family = "wasm"))]
pub use transport::Udp;
#[cfg(feature = "webrtc")]
pub use transport::{Address, Via, WebRtc};
pub use transport::{
    Advice, Channel, Conditions, DatagramTransport, Datagrams, Impaired, Incoming, Memory,
    MemoryNetwork, PeerId, Route, Transport,
};
// Shared with Twinwell's other crates, and not part of the public API.
#[doc(hidden)]
pub use transport::Detail;
#[doc(hidden)]
#[cfg(feature = "webrtc")]
pub use transport::{WebSocket, WebSocketEvent, doctor};
#[doc(hidden)]
pub use {
    session::Witnessed,
    witness::{Hold, PlayedFrame, Verdict, Witness},
};

/// Compiles the examples of the manual's pages.
#[cfg(all(doctest, feature = "webrtc"))]
#[doc = include_str!("../../../docs/sessions.md")]
#[doc = include_str!("../../../docs/transports.md")]
struct Pages;
