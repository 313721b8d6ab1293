//! The slow part of a replay's page and picture: playing the replay, and drawing.
//!
//! Anybody can ask for any frame of any replay. So this work has a rate for each address, a short
//! queue and few threads, and its latest results are kept.

use std::{
    hash::Hash,
    sync::{Arc, Mutex, PoisonError},
};

use axum::{body::Bytes, extract::FromRequestParts, http::request::Parts};
use hashlink::LruCache;
use tokio::sync::Semaphore;
use twinwell_relay::Caller;
use twinwell_replay::Replay;

use super::{
    playback::Playback,
    preview::{Fonts, Preview},
    problem::{Problem, Result},
};
use crate::league::League;

/// Live matches share the machine.
const THREADS: usize = 1;
/// Running or waiting. Any more are refused at once.
const MAX_JOBS: usize = 32;
const KEPT_PLAYBACKS: usize = 128;
/// About 100 kB each.
const KEPT_PICTURES: usize = 128;

pub(super) struct Workers {
    queue: Semaphore,
    threads: Arc<Semaphore>,
    fonts: Arc<Fonts>,
    playbacks: Cache<(String, Option<u32>), Arc<Playback>>,
    pictures: Cache<Preview, Bytes>,
}

/// One request's way to the workers.
pub(super) struct Jobs {
    workers: Arc<Workers>,
    league: League,
    caller: Caller,
}

struct Cache<K, V>(Mutex<LruCache<K, V>>);

impl Workers {
    pub(super) fn new() -> Self {
        Self {
            queue: Semaphore::new(MAX_JOBS),
            threads: Arc::new(Semaphore::new(THREADS)),
            fonts: Arc::new(Fonts::with_installed()),
            playbacks: Cache::new(KEPT_PLAYBACKS),
            pictures: Cache::new(KEPT_PICTURES),
        }
    }

    async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let _place = self.queue.try_acquire().map_err(|_| Problem::Busy)?;
        let thread = self.threads.clone().acquire_owned().await;
        let thread = thread.map_err(Problem::failed)?;
        let running = tokio::task::spawn_blocking(move || {
            // The job holds it, since a job goes on when its request is dropped.
            let _thread = thread;
            job()
        });
        let result = running.await.map_err(Problem::failed)?;
        result.map_err(Problem::failed)
    }
}

impl FromRequestParts<League> for Jobs {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, league: &League) -> Result<Self> {
        let workers = request.extensions.get::<Arc<Workers>>();
        let caller = request.extensions.get::<Caller>();
        Ok(Self {
            caller: caller.expect("every request has one").clone(),
            workers: workers.expect("the router adds them").clone(),
            league: league.clone(),
        })
    }
}

impl Jobs {
    /// `None` if no file is stored.
    pub(super) async fn playback(
        &self,
        id: &str,
        frame: Option<u32>,
    ) -> Result<Option<Arc<Playback>>> {
        let key = (id.to_owned(), frame);
        if let Some(kept) = self.workers.playbacks.get(&key) {
            return Ok(Some(kept));
        }
        self.check_rate()?;
        let Some(file) = self.league.store.replay_file(id).await? else {
            return Ok(None);
        };
        let play = move || Ok(Playback::of(&Replay::from_bytes(&file)?, frame));
        let playback = Arc::new(self.workers.run(play).await?);
        self.workers.playbacks.insert(key, playback.clone());
        Ok(Some(playback))
    }

    /// As a PNG.
    pub(super) async fn picture(&self, preview: Preview) -> Result<Bytes> {
        if let Some(kept) = self.workers.pictures.get(&preview) {
            return Ok(kept);
        }
        self.check_rate()?;
        let key = preview.clone();
        let fonts = self.workers.fonts.clone();
        let png = Bytes::from(self.workers.run(move || preview.to_png(&fonts)).await?);
        self.workers.pictures.insert(key, png.clone());
        Ok(png)
    }

    fn check_rate(&self) -> Result<()> {
        let counted = self.league.rate_limits.playbacks.count_caller(&self.caller);
        counted.map_err(|_| Problem::TooManyRequests)
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn new(capacity: usize) -> Self {
        Self(Mutex::new(LruCache::new(capacity)))
    }

    fn get(&self, key: &K) -> Option<V> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.get(key).cloned()
    }

    fn insert(&self, key: K, value: V) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.insert(key, value);
    }
}

#[cfg(test)]
mod tests {
    use std::{pin::Pin, sync::mpsc};

    use futures_util::{FutureExt, future::join_all};

    use super::*;

    #[tokio::test]
    async fn a_full_queue_refuses_at_once_and_recovers() {
        let workers = Workers::new();
        let (release, released) = mpsc::channel();
        let mut jobs: Vec<Pin<Box<dyn Future<Output = Result<()>>>>> =
            vec![Box::pin(workers.run(move || Ok(released.recv()?)))];
        jobs.resize_with(MAX_JOBS, || Box::pin(workers.run(|| Ok(()))));
        for job in &mut jobs {
            assert_eq!(job.now_or_never(), None);
        }

        let one_more = workers.run(|| Ok(())).now_or_never();
        assert_eq!(one_more, Some(Err(Problem::Busy)));
        release.send(()).unwrap();
        assert_eq!(join_all(jobs).await, [Ok(()); MAX_JOBS]);
        assert_eq!(workers.run(|| Ok(7)).await, Ok(7));
    }
}
