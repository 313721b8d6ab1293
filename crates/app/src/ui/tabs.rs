//! A row of tabs. Left and Right, a gamepad's shoulders, or a click choose another.

use egui::{Id, Key, Pos2, Rect, Sense, vec2};
use twinwell_audio::Sound;
use twinwell_render::{Text, theme};

use super::view::View;

const TAB_SIZE: egui::Vec2 = vec2(116.0, 40.0);
const GAP: f32 = 6.0;
/// The room for the arrow at each end.
const ARROW_WIDTH: f32 = 22.0;

/// Draws them leftwards from `right_center`. Returns the tab that has been changed to, if any.
pub(crate) fn draw_tabs(
    view: &mut View,
    right_center: Pos2,
    labels: &[&str],
    present: usize,
) -> Option<usize> {
    let count = labels.len();
    let mut chosen = present;
    if view.take_key(Key::ArrowRight) || view.take_key(Key::Period) {
        chosen = (present + 1) % count;
    } else if view.take_key(Key::ArrowLeft) || view.take_key(Key::Comma) {
        chosen = (present + count - 1) % count;
    }

    let pitch = TAB_SIZE.x + GAP;
    let left = right_center - vec2(ARROW_WIDTH + pitch * count as f32 - GAP, 0.0);
    let style = Text::bold(26.0, theme::MUTED);
    view.canvas.text(left - vec2(ARROW_WIDTH, 2.0), "‹", &style);
    view.canvas
        .text(right_center - vec2(0.0, 2.0), "›", &style.right());
    for (index, label) in labels.iter().enumerate() {
        let corner = left + vec2(pitch * index as f32, -TAB_SIZE.y / 2.0);
        let rect = Rect::from_min_size(corner, TAB_SIZE);
        let response = view
            .ui
            .interact(rect, Id::unique(("tab", index)), Sense::CLICK);
        if response.clicked() {
            chosen = index;
        }
        let (fill, color) = if index == present {
            (theme::EMBER, theme::INK)
        } else if response.hovered() {
            (theme::LINE, theme::TEXT)
        } else {
            (theme::PANEL, theme::MUTED)
        };
        view.canvas.panel(rect, 9.0, fill);
        view.canvas
            .text(rect.center(), label, &Text::bold(19.0, color).centered());
    }

    if chosen == present {
        return None;
    }
    view.play(Sound::MenuMove);
    Some(chosen)
}
