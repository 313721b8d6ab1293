//! Runs the real binary, each test in a home of its own.

#![allow(
    dead_code,
    unreachable_pub,
    unused_imports,
    reason = "each test file uses its own part"
)]

pub mod devtools;
mod home;
pub mod league;
mod menu;
mod namespace;
pub mod nostr;
mod process;
mod replays;
mod signed_duel;

pub use self::{
    home::{Home, TWINWELL},
    menu::select_row,
    namespace::{in_own_network, with_no_network, with_own_mounts},
    process::{Ended, Process, wait_for},
    replays::{golden, presses},
    signed_duel::SignedDuel,
};
