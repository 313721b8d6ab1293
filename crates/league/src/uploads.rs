//! Receives a replay that someone wants to share, plays it, and checks its signatures.
//!
//! Checking takes up to a second, so it is done off the async threads, and one at a time.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use axum::body::{Body, Bytes};
use futures_util::StreamExt;
use tokio::{sync::Semaphore, time::timeout};
use twinwell_core::Simulation;
use twinwell_replay::{Replay, signing::Signatures};
use twinwell_sim::Game;

pub(crate) const MAX_UPLOAD_BYTES: usize = 4 << 20;
const MAX_HOURS: u32 = 12;
const MAX_FRAMES: u32 = MAX_HOURS * 60 * 60 * Game::FRAMES_PER_SECOND;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(120);
/// Of all the files that are on their way. It counts bytes that have come, so that a silent
/// connection takes none of it.
const MAX_BYTES_ARRIVING: usize = 64 << 20;
/// So that one address cannot take all of that with uploads that it never finishes.
const MAX_AT_ONCE_FROM_AN_ADDRESS: usize = 3;
/// With the one that is being checked.
const MAX_WAITING: usize = 16;

#[derive(Debug, thiserror::Error)]
pub(crate) enum UploadError {
    #[error("the league is busy with other replays; try again soon")]
    Busy,
    #[error("a shared replay can be at most {} MiB", MAX_UPLOAD_BYTES >> 20)]
    TooLarge,
    #[error("a shared replay can be at most {MAX_HOURS} hours long")]
    TooLong,
    #[error("the upload took too long")]
    TooSlow,
    #[error("the replay cannot be shared: {0}")]
    Bad(String),
}

pub(crate) struct UploadChecker {
    bytes_arriving: Semaphore,
    /// Each upload that is under way holds a clone of its address's.
    addresses: Mutex<HashMap<IpAddr, Arc<()>>>,
    places: Semaphore,
    turn: Arc<Semaphore>,
}

impl UploadChecker {
    pub(crate) fn new() -> Self {
        Self {
            bytes_arriving: Semaphore::new(MAX_BYTES_ARRIVING),
            addresses: Mutex::default(),
            places: Semaphore::new(MAX_WAITING),
            turn: Arc::new(Semaphore::new(1)),
        }
    }

    /// Returns the file, if it may be shared.
    pub(crate) async fn receive(
        &self,
        body: Body,
        from: Option<IpAddr>,
    ) -> Result<Bytes, UploadError> {
        let _counted = from.map(|address| self.count(address)).transpose()?;
        let reading = timeout(UPLOAD_TIMEOUT, self.read(body));
        let file = reading.await.map_err(|_| UploadError::TooSlow)??;
        self.check(file.clone()).await?;
        Ok(file)
    }

    fn count(&self, address: IpAddr) -> Result<Arc<()>, UploadError> {
        let mut addresses = self
            .addresses
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        addresses.retain(|_, uploads| Arc::strong_count(uploads) > 1);
        let uploads = addresses.entry(address).or_default();
        if Arc::strong_count(uploads) > MAX_AT_ONCE_FROM_AN_ADDRESS {
            return Err(UploadError::Busy);
        }
        Ok(uploads.clone())
    }

    async fn read(&self, body: Body) -> Result<Bytes, UploadError> {
        let reserve = |bytes: usize| {
            let reserved = self.bytes_arriving.try_acquire_many(bytes as u32);
            reserved.map_err(|_| UploadError::Busy)
        };
        let mut reserved = reserve(0)?;
        let mut file = Vec::new();
        let mut chunks = body.into_data_stream();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(bad)?;
            if file.len() + chunk.len() > MAX_UPLOAD_BYTES {
                return Err(UploadError::TooLarge);
            }
            reserved.merge(reserve(chunk.len())?);
            file.extend_from_slice(&chunk);
        }
        Ok(file.into())
    }

    async fn check(&self, file: Bytes) -> Result<(), UploadError> {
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
    use futures_util::{FutureExt, stream};

    use super::*;

    /// A body that declares no length, and that never ends.
    fn stalled_body(bytes: usize) -> Body {
        let chunk = Ok::<_, std::io::Error>(vec![0; bytes]);
        Body::from_stream(stream::iter([chunk]).chain(stream::pending()))
    }

    #[tokio::test]
    async fn uploads_on_their_way_take_only_so_much_memory() {
        let checker = UploadChecker::new();
        let too_large = checker.read(stalled_body(MAX_UPLOAD_BYTES + 1));
        assert!(matches!(
            too_large.now_or_never(),
            Some(Err(UploadError::TooLarge))
        ));

        let mut arriving = Vec::new();
        for _ in 0..MAX_BYTES_ARRIVING / MAX_UPLOAD_BYTES {
            let mut upload = Box::pin(checker.read(stalled_body(MAX_UPLOAD_BYTES)));
            assert!(upload.as_mut().now_or_never().is_none());
            arriving.push(upload);
        }
        let refused = checker.read(Body::from("x")).await;
        assert!(matches!(refused, Err(UploadError::Busy)));
        arriving.pop();
        assert_eq!(checker.read(Body::from("x")).await.unwrap(), "x");
    }

    #[tokio::test]
    async fn one_address_cannot_keep_the_others_out() {
        let checker = UploadChecker::new();
        let [greedy, other] = [1, 2].map(|last| Some(IpAddr::from([192, 0, 2, last])));
        let mut arriving = Vec::new();
        for _ in 0..MAX_AT_ONCE_FROM_AN_ADDRESS {
            let mut upload = Box::pin(checker.receive(stalled_body(1), greedy));
            assert!(upload.as_mut().now_or_never().is_none());
            arriving.push(upload);
        }
        let upload = |from| checker.receive(Body::from("x"), from);
        assert!(matches!(upload(greedy).await, Err(UploadError::Busy)));
        assert!(matches!(upload(other).await, Err(UploadError::Bad(_))));
        arriving.pop();
        assert!(matches!(upload(greedy).await, Err(UploadError::Bad(_))));
    }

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
