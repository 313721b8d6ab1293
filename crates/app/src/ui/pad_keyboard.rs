//! An on-screen keyboard, so that a gamepad can fill in a text field.

use egui::{Pos2, Rect, StrokeKind, Vec2, vec2};
use twinwell_render::{Text, theme};
use twinwell_settings::PadButton;

use super::view::View;

const ROWS: usize = 4;
const COLUMNS: usize = 11;
const LETTERS: [&[u8; COLUMNS]; ROWS] = [
    b"1234567890-",
    b"qwertyuiop/",
    b"asdfghjkl:_",
    b"zxcvbnm.@# ",
];
const HELP: &str = "South types  ·  West erases  ·  North shifts  ·  East is done";
const KEY_SIZE: f32 = 46.0;
const MARGIN: Vec2 = Vec2::splat(14.0);
const HELP_HEIGHT: f32 = 30.0;

#[derive(Default)]
pub(super) struct PadKeyboard {
    row: usize,
    column: usize,
    is_upper_case: bool,
}

pub(super) enum Typed {
    Letter(char),
    Backspace,
    Done,
}

impl PadKeyboard {
    pub(super) fn press(&mut self, button: PadButton) -> Option<Typed> {
        match button {
            PadButton::South => return Some(Typed::Letter(self.letter(self.row, self.column))),
            PadButton::West => return Some(Typed::Backspace),
            PadButton::East | PadButton::Start => return Some(Typed::Done),
            PadButton::North => self.is_upper_case = !self.is_upper_case,
            PadButton::Left => self.column = (self.column + COLUMNS - 1) % COLUMNS,
            PadButton::Right => self.column = (self.column + 1) % COLUMNS,
            PadButton::Up => self.row = (self.row + ROWS - 1) % ROWS,
            PadButton::Down => self.row = (self.row + 1) % ROWS,
            _ => {}
        }
        None
    }

    /// Draws it in the bottom right corner, where it covers no field.
    pub(super) fn draw(&self, view: &mut View) {
        let keys = vec2(COLUMNS as f32, ROWS as f32) * KEY_SIZE;
        let size = keys + 2.0 * MARGIN + vec2(0.0, HELP_HEIGHT);
        let board = Rect::from_min_size(view.area.right_bottom() - size - MARGIN, size);
        let border = (1.0, theme::LINE);
        view.canvas
            .painter
            .rect(board, 14.0, theme::PANEL, border, StrokeKind::Inside);

        for row in 0..ROWS {
            for column in 0..COLUMNS {
                self.draw_key(view, board.min + MARGIN, row, column);
            }
        }
        let style = Text::regular(16.0, theme::MUTED).centered();
        view.canvas
            .text(board.center_bottom() - vec2(0.0, 22.0), HELP, &style);
    }

    fn draw_key(&self, view: &mut View, origin: Pos2, row: usize, column: usize) {
        let corner = origin + vec2(column as f32, row as f32) * KEY_SIZE;
        let key = Rect::from_min_size(corner, Vec2::splat(KEY_SIZE)).shrink(2.0);
        let is_selected = row == self.row && column == self.column;
        let fill = if is_selected {
            theme::EMBER
        } else {
            theme::INK
        };
        let color = if is_selected { theme::INK } else { theme::TEXT };

        view.canvas.painter.rect_filled(key, 8.0, fill);
        let letter = self.letter(row, column).to_string();
        view.canvas
            .text(key.center(), &letter, &Text::bold(22.0, color).centered());
    }

    fn letter(&self, row: usize, column: usize) -> char {
        let letter = char::from(LETTERS[row][column]);
        if self.is_upper_case {
            letter.to_ascii_uppercase()
        } else {
            letter
        }
    }
}
