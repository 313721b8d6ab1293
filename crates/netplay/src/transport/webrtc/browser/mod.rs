//! The browser platform: the browser's own WebRTC and websockets, on the page's thread.
//!
//! `native` exports the same items.

mod connection;
mod handshake;
mod listener;
mod probe;
mod runner;
mod socket;

pub(super) use self::{
    connection::{Connection, check_webrtc_is_available},
    probe::{probe_stun, probe_turn},
    runner::{Runner, sleep},
    socket::Socket,
};
