//! What a bot's choices have cost.

use std::time::Duration;

/// What a bot has spent on its choices so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// Placements scored. An outside bot counts its own.
    pub nodes: u64,
    /// An outside bot's moves that keys could not make, so that `classic` chose instead.
    pub misses: u32,
    /// An outside bot's processor time since it was ready, where the system tells.
    pub process_time: Option<Duration>,
    /// Of the whole process that it thinks in.
    pub peak_memory_kb: Option<u64>,
}
