//! The desktop: matchbox's WebRTC, on a thread of its own.

mod lane;
mod socket;

use std::{
    net::{Ipv4Addr, UdpSocket},
    thread::{self, JoinHandle},
    time::Duration,
};

use futures::future::{FusedFuture, FutureExt};

pub(super) use self::{lane::Lane, socket::Socket};
use crate::{Error, WebRtc};

pub(super) struct Runner(Option<JoinHandle<()>>);

impl Runner {
    pub(super) fn start<F: Future<Output = ()>>(
        task: impl FnOnce() -> F + Send + 'static,
    ) -> Result<Self, Error> {
        // WebRTC joins the mDNS group first of all, and matchbox panics if that finds no route.
        let mdns_group = Ipv4Addr::new(224, 0, 0, 251);
        UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))
            .and_then(|socket| socket.join_multicast_v4(&mdns_group, &Ipv4Addr::UNSPECIFIED))
            .map_err(|_| Error::NoNetwork)?;
        let run = || futures::executor::block_on(task());
        let thread = thread::Builder::new()
            .name(WebRtc::THREAD_NAME.into())
            .spawn(run);
        Ok(Self(Some(thread.map_err(|_| Error::NoNetwork)?)))
    }

    /// A thread needs no help to keep going.
    pub(super) fn nudge(&self) {}
}

impl Drop for Runner {
    /// Waits a moment for last words to leave, since the process may be about to exit.
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

pub(super) fn sleep(time: Duration) -> impl FusedFuture<Output = ()> + Unpin {
    futures_timer::Delay::new(time).fuse()
}
