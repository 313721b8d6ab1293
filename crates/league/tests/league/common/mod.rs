//! What the tests share: a fresh database, a league on it, a client, and results to store.

mod database;
pub(crate) mod duelist;
mod http;
mod node;
mod process;
pub(crate) mod samples;
pub(crate) mod wire;

pub(crate) use self::{
    database::Database,
    http::{Answer, Client, SignedIn, encoded, new_key},
    node::Node,
    process::{Process, command},
};
