//! Helpers for the futures that share the background task.

use std::task::Poll;

use futures::{channel::mpsc::UnboundedSender, future::poll_fn};

/// Puts an item on a queue. If the reader has ended, nobody needs the item, and it is dropped.
pub(super) fn post<T>(queue: &UnboundedSender<T>, item: T) {
    if queue.unbounded_send(item).is_err() {
        let kind = std::any::type_name::<T>();
        tracing::trace!(kind, "dropping an item whose reader has ended");
    }
}

/// Lets the other futures run. Call it after each message from a relay, so that the message is
/// handled before the next is read, and a relay that floods us holds up no match.
pub(super) async fn yield_now() {
    let mut has_yielded = false;
    poll_fn(|context| {
        if has_yielded {
            return Poll::Ready(());
        }
        has_yielded = true;
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
