//! What connections to either kind of relay have in common.

use std::{pin::pin, task::Poll, time::Duration};

use futures::future::{Either, poll_fn, select};
use twinwell_text::printable;
use url::Url;

use super::platform::{Socket, sleep};

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
pub(super) const MAX_MESSAGE_BYTES: usize = 64 << 10;

/// A connection ended, and this is the reason that the server gave, if any.
#[derive(Default)]
pub(super) struct Closed(pub(super) String);

impl Closed {
    pub(super) fn reason(&self) -> String {
        brief(if self.0.is_empty() {
            "it stopped, or the network did"
        } else {
            &self.0
        })
    }
}

pub(super) async fn connect(url: &Url) -> Result<Socket, String> {
    match select(pin!(Socket::connect(url)), sleep(CONNECT_TIMEOUT)).await {
        Either::Left((connected, _)) => connected.map_err(|cause| brief(&cause)),
        Either::Right(_) => Err("no answer".into()),
    }
}

/// Call after each message, so that it is handled before the next is read, and a relay that floods
/// us holds up no match.
pub(super) async fn give_way() {
    let mut has_waited = false;
    poll_fn(|context| {
        if std::mem::replace(&mut has_waited, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// A server's words, made fit for a message.
pub(super) fn brief(text: &str) -> String {
    printable(text).chars().take(200).collect()
}
