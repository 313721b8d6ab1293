//! Runs work that plays the game, and gives up on it if the game never returns.
//!
//! A thread cannot be stopped. So one that hangs is left to spin until the program exits.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

/// As much as a main thread usually has.
const STACK_BYTES: usize = 8 << 20;

pub(super) struct Watched<T> {
    /// The last result that the work reported.
    pub(super) latest: Option<T>,
    pub(super) has_hung: bool,
}

/// `work` is given a function by which to report each result as it gets it.
pub(super) fn watch<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce(&dyn Fn(T)) + Send + 'static,
) -> Result<Watched<T>, String> {
    let (sender, results) = mpsc::channel();
    let report = move |result| {
        // Nobody is left to hear once the limit has passed.
        let _ = sender.send(result);
    };
    let spawned = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || work(&report));
    spawned.map_err(|error| format!("cannot start a thread: {error}"))?;

    let deadline = Instant::now() + limit;
    let mut latest = None;
    loop {
        match results.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(result) => latest = Some(result),
            Err(why) => {
                let has_hung = why == RecvTimeoutError::Timeout;
                return Ok(Watched { latest, has_hung });
            }
        }
    }
}
