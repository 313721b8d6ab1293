//! The tab's title, its address, and the lines that screen readers speak.

use super::page;
use crate::app::App;

/// What is showing, so that the page is touched only when that changes.
#[derive(Default)]
pub(super) struct Status {
    title: &'static str,
    room_link: Option<String>,
    description: String,
    selection: String,
}

impl Status {
    /// The player has changed the address, so the room that they are in must be put back there.
    pub(super) fn on_address_changed(&mut self) {
        self.room_link = None;
    }

    pub(super) fn show(&mut self, app: &App) {
        // The page is being left, and a reload needs its address as it is.
        if app.has_quit() {
            return;
        }
        let room_link = app.room_link();
        if self.room_link != room_link {
            page::show_address(room_link.as_ref().unwrap_or(&page::address()));
            self.room_link = room_link;
        }
        if self.title != app.title() {
            self.title = app.title();
            page::document().set_title(&format!("Twinwell - {}", self.title));
            // A reload must not lead back to a link that has been left.
            if app.is_at_title() {
                page::show_address(&page::address());
            }
        }
        show_line("status", &app.description(), &mut self.description);
        let selection = app.selected_row().map_or("", |row| &row.label);
        show_line("selection", selection, &mut self.selection);
    }
}

fn show_line(element_id: &str, text: &str, shown: &mut String) {
    if shown != text
        && let Some(line) = page::document().get_element_by_id(element_id)
    {
        line.set_text_content(Some(text));
        *shown = text.into();
    }
}
