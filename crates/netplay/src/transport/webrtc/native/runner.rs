//! Runs the background task on a thread, and finds out why if that thread dies.

use std::{
    any::Any,
    thread::{self, JoinHandle},
    time::Duration,
};

use futures::future::{FusedFuture, FutureExt};

use crate::{Error, transport::webrtc::websocket::excerpt};

pub(crate) struct Runner {
    /// `None` once it has been joined.
    thread: Option<JoinHandle<()>>,
}

impl Runner {
    /// The future is made on the new thread, so it need not be `Send`.
    pub(crate) fn start<F: Future<Output = ()>>(
        name: &str,
        task: impl FnOnce() -> F + Send + 'static,
    ) -> Result<Self, Error> {
        let thread = thread::Builder::new()
            .name(name.into())
            .spawn(|| futures::executor::block_on(task()))
            .map_err(|error| Error::Internal(format!("it could not start ({error})")))?;
        Ok(Self {
            thread: Some(thread),
        })
    }

    /// Does nothing: unlike a browser's task, a thread keeps going by itself.
    pub(crate) fn run_due_work(&self) {}

    pub(crate) fn has_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the task to finish. If it panicked, the first call returns that as an error.
    pub(crate) fn take_failure(&mut self) -> Option<Error> {
        let panic = self.thread.take()?.join().err()?;
        let cause = panic_message(&*panic);
        tracing::debug!(cause, "the WebRTC thread panicked");
        Some(Error::Internal(cause))
    }
}

impl Drop for Runner {
    /// Waits for the task to send the last messages, since the process may be about to exit.
    fn drop(&mut self) {
        if let Some(error) = self.take_failure() {
            tracing::warn!("{error}");
        }
    }
}

pub(crate) fn sleep(time: Duration) -> impl FusedFuture<Output = ()> + Unpin {
    futures_timer::Delay::new(time).fuse()
}

pub(super) fn panic_message(panic: &(dyn Any + Send)) -> String {
    if let Some(message) = panic.downcast_ref::<&str>() {
        excerpt(message)
    } else if let Some(message) = panic.downcast_ref::<String>() {
        excerpt(message)
    } else {
        "a panic with no message".into()
    }
}
