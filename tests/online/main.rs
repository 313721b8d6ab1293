//! Real processes, a real relay and real WebRTC, each test in a network namespace of its own.

#[path = "../common/mod.rs"]
mod common;

mod demo;
mod joining;
mod leaving;
mod lobbies;
mod matches;
mod peers;
mod rejoining;
mod signing;
