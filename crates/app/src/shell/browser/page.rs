//! The document around the canvas: its clock, address, clipboard and status line.

use std::time::Duration;

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    ClipboardEvent, CustomEvent, CustomEventInit, Document, Event, EventTarget, HtmlCanvasElement,
    HtmlDocument, HtmlTextAreaElement, Window, Worker,
};
use winit::event_loop::EventLoopProxy;

use super::Wake;
use crate::App;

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

pub(super) fn watch(canvas: &HtmlCanvasElement, ticker: &Worker, proxy: &EventLoopProxy<Wake>) {
    let forward = |target: &EventTarget, name, wake: fn(&Event) -> Option<Wake>| {
        let proxy = proxy.clone();
        listen(target, name, move |event| {
            drop(wake(event).map(|wake| proxy.send_event(wake)))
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
    place
        .href()
        .ok()
        .filter(|_| place.hash().is_ok_and(|hash| !hash.is_empty()))
}

pub(super) fn reload() {
    let _ = window().location().reload();
}

pub(super) fn copy(text: &str, canvas: &HtmlCanvasElement) {
    if window().is_secure_context() {
        let _ = window().navigator().clipboard().write_text(text);
        return;
    }
    // Plain http, as on a home network, has only the older way.
    let field: HtmlTextAreaElement = create("textarea");
    field.set_value(text);
    let _ = canvas.after_with_node_1(&field);
    field.select();
    let _ = document()
        .unchecked_into::<HtmlDocument>()
        .exec_command("copy");
    field.remove();
    let _ = canvas.focus();
}

/// `boot.js` hears these, and owns what is shown in the game's place.
fn announce(name: &str, detail: &JsValue) {
    let details = CustomEventInit::new();
    details.set_detail(detail);
    if let Ok(event) = CustomEvent::new_with_event_init_dict(name, &details) {
        let _ = window().dispatch_event(&event);
    }
}

pub(super) fn fail(message: &str) {
    announce("twinwell-failed", &message.into());
}

/// The tab's title, and the line that screen readers speak.
#[derive(Default)]
pub(super) struct Status {
    has_started: bool,
    title: &'static str,
    description: String,
}

impl Status {
    /// Returns whether this is the first call.
    pub(super) fn start(&mut self, canvas: &HtmlCanvasElement) -> bool {
        announce("twinwell-started", &JsValue::NULL);
        let _ = canvas.focus();
        !std::mem::replace(&mut self.has_started, true)
    }

    pub(super) fn show(&mut self, app: &App) {
        if self.title != app.title() {
            self.title = app.title();
            document().set_title(&format!("Twinwell - {}", self.title));
            // A reload must not lead back to a link that has been left.
            if app.is_at_title()
                && let Ok(history) = window().history()
            {
                let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&address()));
            }
        }
        let description = app.description();
        if self.description != description
            && let Some(line) = document().get_element_by_id("status")
        {
            line.set_text_content(Some(&description));
            self.description = description;
        }
    }
}
