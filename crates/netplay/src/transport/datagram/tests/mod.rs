//! `fixture` is a simulated network. `udp` uses real sockets, on loopback.

mod delivery;
mod fixture;
mod matches;
mod meeting;
mod strangers;
mod udp;
