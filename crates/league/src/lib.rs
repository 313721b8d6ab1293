//! The league server: ranked duels, leaderboards and short links, with a relay on the same port.
//!
//! `server` starts a node and puts its routes together. Every handler gets a [`League`], which has
//! the [`store`] and the options. `api` is the HTTP API, and `ratings` and `names` have the rules.
//!
//! Internal to Twinwell; it may change in any release.

mod api;
mod challenges;
pub mod clock;
pub mod ids;
mod league;
mod live;
mod metrics;
pub mod names;
mod operator;
mod options;
mod pages;
mod rate_limits;
pub mod ratings;
mod server;
mod status;
pub mod store;
mod uploads;
mod web;

pub use league::League;
pub use operator::Task;
pub use options::Options;
pub use server::Server;
