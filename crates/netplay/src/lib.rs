//! Online play with rollback for any [`Simulation`](twinwell_core::Simulation).
//!
//! A [`Room`] meets the other players over a [`Transport`] (usually [`WebRtc`]), agrees on a setup
//! and a seed, and then runs a [`Session`]: ggrs rollback, time sync, and a replay that comes out
//! the same on every peer. Only transports do I/O, and nothing else reads a clock, so [`soak`] can
//! play whole matches over a simulated network at full speed.
//!
//! It runs on the desktop and in a browser (`wasm32-unknown-unknown`), and the two play each other.
//!
//! Each decision is a [`tracing`] event at the debug level. The events hold no room code, password
//! or peer's address.

#![warn(missing_docs)]

mod error;
mod random;
mod record;
mod room;
mod session;
pub mod soak;
#[cfg(test)]
mod test_game;
mod timer;
mod transport;
mod wire;

pub use error::Error;
pub use room::{Broadcast, Member, Profile, Room};
pub use session::{Certainty, Session, Stats, Turn};
// Shared with Twinwell's other crates, and not part of the public API.
pub use transport::{Address, Channel, Conditions, Impaired, Incoming, PeerId, Transport, WebRtc};
#[doc(hidden)]
pub use transport::{Loopback, Memory, doctor};
