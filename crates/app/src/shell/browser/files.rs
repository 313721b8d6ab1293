//! Replays into and out of the page.

use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    Blob, DragEvent, Event, FileList, HtmlAnchorElement, HtmlInputElement, Url,
    js_sys::{Array, Uint8Array},
};
use winit::event_loop::EventLoopProxy;

use super::{Wake, page};

const MAX_FILE_BYTES: f64 = (16 << 20) as f64;

pub(super) fn watch_drops(proxy: &EventLoopProxy<Wake>) {
    let proxy = proxy.clone();
    // Left alone, the browser would leave the game for the file.
    page::listen(&page::window(), "dragover", Event::prevent_default);
    page::listen(&page::window(), "drop", move |event| {
        event.prevent_default();
        let dropped = event.dyn_ref().and_then(DragEvent::data_transfer);
        open_first(dropped.and_then(|it| it.files()), proxy.clone());
    });
}

pub(super) fn pick(proxy: &EventLoopProxy<Wake>) {
    let (picker, proxy) = (page::create::<HtmlInputElement>("input"), proxy.clone());
    picker.set_type("file");
    let chosen = picker.clone();
    EventListener::once(&picker, "change", move |_| {
        open_first(chosen.files(), proxy)
    })
    .forget();
    picker.click();
}

fn open_first(files: Option<FileList>, proxy: EventLoopProxy<Wake>) {
    let Some(file) = files.and_then(|files| files.get(0)) else {
        return;
    };
    spawn_local(async move {
        let bytes = if file.size() > MAX_FILE_BYTES {
            Err("it is over the limit of 16 MiB")
        } else {
            let read = JsFuture::from(file.array_buffer()).await;
            read.map(|buffer| Uint8Array::new(&buffer).to_vec())
                .map_err(|_| "it cannot be read")
        };
        let _ = proxy.send_event(Wake::File {
            name: file.name(),
            bytes,
        });
    });
}

pub(super) fn download(name: &str, bytes: &[u8]) {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
    // The address is never revoked: nothing says when a download is done, and replays are small.
    let Ok(address) = blob.and_then(|blob| Url::create_object_url_with_blob(&blob)) else {
        return;
    };
    let link: HtmlAnchorElement = page::create("a");
    link.set_href(&address);
    link.set_download(name);
    link.click();
}
