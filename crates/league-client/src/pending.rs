//! Work that takes longer than a frame. It is written as `async` code, and needs no executor: the
//! game asks each frame whether it is done.

use std::{
    pin::Pin,
    task::{Context, Poll, Waker},
};

use crate::error::Error;

/// A call to a league. It starts when it is first polled, and dropping it abandons it.
#[must_use]
pub struct Pending<T>(Option<Work<T>>);

type Work<T> = Pin<Box<dyn Future<Output = Result<T, Error>>>>;

impl<T> Pending<T> {
    pub fn new(work: impl Future<Output = Result<T, Error>> + 'static) -> Self {
        Self(Some(Box::pin(work)))
    }

    /// Gives the result once, when it has come. It never waits.
    pub fn take(&mut self) -> Option<Result<T, Error>> {
        match Pin::new(self).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Some(result),
            Poll::Pending => None,
        }
    }

    /// For a command, which has nothing else to do.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(mut self) -> Result<T, Error> {
        loop {
            match self.take() {
                Some(result) => return result,
                None => std::thread::sleep(std::time::Duration::from_millis(2)),
            }
        }
    }
}

/// So that one call can be made of others. It wakes nobody, so await it only within a [`Pending`].
impl<T> Future for Pending<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Self::Output> {
        let Some(work) = &mut self.0 else {
            return Poll::Pending;
        };
        let result = std::task::ready!(work.as_mut().poll(context));
        self.0 = None;
        Poll::Ready(result)
    }
}
