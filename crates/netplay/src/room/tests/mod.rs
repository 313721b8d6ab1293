//! Whole rooms over a simulated network, each test named for its scenario.

mod desyncs;
mod failures;
mod hostile;
mod lobby;
mod matches;
mod network;
mod quick_match;
mod rejoining;
mod spectators;
