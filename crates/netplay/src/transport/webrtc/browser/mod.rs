//! The browser: its own WebRTC and websockets, on the page's thread.
//!
//! A hidden tab's timers fire once a second at best. Its events and promises are not held back, so
//! only `sleep` needs help, and gets it from each call to the transport.

mod lane;
mod socket;

use std::{cell::RefCell, time::Duration};

use futures::{
    FutureExt,
    channel::{mpsc::UnboundedSender, oneshot},
    future::{FusedFuture, LocalBoxFuture, Shared, select},
};
use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{EventTarget, RtcPeerConnection};
use web_time::Instant;

pub(super) use self::{lane::Lane, socket::Socket};
use crate::Error;

thread_local! {
    static ALARMS: RefCell<Vec<(Instant, oneshot::Sender<()>)>> = RefCell::default();
}

pub(super) struct Runner(Shared<LocalBoxFuture<'static, ()>>);

impl Runner {
    pub(super) fn start<F: Future<Output = ()> + 'static>(
        task: impl FnOnce() -> F,
    ) -> Result<Self, Error> {
        RtcPeerConnection::new()
            .map_err(|_| Error::NoWebRtc)?
            .close();
        let task = task().boxed_local().shared();
        // This copy answers the browser's events, and outlives us to send our last words.
        wasm_bindgen_futures::spawn_local(task.clone());
        Ok(Self(task))
    }

    /// Does what is due now, so that an input leaves before its frame is drawn.
    pub(super) fn nudge(&self) {
        let now = Instant::now();
        ALARMS.with_borrow_mut(|alarms| alarms.retain(|(due, it)| now < *due && !it.is_canceled()));
        self.0.clone().now_or_never();
    }
}

/// Ends when `nudge` drops its alarm, or by the page's timer if nothing is calling that.
pub(super) fn sleep(time: Duration) -> impl FusedFuture<Output = ()> + Unpin {
    let (alarm, dropped) = oneshot::channel();
    ALARMS.with_borrow_mut(|alarms| alarms.push((Instant::now() + time, alarm)));
    let page_timer = gloo_timers::future::TimeoutFuture::new(time.as_millis() as u32);
    select(dropped, page_timer).map(drop)
}

/// Sends what `read` makes of each event of that `name`, until the listener is dropped.
fn forward<E: JsCast, T: 'static>(
    target: &EventTarget,
    name: &'static str,
    to: &UnboundedSender<T>,
    read: impl Fn(&E) -> Option<T> + 'static,
) -> EventListener {
    let to = to.clone();
    EventListener::new(target, name, move |event| {
        if let Some(item) = read(event.unchecked_ref()) {
            let _ = to.unbounded_send(item);
        }
    })
}
