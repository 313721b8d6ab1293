//! What goes over a league's websocket: ranked duels, ranked runs, and watching a match.
//!
//! None of these reads a clock or does I/O. Each is given a [`Connector`], and the time at each update.
//! They share a `line`, which keeps a connection up.

mod duel;
mod error;
mod line;
mod runs;
mod socket;
mod watching;

pub use self::{
    duel::{DuelStage, RankedDuel},
    error::LiveError,
    line::Credentials,
    runs::{RankedRuns, RunStage},
    socket::{Connector, Socket, SocketEvent},
    watching::Watching,
};
