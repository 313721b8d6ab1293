//! Replays into and out of the page: dropped, picked or downloaded.

use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    Blob, DragEvent, Event, File, FileList, HtmlAnchorElement, HtmlInputElement, Url,
    js_sys::{Array, Uint8Array},
};
use winit::event_loop::EventLoopProxy;

use super::{page, wake::Wake};
use crate::platform::FilePicker;

const MAX_FILE_BYTES: f64 = (16 << 20) as f64;

pub(super) struct PageFilePicker {
    pub(super) proxy: EventLoopProxy<Wake>,
}

impl FilePicker for PageFilePicker {
    fn pick(&mut self) {
        let input: HtmlInputElement = page::create("input");
        input.set_type("file");
        let chosen = input.clone();
        let proxy = self.proxy.clone();
        EventListener::once(&input, "change", move |_| open_first(chosen.files(), proxy)).forget();
        input.click();
    }

    fn download(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
        // The address is never revoked: nothing says when a download is done, and replays are small.
        let address = blob
            .and_then(|blob| Url::create_object_url_with_blob(&blob))
            .map_err(|_| "the browser refused")?;
        let link: HtmlAnchorElement = page::create("a");
        link.set_href(&address);
        link.set_download(name);
        link.click();
        Ok(())
    }
}

pub(super) fn watch_drops(proxy: EventLoopProxy<Wake>) {
    // Left alone, the browser would leave the game for the file.
    page::listen(&page::window(), "dragover", Event::prevent_default);
    page::listen(&page::window(), "drop", move |event| {
        event.prevent_default();
        let dropped = event.dyn_ref().and_then(DragEvent::data_transfer);
        open_first(dropped.and_then(|dropped| dropped.files()), proxy.clone());
    });
}

fn open_first(files: Option<FileList>, proxy: EventLoopProxy<Wake>) {
    let Some(file) = files.and_then(|files| files.get(0)) else {
        return;
    };
    spawn_local(async move {
        let bytes = read(&file).await;
        Wake::File {
            name: file.name(),
            bytes,
        }
        .send(&proxy);
    });
}

async fn read(file: &File) -> Result<Vec<u8>, &'static str> {
    if file.size() > MAX_FILE_BYTES {
        return Err("it is over the limit of 16 MiB");
    }
    match JsFuture::from(file.array_buffer()).await {
        Ok(buffer) => Ok(Uint8Array::new(&buffer).to_vec()),
        Err(_) => Err("it cannot be read"),
    }
}
