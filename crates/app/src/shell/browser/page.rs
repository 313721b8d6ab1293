//! The document around the canvas: its clock, its address and its events.

use std::time::Duration;

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    ClipboardEvent, CustomEvent, CustomEventInit, Document, Event, EventTarget, HtmlCanvasElement,
    Window, Worker,
};
use winit::event_loop::EventLoopProxy;

use super::wake::Wake;

pub(super) fn window() -> Window {
    web_sys::window().expect("the game runs in a page")
}

pub(super) fn document() -> Document {
    window().document().expect("a page has a document")
}

pub(super) fn create<T: JsCast>(tag: &str) -> T {
    document()
        .create_element(tag)
        .expect("the tag is a valid one")
        .unchecked_into()
}

/// Events and gamepads are stamped on the same clock, in milliseconds since the page opened.
pub(super) fn time(stamp_ms: f64) -> Duration {
    Duration::try_from_secs_f64(stamp_ms / 1000.0).unwrap_or_default()
}

pub(super) fn now() -> Duration {
    time(window().performance().map_or(0.0, |clock| clock.now()))
}

/// Listens for as long as the page lives.
pub(super) fn listen(target: &EventTarget, name: &'static str, act: impl FnMut(&Event) + 'static) {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(target, name, options, act).forget();
}

/// For a call whose failure the game can do nothing about.
pub(super) fn log_failure<T>(action: &str, result: Result<T, JsValue>) {
    if let Err(error) = result {
        tracing::debug!("the browser refused to {action}: {error:?}");
    }
}

/// Sends the page's events to the event loop.
pub(super) fn watch(canvas: &HtmlCanvasElement, ticker: &Worker, proxy: &EventLoopProxy<Wake>) {
    let forward = |target: &EventTarget, name, wake: fn(&Event) -> Option<Wake>| {
        let proxy = proxy.clone();
        listen(target, name, move |event| {
            if let Some(wake) = wake(event) {
                wake.send(&proxy);
            }
        });
    };
    forward(ticker, "message", |_| Some(Wake::Tick));
    forward(&window(), "hashchange", |_| Some(Wake::AddressChanged));
    forward(&window(), "pagehide", |_| Some(Wake::Leaving));
    forward(&document(), "paste", |event| {
        let text = event
            .dyn_ref::<ClipboardEvent>()?
            .clipboard_data()?
            .get_data("text");
        text.ok().map(Wake::Pasted)
    });
    // WebGL gives a lost context back only to a page that objects.
    listen(canvas, "webglcontextlost", Event::prevent_default);
    forward(canvas, "webglcontextrestored", |_| Some(Wake::GraphicsLost));
}

/// The page's own, with no query or fragment.
pub(super) fn address() -> String {
    let place = window().location();
    place.origin().unwrap_or_default() + &place.pathname().unwrap_or_default()
}

/// The whole address, if it has a fragment.
pub(super) fn link() -> Option<String> {
    let place = window().location();
    if place.hash().ok()?.is_empty() {
        return None;
    }
    place.href().ok()
}

/// Puts this in the address bar, with no new entry in the history.
pub(super) fn show_address(link: &str) {
    let replaced = window()
        .history()
        .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(link)));
    log_failure("change the address", replaced);
}

pub(super) fn reload() {
    log_failure("reload", window().location().reload());
}

/// `boot.js` hears these, and owns what is shown in the game's place.
fn announce(name: &str, detail: &JsValue) {
    let details = CustomEventInit::new();
    details.set_detail(detail);
    let sent = CustomEvent::new_with_event_init_dict(name, &details)
        .and_then(|event| window().dispatch_event(&event));
    log_failure("send an event", sent);
}

pub(super) fn show_game(canvas: &HtmlCanvasElement) {
    announce("twinwell-started", &JsValue::NULL);
    log_failure("focus the game", canvas.focus());
}

pub(super) fn fail(message: &str) {
    announce("twinwell-failed", &message.into());
}
