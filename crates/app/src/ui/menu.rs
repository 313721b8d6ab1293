//! What a menu remembers between pictures: its selection, and how far it has scrolled.
//!
//! A screen lists its rows afresh for each picture, through `Rows`. So a menu knows how many rows
//! it has only from the picture before.

use std::time::Duration;

use egui::{Key, Rect};
use twinwell_audio::Sound;
use twinwell_render::theme;

use super::view::View;

/// From the top of one row to the top of the next.
pub(super) const ROW_PITCH: f32 = 50.0;

#[derive(Default)]
pub(crate) struct Menu {
    pub(super) selected: usize,
    /// The row at the top.
    pub(super) first_shown: usize,
    /// When a mouse button that is held on an arrow next steps its value.
    pub(super) next_repeat: Duration,
    /// The row of the text field in use. A moving mouse does not take the selection from it.
    pub(super) typing_in: Option<usize>,
    /// 0 until the first picture has been drawn.
    row_count: usize,
    /// A move of the selection that waits for the rows to be counted.
    pending_move: isize,
    /// Wheel movement that has not yet added up to a whole row.
    wheel_rows: f32,
}

impl Menu {
    /// Moves the selection and scrolls, by this picture's input.
    pub(super) fn begin(&mut self, view: &mut View, area: Rect) {
        let fitting = (area.height() / ROW_PITCH).max(1.0) as usize;
        self.read_arrows(view);
        self.read_scrolling(view, fitting);
        self.keep_selection_in_view(fitting);
        if self.row_count > fitting {
            self.draw_scroll_bar(view, area, fitting);
        }
    }

    pub(super) fn end(&mut self, row_count: usize) {
        self.row_count = row_count;
        self.apply_pending_move();
    }

    fn read_arrows(&mut self, view: &mut View) {
        self.pending_move = if view.take_key(Key::ArrowDown) || view.take_key(Key::Tab) {
            1
        } else if view.take_key(Key::ArrowUp) {
            -1
        } else {
            0
        };
        if self.pending_move != 0 {
            view.play(Sound::MenuMove);
        }
        self.apply_pending_move();
    }

    /// The selection wraps round at both ends.
    fn apply_pending_move(&mut self) {
        if self.row_count > 0 {
            let step = std::mem::take(&mut self.pending_move);
            let moved = (self.selected + self.row_count).saturating_add_signed(step);
            self.selected = moved % self.row_count;
        }
    }

    fn read_scrolling(&mut self, view: &mut View, fitting: usize) {
        self.wheel_rows -= view.ui.input(|input| input.smooth_scroll_delta.y) / ROW_PITCH;
        let mut rows = self.wheel_rows.trunc() as isize;
        self.wheel_rows = self.wheel_rows.fract();
        if view.take_key(Key::PageDown) {
            rows += fitting as isize;
        } else if view.take_key(Key::PageUp) {
            rows -= fitting as isize;
        }

        if self.row_count > fitting {
            self.first_shown = self.first_shown.saturating_add_signed(rows);
            self.selected = self.selected.saturating_add_signed(rows);
        }
    }

    fn keep_selection_in_view(&mut self, fitting: usize) {
        self.selected = self.selected.min(self.row_count.saturating_sub(1));
        let last_page = self.row_count.saturating_sub(fitting);
        let least = (self.selected + 1).saturating_sub(fitting);
        self.first_shown = self.first_shown.min(last_page).clamp(least, self.selected);
    }

    fn draw_scroll_bar(&self, view: &mut View, area: Rect, fitting: usize) {
        let y =
            |row: usize| area.top() + (fitting * row) as f32 * ROW_PITCH / self.row_count as f32;
        let thumb = Rect::from_x_y_ranges(
            area.right() + 8.0..=area.right() + 12.0,
            y(self.first_shown)..=y(self.first_shown + fitting),
        );
        view.canvas.painter.rect_filled(thumb, 2.0, theme::LINE);
    }
}
