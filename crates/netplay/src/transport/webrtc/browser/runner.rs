//! Runs the background task on the page's thread, and keeps its timers going in a hidden tab.
//!
//! A hidden tab's timers fire once a second at best. Its events and promises are not held back, so
//! only `sleep` needs help. Each call to the transport therefore ends the sleeps that are due.

use std::{cell::RefCell, time::Duration};

use futures::{
    FutureExt,
    channel::oneshot,
    future::{FusedFuture, LocalBoxFuture, Shared, select},
};
use gloo_timers::future::TimeoutFuture;
use web_time::Instant;

use crate::Error;

thread_local! {
    static SLEEPERS: RefCell<Vec<Sleeper>> = RefCell::default();
}

/// An unfinished `sleep`. Dropping this wakes it.
struct Sleeper {
    due: Instant,
    wake_on_drop: oneshot::Sender<()>,
}

pub(crate) struct Runner {
    task: Shared<LocalBoxFuture<'static, ()>>,
}

impl Runner {
    pub(crate) fn start<F: Future<Output = ()> + 'static>(
        _name: &str,
        task: impl FnOnce() -> F,
    ) -> Result<Self, Error> {
        let task = task().boxed_local().shared();
        // This copy answers the browser's events. It outlives the runner, to send the last messages.
        wasm_bindgen_futures::spawn_local(task.clone());
        Ok(Self { task })
    }

    /// Polls the task at once, so that an input leaves before its frame is drawn.
    pub(crate) fn run_due_work(&self) {
        let now = Instant::now();
        SLEEPERS.with_borrow_mut(|sleepers| {
            sleepers.retain(|sleeper| now < sleeper.due && !sleeper.wake_on_drop.is_canceled());
        });
        self.task.clone().now_or_never();
    }

    pub(crate) fn has_finished(&self) -> bool {
        self.task.peek().is_some()
    }

    /// Always `None`, since a panic in a browser ends the whole program.
    pub(crate) fn take_failure(&mut self) -> Option<Error> {
        None
    }
}

/// Ends by `run_due_work`, or by the page's timer if nothing is calling that.
pub(crate) fn sleep(time: Duration) -> impl FusedFuture<Output = ()> + Unpin {
    let (wake_on_drop, woken) = oneshot::channel();
    let due = Instant::now() + time;
    SLEEPERS.with_borrow_mut(|sleepers| sleepers.push(Sleeper { due, wake_on_drop }));

    let page_timer = TimeoutFuture::new(time.as_millis() as u32);
    select(woken, page_timer).map(drop)
}
