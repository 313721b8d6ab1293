//! What a table's row shows beside its label.

use egui::{Color32, Rect, pos2};
use twinwell_render::{Canvas, Text, theme};

use super::badge::Badge;

/// Between the label and a badge.
const GAP: f32 = 12.0;

pub(crate) enum Cell {
    /// It ends this far from the row's left edge.
    Text {
        right: f32,
        text: String,
        style: Text,
    },
    /// It follows the label.
    Badge(Badge),
}

impl Cell {
    pub(crate) fn bold(right: f32, text: String, color: Color32) -> Self {
        let style = Text::bold(21.0, color).right();
        Self::Text { right, text, style }
    }

    pub(crate) fn note(right: f32, text: String) -> Self {
        let style = Text::regular(18.0, theme::MUTED).right();
        Self::Text { right, text, style }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, row: Rect, label_right: f32) {
        let y = row.center().y;
        match self {
            Self::Text { right, text, style } => {
                canvas.text(pos2(row.left() + right, y), text, style);
            }
            Self::Badge(badge) => badge.draw(canvas, pos2(label_right + GAP, y)),
        }
    }
}
