//! Turns the browser's callbacks into items on a queue, which async code can wait for.

use futures::channel::mpsc::UnboundedSender;
use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::EventTarget;

use crate::transport::webrtc::task::post;

/// Queues what `convert` makes of each event of that `name`, until the listener is dropped.
///
/// `E` must be the type that the browser gives such events. It is not checked.
pub(super) fn listen<E: JsCast, T: 'static>(
    target: &EventTarget,
    name: &'static str,
    queue: &UnboundedSender<T>,
    convert: impl Fn(&E) -> Option<T> + 'static,
) -> EventListener {
    let queue = queue.clone();
    EventListener::new(target, name, move |event| {
        if let Some(item) = convert(event.unchecked_ref()) {
            post(&queue, item);
        }
    })
}
