//! A benchmark: the share of frames that stall in duels over real WebRTC, on a bad link.

#![allow(unreachable_pub, reason = "these modules are shared with tests")]

#[cfg(target_os = "linux")]
mod bridge;
#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the browser's tests use the rest")]
#[path = "../browser/chromium.rs"]
mod chromium;
#[cfg(target_os = "linux")]
#[path = "../common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod measured_duels;

fn main() {
    #[cfg(target_os = "linux")]
    measured_duels::run();
    #[cfg(not(target_os = "linux"))]
    println!("This benchmark needs Linux network namespaces.");
}
