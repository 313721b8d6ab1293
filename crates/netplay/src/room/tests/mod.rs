//! Whole rooms over a simulated network, each test named for its scenario.

mod desyncs;
mod drop_in;
mod effects;
mod failures;
mod heavy;
mod hostile;
mod lobby;
mod matches;
mod messages;
mod network;
mod pacing;
mod party;
mod quick_match;
mod rejoining;
#[cfg(feature = "signing")]
mod signing;
mod spectators;
