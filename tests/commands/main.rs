//! The commands that need no network or display, run as the real binary.

#[path = "../common/mod.rs"]
mod common;

mod checking;
mod doctor;
mod exports;
mod fumens;
mod golden;
mod key;
mod mistakes;
mod playing;
mod signing;
#[cfg(target_os = "linux")]
mod stopped_exports;
