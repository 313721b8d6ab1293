//! Copying, in a page.

use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlCanvasElement, HtmlDocument, HtmlTextAreaElement};

use super::page;
use crate::platform::Clipboard;

pub(super) struct PageClipboard {
    pub(super) canvas: HtmlCanvasElement,
}

impl Clipboard for PageClipboard {
    fn copy(&mut self, text: String) {
        if page::window().is_secure_context() {
            // The browser logs a refusal by itself.
            drop(page::window().navigator().clipboard().write_text(&text));
        } else {
            page::log_failure("copy", self.copy_through_a_field(&text));
        }
    }
}

impl PageClipboard {
    /// The only way on plain http, as on a home network.
    fn copy_through_a_field(&self, text: &str) -> Result<(), JsValue> {
        let field: HtmlTextAreaElement = page::create("textarea");
        field.set_value(text);
        self.canvas.after_with_node_1(&field)?;
        field.select();
        let copied = page::document()
            .unchecked_into::<HtmlDocument>()
            .exec_command("copy");
        field.remove();
        self.canvas.focus()?;
        copied.map(drop)
    }
}
