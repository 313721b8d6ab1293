//! A column of rows that works alike by keyboard, mouse and gamepad.

use egui::{Align2, Color32, Key, Rect, Response, Sense, Shape, TextEdit, pos2, vec2};
use twinwell_audio::Sound;
use twinwell_render::{Text, theme};

use crate::{
    menu_input::{REPEAT_DELAY, REPEAT_INTERVAL},
    screen::View,
};

const ROW_HEIGHT: f32 = 50.0;
const PADDING: f32 = 20.0;

/// What a menu remembers between frames.
#[derive(Default)]
pub(crate) struct Menu {
    pub(crate) selected: usize,
    first_shown: usize,
    rows: usize,
    wheel: f32,
    /// Waits until the rows have been counted, which on a menu's first frame is at its end.
    step: isize,
    next_repeat: std::time::Duration,
    /// The row of a text field in use, which only a click takes the selection from.
    typing_in: Option<usize>,
}

/// A menu being drawn, one row a call.
pub(crate) struct Rows<'a, 'v> {
    pub(crate) view: &'a mut View<'v>,
    menu: &'a mut Menu,
    area: Rect,
    next: usize,
}

struct Row {
    rect: Rect,
    is_selected: bool,
    response: Response,
}

impl Menu {
    /// Rows that do not fit in `area` scroll.
    pub(crate) fn show<'a, 'v>(&'a mut self, view: &'a mut View<'v>, area: Rect) -> Rows<'a, 'v> {
        let (rows, fitting) = (
            self.rows.max(1),
            (area.height() / ROW_HEIGHT).max(1.0) as usize,
        );
        self.step = isize::from(view.took(Key::ArrowDown) || view.took(Key::Tab))
            - isize::from(view.took(Key::ArrowUp));
        if self.step != 0 {
            view.services.speaker.play(Sound::MenuMove);
        }
        self.take_step();
        self.wheel -= view.ui.input(|input| input.smooth_scroll_delta.y) / ROW_HEIGHT;
        let pages = isize::from(view.took(Key::PageDown)) - isize::from(view.took(Key::PageUp));
        let jump = self.wheel.trunc() as isize + pages * fitting as isize;
        self.wheel = self.wheel.fract();
        if self.rows > fitting {
            self.first_shown = self.first_shown.saturating_add_signed(jump);
            self.selected = self.selected.saturating_add_signed(jump);
        }
        self.selected = self.selected.min(rows - 1);
        let lowest = (self.selected + 1).saturating_sub(fitting);
        self.first_shown = self
            .first_shown
            .min(rows.saturating_sub(fitting))
            .clamp(lowest, self.selected);
        if rows > fitting {
            let y = |row: usize| area.top() + (fitting * row) as f32 * ROW_HEIGHT / rows as f32;
            let thumb = Rect::from_x_y_ranges(
                area.right() + 8.0..=area.right() + 12.0,
                y(self.first_shown)..=y(self.first_shown + fitting),
            );
            view.canvas.painter.rect_filled(thumb, 2.0, theme::LINE);
        }
        Rows {
            view,
            menu: self,
            area,
            next: 0,
        }
    }

    fn take_step(&mut self) {
        if self.rows > 0 {
            let step = std::mem::take(&mut self.step);
            self.selected = (self.selected + self.rows).saturating_add_signed(step) % self.rows;
        }
    }
}

impl Rows<'_, '_> {
    /// Whether the row that comes next is the selected one.
    pub(crate) fn next_is_selected(&self) -> bool {
        self.next == self.menu.selected
    }

    pub(crate) fn select_next(&mut self) {
        self.menu.selected = self.next;
    }

    pub(crate) fn button(&mut self, label: &str) -> bool {
        self.entry(label, String::new)
    }

    /// A button with a note on its right, which is worked out only if the row is in view.
    pub(crate) fn entry(&mut self, label: &str, note: impl FnOnce() -> String) -> bool {
        let Some((row, label_end)) = self.row(label) else {
            return false;
        };
        let color = if row.is_selected {
            theme::TEXT
        } else {
            theme::MUTED
        };
        let style = Text::regular(18.0, color)
            .right()
            .within(row.rect.right() - label_end - 2.0 * PADDING, 1);
        self.view.canvas.text(
            row.rect.right_center() - vec2(PADDING, 0.0),
            &note(),
            &style,
        );
        let is_pressed = row.response.clicked() || row.is_selected && self.view.took(Key::Enter);
        if is_pressed {
            self.view.services.speaker.play(Sound::MenuConfirm);
        }
        is_pressed
    }

    /// A value between arrows. Returns -1, 0 or 1.
    pub(crate) fn stepper(&mut self, label: &str, value: &str) -> i8 {
        let Some((row, _)) = self.row(label) else {
            return 0;
        };
        let middle = row.rect.right_center() - vec2(PADDING + 100.0, 0.0);
        let color = if row.is_selected {
            theme::EMBER
        } else {
            theme::LINE
        };
        for side in [-1.0, 1.0] {
            let (tip, base) = (
                middle + vec2(100.0 * side, 0.0),
                middle + vec2(90.0 * side, 0.0),
            );
            let corners = vec![
                tip,
                base + vec2(0.0, 7.0 * side),
                base - vec2(0.0, 7.0 * side),
            ];
            self.view
                .canvas
                .painter
                .add(Shape::convex_polygon(corners, color, egui::Stroke::NONE));
        }
        self.view.canvas.text(
            middle,
            value,
            &Text::regular(19.0, theme::TEXT).centered().within(172.0, 1),
        );
        let clicked_at = self.pressed_or_repeating(&row.response);
        let step = match clicked_at.map(|at| at.x - middle.x) {
            Some(..-130.0) => 0,
            Some(..0.0) => -1,
            Some(_) => 1,
            None if !row.is_selected => 0,
            None => {
                let forwards = self.view.took(Key::ArrowRight) || self.view.took(Key::Enter);
                i8::from(forwards) - i8::from(self.view.took(Key::ArrowLeft))
            }
        };
        if step != 0 {
            self.view.services.speaker.play(Sound::MenuMove);
        }
        step
    }

    /// Steps round a list of `count` choices.
    pub(crate) fn choice(&mut self, label: &str, value: &str, index: &mut usize, count: usize) {
        *index = (*index + count).saturating_add_signed(self.stepper(label, value).into()) % count;
    }

    pub(crate) fn toggle(&mut self, label: &str, is_on: &mut bool) {
        *is_on ^= self.stepper(label, if *is_on { "On" } else { "Off" }) != 0;
    }

    /// Text that takes typing whenever its row is selected. Returns whether Enter was pressed in it.
    pub(crate) fn field(
        &mut self,
        label: &str,
        text: &mut String,
        hint: &str,
        most_characters: usize,
    ) -> bool {
        let Some((row, label_end)) = self.row(label) else {
            return false;
        };
        let field = row
            .rect
            .shrink2(vec2(PADDING, 10.0))
            .with_min_x(label_end + PADDING);
        let edit = TextEdit::singleline(text)
            .id(egui::Id::unique(label))
            .frame(egui::Frame::NONE)
            .font(theme::regular(19.0))
            .hint_text(
                egui::RichText::new(hint)
                    .font(theme::regular(19.0))
                    .color(theme::MUTED.gamma_multiply(0.7)),
            )
            .align(Align2::RIGHT_CENTER)
            .char_limit(most_characters)
            .desired_width(field.width());
        // Before it is drawn, so that it takes this frame's typing.
        self.view.ui.memory_mut(|memory| match row.is_selected {
            true if !memory.has_focus(egui::Id::unique(label)) => {
                memory.request_focus(egui::Id::unique(label))
            }
            true => {}
            false => memory.surrender_focus(egui::Id::unique(label)),
        });
        let response = self.view.ui.put(field, edit);
        if response.changed() || response.clicked() || row.response.clicked() {
            self.menu.typing_in = Some(self.menu.selected);
        }
        row.is_selected && self.view.took(Key::Enter)
    }

    /// Where the pointer is, as its button goes down on a row and then again while it is held.
    fn pressed_or_repeating(&mut self, response: &Response) -> Option<egui::Pos2> {
        let (now, is_new) = (
            self.view.services.now,
            self.view.ui.input(|it| it.pointer.primary_pressed()),
        );
        let is_due =
            response.is_pointer_button_down_on() && (is_new || self.menu.next_repeat <= now);
        if is_due {
            self.menu.next_repeat = now
                + if is_new {
                    REPEAT_DELAY
                } else {
                    REPEAT_INTERVAL
                };
        }
        response.interact_pointer_pos().filter(|_| is_due)
    }

    /// Draws the next row and its label, if it is in view. Also returns where the label ends.
    fn row(&mut self, label: &str) -> Option<(Row, f32)> {
        let index = self.next;
        self.next += 1;
        let top = self.area.top() + index.checked_sub(self.menu.first_shown)? as f32 * ROW_HEIGHT;
        let rect = Rect::from_min_size(
            pos2(self.area.left(), top),
            vec2(self.area.width(), ROW_HEIGHT - 6.0),
        );
        if rect.bottom() > self.area.bottom() {
            return None;
        }
        let response = self.view.ui.interact(
            rect,
            egui::Id::unique(("row", index)),
            Sense::CLICK | Sense::DRAG,
        );
        let is_pointing = self.view.ui.input(|input| {
            let is_typing = self.menu.typing_in == Some(self.menu.selected);
            input.pointer.any_pressed() || !is_typing && input.pointer.delta() != egui::Vec2::ZERO
        });
        if is_pointing && response.contains_pointer() {
            self.menu.selected = index;
        }
        let (is_selected, painter) = (index == self.menu.selected, &self.view.canvas.painter);
        if is_selected {
            painter.rect(
                rect,
                9.0,
                Color32::from_rgb(44, 44, 50),
                (1.5, theme::EMBER),
                egui::StrokeKind::Inside,
            );
        } else {
            painter.rect_filled(rect, 9.0, Color32::from_rgba_unmultiplied(26, 42, 64, 170));
        }
        let style = Text::bold(
            21.0,
            if is_selected {
                theme::EMBER
            } else {
                theme::TEXT
            },
        );
        let label = self.view.canvas.text(
            rect.left_center() + vec2(PADDING, 0.0),
            label,
            &style.within(rect.width() - 40.0, 1),
        );
        Some((
            Row {
                rect,
                is_selected,
                response,
            },
            label.right(),
        ))
    }
}

impl Drop for Rows<'_, '_> {
    fn drop(&mut self) {
        self.menu.rows = self.next;
        self.menu.take_step();
    }
}
