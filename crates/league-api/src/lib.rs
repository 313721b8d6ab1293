//! What a league and its clients say to each other: the JSON of its HTTP API, and the messages of
//! its websocket.
//!
//! Internal to Twinwell; it may change in any release. The JSON itself only grows.

pub mod http;
pub mod live;
pub mod ranked;

/// Raise this only for a change that the other end cannot skip.
pub const PROTOCOL_VERSION: u32 = 1;
