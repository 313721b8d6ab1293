//! A menu as it is drawn: a column of buttons, values and text fields.
//!
//! Each call draws one row and says what the player did to it. Make every call for every picture,
//! even once a row has been chosen, because the calls are also how the rows are counted.

use std::ops::Range;

use egui::{
    Align2, Color32, Frame, Id, Key, Pos2, Rect, Response, RichText, Sense, Shape, Stroke,
    StrokeKind, TextEdit, Vec2, pos2, vec2,
};
use twinwell_audio::Sound;
use twinwell_render::{Text, theme};

use super::{
    badge::Badge,
    cell::Cell,
    menu::{Menu, ROW_PITCH},
    repeat,
    view::{SelectedRow, View},
};

const ROW_HEIGHT: f32 = 44.0;
const PADDING: f32 = 20.0;
/// From the middle of a stepper's value to the tip of each arrow.
const ARROW_REACH: f32 = 100.0;
/// A click further left of the middle than this is on the label, and changes nothing.
const CLICK_REACH: f32 = 130.0;

pub(crate) struct Rows<'a, 'v> {
    pub(crate) view: &'a mut View<'v>,
    menu: &'a mut Menu,
    area: Rect,
    /// The index of the row that the next call draws.
    next: usize,
}

/// A row whose background and label have been drawn.
struct Row {
    rect: Rect,
    label_right: f32,
    is_selected: bool,
    response: Response,
}

impl<'a, 'v> Rows<'a, 'v> {
    /// Rows that do not fit in `area` scroll.
    pub(crate) fn new(menu: &'a mut Menu, view: &'a mut View<'v>, area: Rect) -> Self {
        menu.begin(view, area);
        Self {
            view,
            menu,
            area,
            next: 0,
        }
    }

    pub(crate) fn next_is_selected(&self) -> bool {
        self.next == self.menu.selected
    }

    pub(crate) fn next_is_in_view(&self) -> bool {
        self.place_of(self.next).is_some()
    }

    /// Counts a row that is out of view, without drawing it.
    pub(crate) fn skip(&mut self) {
        self.next += 1;
    }

    pub(crate) fn select_next(&mut self) {
        self.menu.selected = self.next;
    }

    /// Returns whether it was pressed.
    pub(crate) fn button(&mut self, label: &str) -> bool {
        self.button_with_note(label, "")
    }

    /// The button that leaves a menu. Esc presses it from any row.
    pub(crate) fn back_button(&mut self, label: &str) -> bool {
        if self.button(label) {
            return true;
        }
        let is_escaped = self.view.take_key(Key::Escape);
        if is_escaped {
            self.view.play(Sound::MenuBack);
        }
        is_escaped
    }

    pub(crate) fn button_with_note(&mut self, label: &str, note: &str) -> bool {
        self.button_with_badges(label, note, &[])
    }

    /// The badges are at its right end, and a long label gives way to them.
    pub(crate) fn button_with_badges(&mut self, label: &str, note: &str, badges: &[Badge]) -> bool {
        let widths = badges.iter().map(|badge| badge.width(self.view.canvas));
        let widths: Vec<f32> = widths.collect();
        let taken = widths.iter().map(|width| width + Badge::GAP).sum::<f32>();
        let Some(row) = self.row_styled(label, None, PADDING..self.label_end() - taken) else {
            return false;
        };
        let mut at = row.rect.right_center() - vec2(PADDING, 0.0);
        for (badge, width) in badges.iter().zip(widths) {
            badge.draw(self.view.canvas, at - vec2(width, 0.0));
            at.x -= width + Badge::GAP;
        }
        if !badges.is_empty() {
            at.x -= Badge::GAP;
        }

        let color = if row.is_selected {
            theme::TEXT
        } else {
            theme::MUTED
        };
        let room = at.x - row.label_right - PADDING;
        let style = Text::regular(18.0, color).right().within(room, 1);
        self.view.canvas.text(at, note, &style);
        self.is_pressed(&row)
    }

    /// A button with columns. Its label keeps within `span`, measured from the row's left edge.
    pub(crate) fn table_row(&mut self, label: &str, span: Range<f32>, cells: &[Cell]) -> bool {
        let Some(row) = self.row_styled(label, None, span) else {
            return false;
        };
        for cell in cells {
            cell.draw(self.view.canvas, row.rect, row.label_right);
        }
        self.is_pressed(&row)
    }

    fn is_pressed(&mut self, row: &Row) -> bool {
        let is_pressed =
            row.response.clicked() || (row.is_selected && self.view.take_key(Key::Enter));
        if is_pressed {
            self.view.play(Sound::MenuConfirm);
        }
        is_pressed
    }

    /// A button that keeps its place while it cannot be used. It is then dimmed, and does nothing.
    pub(crate) fn button_if(&mut self, is_enabled: bool, label: &str, note: &str) -> bool {
        if is_enabled {
            return self.button_with_note(label, note);
        }
        self.row_styled(
            label,
            Some(theme::MUTED.gamma_multiply(0.55)),
            PADDING..self.label_end(),
        );
        false
    }

    /// A value between two arrows. Returns the step to take: -1, 0 or 1.
    pub(crate) fn stepper(&mut self, label: &str, value: &str) -> i8 {
        let Some(row) = self.row(label) else {
            return 0;
        };
        let middle = row.rect.right_center() - vec2(PADDING + ARROW_REACH, 0.0);
        self.draw_arrows(middle, row.is_selected);
        let style = Text::regular(19.0, theme::TEXT).centered().within(172.0, 1);
        self.view.canvas.text(middle, value, &style);

        let step = match self.click_or_repeat(&row.response) {
            Some(pointer) if pointer.x < middle.x - CLICK_REACH => 0,
            Some(pointer) if pointer.x < middle.x => -1,
            Some(_) => 1,
            None if row.is_selected => self.step_by_key(),
            None => 0,
        };
        if step != 0 {
            self.view.play(Sound::MenuMove);
        }
        step
    }

    /// Steps `chosen` round `choices`. Returns whether it changed. `name` is the present choice's.
    pub(crate) fn choice<T: Clone + PartialEq>(
        &mut self,
        label: &str,
        name: &str,
        chosen: &mut T,
        choices: &[T],
    ) -> bool {
        let step = self.stepper(label, name);
        if step == 0 {
            return false;
        }
        let index = choices.iter().position(|choice| choice == chosen);
        let stepped = (index.unwrap_or(0) + choices.len()).saturating_add_signed(step.into());
        *chosen = choices[stepped % choices.len()].clone();
        true
    }

    pub(crate) fn toggle(&mut self, label: &str, is_on: &mut bool) {
        let name = if *is_on { "On" } else { "Off" };
        self.choice(label, name, is_on, &[false, true]);
    }

    /// Text that takes typing whenever its row is selected. Returns whether Enter was pressed in it.
    pub(crate) fn field(
        &mut self,
        label: &str,
        text: &mut String,
        hint: &str,
        max_characters: usize,
    ) -> bool {
        let Some(row) = self.row(label) else {
            return false;
        };
        // The focus moves before the field is drawn, so that it takes this picture's typing.
        let id = Id::unique(label);
        self.view.ui.memory_mut(|memory| {
            if !row.is_selected {
                memory.surrender_focus(id);
            } else if !memory.has_focus(id) {
                memory.request_focus(id);
            }
        });

        let inside = row.rect.shrink2(vec2(PADDING, 10.0));
        let field = inside.with_min_x(row.label_right + PADDING);
        let hint = RichText::new(hint)
            .font(theme::regular(19.0))
            .color(theme::MUTED.gamma_multiply(0.7));
        let edit = TextEdit::singleline(text)
            .id(id)
            .frame(Frame::NONE)
            .font(theme::regular(19.0))
            .hint_text(hint)
            .align(Align2::RIGHT_CENTER)
            .char_limit(max_characters)
            .desired_width(field.width());
        let response = self.view.ui.put(field, edit);

        if response.changed() || response.clicked() || row.response.clicked() {
            self.menu.typing_in = Some(self.menu.selected);
        }
        row.is_selected && self.view.take_key(Key::Enter)
    }

    /// Counts the next row, and draws its background and label. `None` if it is out of view.
    fn row(&mut self, label: &str) -> Option<Row> {
        self.row_styled(label, None, PADDING..self.label_end())
    }

    /// With no `color`, the label's colour shows whether the row is selected. The label keeps
    /// within `span`, which is measured from the row's left edge.
    fn row_styled(&mut self, label: &str, color: Option<Color32>, span: Range<f32>) -> Option<Row> {
        let index = self.next;
        self.next += 1;
        let rect = self.place_of(index)?;

        let id = Id::unique(("row", index));
        let response = self.view.ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
        if self.pointer_selects() && response.contains_pointer() {
            self.menu.selected = index;
        }
        let is_selected = index == self.menu.selected;
        if is_selected {
            let label = label.into();
            self.view.selected_row = Some(SelectedRow { label, rect });
        }

        self.draw_background(rect, is_selected);
        let color = match color {
            Some(color) => color,
            None if is_selected => theme::EMBER,
            None => theme::TEXT,
        };
        let style = Text::bold(21.0, color).within(span.end - span.start, 1);
        let at = rect.left_center() + vec2(span.start, 0.0);
        let label_right = self.view.canvas.text(at, label, &style).right();
        Some(Row {
            rect,
            label_right,
            is_selected,
            response,
        })
    }

    fn label_end(&self) -> f32 {
        self.area.width() - PADDING
    }

    /// `None` if the row is out of view.
    fn place_of(&self, index: usize) -> Option<Rect> {
        let rows_above = index.checked_sub(self.menu.first_shown)?;
        let corner = pos2(
            self.area.left(),
            self.area.top() + rows_above as f32 * ROW_PITCH,
        );
        let rect = Rect::from_min_size(corner, vec2(self.area.width(), ROW_HEIGHT));
        (rect.bottom() <= self.area.bottom()).then_some(rect)
    }

    /// A mouse that lies still selects nothing, so that it does not fight the arrow keys.
    fn pointer_selects(&self) -> bool {
        let is_typing = self.menu.typing_in == Some(self.menu.selected);
        self.view.ui.input(|input| {
            let has_moved = input.pointer.delta() != Vec2::ZERO;
            input.pointer.any_pressed() || (has_moved && !is_typing)
        })
    }

    /// Where the pointer is, when its button goes down on a row and at each repeat while it is held.
    fn click_or_repeat(&mut self, response: &Response) -> Option<Pos2> {
        if !response.is_pointer_button_down_on() {
            return None;
        }
        let now = self.view.services.now;
        if self.view.ui.input(|input| input.pointer.primary_pressed()) {
            self.menu.next_repeat = now + repeat::DELAY;
        } else if self.menu.next_repeat <= now {
            self.menu.next_repeat = now + repeat::VALUE_INTERVAL;
        } else {
            return None;
        }
        response.interact_pointer_pos()
    }

    fn step_by_key(&mut self) -> i8 {
        if self.view.take_key(Key::ArrowRight) || self.view.take_key(Key::Enter) {
            1
        } else if self.view.take_key(Key::ArrowLeft) {
            -1
        } else {
            0
        }
    }

    fn draw_background(&self, rect: Rect, is_selected: bool) {
        let painter = &self.view.canvas.painter;
        if is_selected {
            let fill = Color32::from_rgb(44, 44, 50);
            painter.rect(rect, 9.0, fill, (1.5, theme::EMBER), StrokeKind::Inside);
        } else {
            painter.rect_filled(rect, 9.0, Color32::from_rgba_unmultiplied(26, 42, 64, 170));
        }
    }

    fn draw_arrows(&self, middle: Pos2, is_selected: bool) {
        let color = if is_selected {
            theme::EMBER
        } else {
            theme::LINE
        };
        for side in [-1.0, 1.0] {
            let tip = middle + vec2(ARROW_REACH * side, 0.0);
            let base = tip - vec2(10.0 * side, 0.0);
            let half_base = vec2(0.0, 7.0 * side);
            let corners = vec![tip, base + half_base, base - half_base];
            let arrow = Shape::convex_polygon(corners, color, Stroke::NONE);
            self.view.canvas.painter.add(arrow);
        }
    }
}

impl Drop for Rows<'_, '_> {
    fn drop(&mut self) {
        self.menu.end(self.next);
    }
}
