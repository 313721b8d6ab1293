//! The tab's title, and the line that screen readers speak.

use super::page;
use crate::app::App;

/// What is showing, so that the page is touched only when that changes.
#[derive(Default)]
pub(super) struct Status {
    title: &'static str,
    description: String,
}

impl Status {
    pub(super) fn show(&mut self, app: &App) {
        if self.title != app.title() {
            self.title = app.title();
            page::document().set_title(&format!("Twinwell - {}", self.title));
            // A reload must not lead back to a link that has been left.
            if app.is_at_title() {
                page::forget_link();
            }
        }
        let description = app.description();
        if self.description != description
            && let Some(line) = page::document().get_element_by_id("status")
        {
            line.set_text_content(Some(&description));
            self.description = description;
        }
    }
}
