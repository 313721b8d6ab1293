//! The desktop platform: matchbox's WebRTC, on a thread of its own.
//!
//! `browser` exports the same items.

mod connection;
mod probe_stun;
mod probe_turn;
mod runner;
mod socket;
mod stun;
mod tcp;
mod tls;

pub(super) use self::{
    connection::{Connection, check_webrtc_is_available},
    probe_stun::probe_stun,
    probe_turn::probe_turn,
    runner::{Runner, sleep},
    socket::Socket,
};
