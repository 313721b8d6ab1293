//! A load generator: how much delay a league adds to live ranked matches, on one core.
//!
//! The real server has one core, and all the players share another. They are bots that play real
//! matches, so the server pairs, checks, plays and saves them as it really would.
//! Its peer is the relay in the same process, which passes as many packets on without reading them.
//!
//! A delay runs from just before a player sends a tick until its opponent has read it. So it includes
//! the players' own sockets, and the server adds less than that.
//!
//! A number on the command line replaces the count of matches.

#[cfg(target_os = "linux")]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/league/common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod load;
#[cfg(target_os = "linux")]
mod network;
#[cfg(target_os = "linux")]
mod players;

fn main() {
    #[cfg(target_os = "linux")]
    if std::thread::available_parallelism().is_ok_and(|cores| cores.get() >= 2) {
        let matches = std::env::args().find_map(|word| word.parse().ok());
        return load::run(matches.unwrap_or(300));
    }
    println!("This benchmark needs Linux, and two cores.");
}
