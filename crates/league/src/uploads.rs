//! Checks a replay that someone wants to share: reads it, plays it, and checks its signatures.
//!
//! That takes up to a second, so it is done off the async threads, and one at a time.

use std::sync::Arc;

use axum::body::Bytes;
use tokio::sync::Semaphore;
use twinwell_core::Simulation;
use twinwell_replay::{Replay, signing::Signatures};
use twinwell_sim::Game;

pub(crate) const MAX_UPLOAD_BYTES: usize = 4 << 20;
const MAX_HOURS: u32 = 12;
const MAX_FRAMES: u32 = MAX_HOURS * 60 * 60 * Game::FRAMES_PER_SECOND;
/// With the one that is being checked.
const MAX_WAITING: usize = 16;

#[derive(Debug, thiserror::Error)]
pub(crate) enum UploadError {
    #[error("the league is busy checking other replays; try again soon")]
    Busy,
    #[error("a shared replay can be at most {MAX_HOURS} hours long")]
    TooLong,
    #[error("the replay cannot be shared: {0}")]
    Bad(String),
}

pub(crate) struct UploadChecker {
    places: Semaphore,
    turn: Arc<Semaphore>,
}

impl UploadChecker {
    pub(crate) fn new() -> Self {
        Self {
            places: Semaphore::new(MAX_WAITING),
            turn: Arc::new(Semaphore::new(1)),
        }
    }

    pub(crate) async fn check(&self, file: Bytes) -> Result<(), UploadError> {
        let _place = self.places.try_acquire().map_err(|_| UploadError::Busy)?;
        let turn = self.turn.clone().acquire_owned().await;
        let checking = tokio::task::spawn_blocking(move || {
            // The thread keeps the turn, even if the uploader hangs up.
            let _turn = turn;
            check(&file)
        });
        checking.await.map_err(|_| bad("playing it failed"))?
    }
}

fn check(file: &[u8]) -> Result<(), UploadError> {
    let replay = Replay::<Game>::from_bytes(file).map_err(bad)?;
    if replay.frames() > MAX_FRAMES {
        return Err(UploadError::TooLong);
    }
    replay.verify().map_err(bad)?;
    Signatures::read(&replay).map_err(bad)?;
    Ok(())
}

fn bad(reason: impl ToString) -> UploadError {
    UploadError::Bad(twinwell_text::printable_start(&reason.to_string()))
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn an_upload_past_the_queue_is_refused_at_once() {
        let checker = UploadChecker::new();
        let turn = checker.turn.acquire().await;
        let mut waiting = Vec::new();
        for _ in 0..MAX_WAITING {
            let mut upload = Box::pin(checker.check(Bytes::new()));
            assert!(upload.as_mut().now_or_never().is_none());
            waiting.push(upload);
        }
        let refused = checker.check(Bytes::new()).now_or_never();
        assert!(matches!(refused, Some(Err(UploadError::Busy))));

        drop(turn);
        for upload in waiting {
            assert!(matches!(upload.await, Err(UploadError::Bad(_))));
        }
    }
}
