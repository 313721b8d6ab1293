//! The desktop platform: matchbox's WebRTC, on a thread of its own.
//!
//! `browser` exports the same items.

mod connection;
mod runner;
mod socket;
mod tcp;
mod tls;

pub(super) use self::{
    connection::{Connection, check_webrtc_is_available},
    runner::{Runner, sleep},
    socket::Socket,
};
