//! The row of buttons under the timeline. Each also names the key that does the same.

use egui::{Id, Key, Rect, Sense, vec2};
use twinwell_render::{Text, theme};

use crate::ui::View;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Back,
    Forward,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Command {
    Round(Direction),
    Piece(Direction),
    Frame(Direction),
    Slower,
    Faster,
    PlayOrPause,
    NextGraph,
    Share,
    TakeOver,
    Leave,
}

struct Button {
    label: &'static str,
    key_name: &'static str,
    key: Key,
    command: Command,
}

/// The two labels that change.
pub(super) struct Labels {
    pub(super) play: &'static str,
    pub(super) graph: &'static str,
}

fn buttons(labels: Labels) -> [Button; 13] {
    use Direction::{Back, Forward};

    let button = |label, key_name, key, command| Button {
        label,
        key_name,
        key,
        command,
    };
    [
        button("Back", "Esc", Key::Escape, Command::Leave),
        button("‹ Round", "Pg Up", Key::PageUp, Command::Round(Back)),
        button("‹ Piece", "Left", Key::ArrowLeft, Command::Piece(Back)),
        button("‹ Frame", "Comma", Key::Comma, Command::Frame(Back)),
        button(labels.play, "Space", Key::Space, Command::PlayOrPause),
        button("Frame ›", "Period", Key::Period, Command::Frame(Forward)),
        button("Piece ›", "Right", Key::ArrowRight, Command::Piece(Forward)),
        button("Round ›", "Pg Dn", Key::PageDown, Command::Round(Forward)),
        button("Slower", "Down", Key::ArrowDown, Command::Slower),
        button("Faster", "Up", Key::ArrowUp, Command::Faster),
        button(labels.graph, "G", Key::G, Command::NextGraph),
        button("Share…", "S", Key::S, Command::Share),
        button("Take over…", "Enter", Key::Enter, Command::TakeOver),
    ]
}

/// Returns the command that was given. Under a card, the buttons take no input.
pub(super) fn draw(
    view: &mut View,
    row: Rect,
    labels: Labels,
    takes_input: bool,
) -> Option<Command> {
    let buttons = buttons(labels);
    let size = vec2(row.width() / buttons.len() as f32, row.height());
    let mut command = None;
    for (index, button) in buttons.iter().enumerate() {
        let corner = row.min + vec2(size.x * index as f32, 0.0);
        let rect = Rect::from_min_size(corner, size).shrink2(vec2(2.0, 0.0));
        let mut is_lit = button.command == Command::PlayOrPause;
        if takes_input {
            let response = view
                .ui
                .interact(rect, Id::unique(button.key_name), Sense::CLICK);
            is_lit |= response.hovered();
            if view.take_key(button.key) || response.clicked() {
                command = Some(button.command);
            }
        }
        button.draw(view, rect, is_lit);
    }
    command
}

impl Button {
    fn draw(&self, view: &mut View, rect: Rect, is_lit: bool) {
        view.canvas
            .panel(rect, 8.0, if is_lit { theme::LINE } else { theme::PANEL });
        let style = Text::bold(15.0, theme::TEXT).centered();
        view.canvas
            .text(rect.center() - vec2(0.0, 7.0), self.label, &style);
        let style = Text::regular(12.5, theme::MUTED).centered();
        view.canvas
            .text(rect.center() + vec2(0.0, 11.0), self.key_name, &style);
    }
}
