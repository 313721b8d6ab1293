//! The database. One set of queries runs on both SQLite and PostgreSQL.
//!
//! `database` has the [`Store`] and its transactions, and each other file adds the queries for one
//! subject. Keep to what both databases take: `$1` for a parameter, `i64` for every integer, and 0
//! or 1 for a flag.

mod backup;
mod blocks;
mod database;
mod duels;
mod error;
mod history;
mod leaderboards;
mod listing;
mod live_matches;
mod location;
mod matches;
mod moderation;
mod nodes;
mod paging;
mod players;
mod profiles;
mod queue;
mod replays;
mod rows;
mod runs;
mod search;
mod secrets;
mod sessions;

pub use self::{
    blocks::MAX_BLOCKS,
    database::{Store, Transaction},
    duels::FinishedDuel,
    error::{Error, Result},
    leaderboards::Board,
    location::Location,
    moderation::Voided,
    paging::Paging,
    players::{Account, PlayerId},
    replays::{MAX_SHARED_BYTES, MAX_SHARES, ReplayKind, StoredReplay},
    runs::{FinishedRun, RunRecord, StoredRun},
};
pub(crate) use self::{
    live_matches::{Orphan, Progress, Venue},
    nodes::NODE_LIFE_SECONDS,
    queue::Candidate,
};
