//! An on-screen keyboard, so that a gamepad can fill in a text field.

use egui::{Event, Key, Rect, vec2};
use twinwell_render::{Text, theme};
use twinwell_settings::PadButton;

use crate::{menu_input::key_press, screen::View};

const ROWS: [&[u8; 11]; 4] = [
    b"1234567890-",
    b"qwertyuiop/",
    b"asdfghjkl:_",
    b"zxcvbnm.@# ",
];
const KEY_SIZE: f32 = 46.0;

#[derive(Default)]
pub(crate) struct PadKeyboard {
    row: usize,
    column: usize,
    is_upper_case: bool,
}

impl PadKeyboard {
    /// Returns what the press types, if anything.
    pub(crate) fn press(&mut self, button: PadButton) -> Option<Event> {
        let (rows, columns) = (ROWS.len(), ROWS[0].len());
        match button {
            PadButton::South => {
                return Some(Event::Text(self.letter(self.row, self.column).into()));
            }
            PadButton::West => return Some(key_press(Key::Backspace)),
            PadButton::North => self.is_upper_case ^= true,
            PadButton::Left => self.column = (self.column + columns - 1) % columns,
            PadButton::Right => self.column = (self.column + 1) % columns,
            PadButton::Up => self.row = (self.row + rows - 1) % rows,
            PadButton::Down => self.row = (self.row + 1) % rows,
            _ => {}
        }
        None
    }

    /// In the bottom right corner, which keeps the fields in view.
    pub(crate) fn draw(&self, view: &mut View) {
        let size = vec2(11.0 * KEY_SIZE + 28.0, 4.0 * KEY_SIZE + 58.0);
        let board = Rect::from_min_size(view.area.right_bottom() - size - vec2(14.0, 14.0), size);
        view.canvas.painter.rect(
            board,
            14.0,
            theme::PANEL,
            (1.0, theme::LINE),
            egui::StrokeKind::Inside,
        );
        for (row, column) in
            (0..ROWS.len()).flat_map(|row| (0..ROWS[0].len()).map(move |it| (row, it)))
        {
            let corner = board.min + vec2(14.0, 14.0) + vec2(column as f32, row as f32) * KEY_SIZE;
            let key = Rect::from_min_size(corner, egui::Vec2::splat(KEY_SIZE)).shrink(2.0);
            let is_selected = (row, column) == (self.row, self.column);
            let (fill, ink) = if is_selected {
                (theme::EMBER, theme::INK)
            } else {
                (theme::INK, theme::TEXT)
            };
            view.canvas.painter.rect_filled(key, 8.0, fill);
            view.canvas.text(
                key.center(),
                &self.letter(row, column).to_string(),
                &Text::bold(22.0, ink).centered(),
            );
        }
        let help = "South types  ·  West erases  ·  North shifts  ·  East is done";
        view.canvas.text(
            board.center_bottom() - vec2(0.0, 22.0),
            help,
            &Text::regular(16.0, theme::MUTED).centered(),
        );
    }

    fn letter(&self, row: usize, column: usize) -> char {
        let letter = char::from(ROWS[row][column]);
        if self.is_upper_case {
            letter.to_ascii_uppercase()
        } else {
            letter
        }
    }
}
