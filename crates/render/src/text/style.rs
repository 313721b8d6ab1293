//! How a piece of text is set: its font, colour, alignment and wrapping.

use egui::text::{LayoutJob, TextFormat, TextWrapping};
use egui::{Align2, Color32, FontId};

use super::direction::words_in_drawing_order;
use super::fonts;

/// A caption's letter spacing, as a share of its size.
const CAPTION_SPACING: f32 = 0.12;

/// A style of text. Lengths are in points.
#[derive(Clone)]
pub struct Text {
    pub(crate) font: FontId,
    pub(crate) color: Color32,
    /// The point of the text's box that lands on the position that it is drawn at.
    pub(crate) anchor: Align2,
    /// Added between letters.
    spacing: f32,
    max_width: f32,
    max_rows: usize,
}

impl Text {
    pub fn regular(size: f32, color: Color32) -> Self {
        Self {
            font: fonts::regular(size),
            color,
            anchor: Align2::LEFT_CENTER,
            spacing: 0.0,
            max_width: f32::INFINITY,
            max_rows: 1,
        }
    }

    pub fn bold(size: f32, color: Color32) -> Self {
        Self {
            font: fonts::bold(size),
            ..Self::regular(size, color)
        }
    }

    /// Bold and widely spaced, for headings in capitals.
    pub fn caption(size: f32, color: Color32) -> Self {
        Self::bold(size, color).spaced(size * CAPTION_SPACING)
    }

    pub fn spaced(self, spacing: f32) -> Self {
        Self { spacing, ..self }
    }

    pub fn anchored(self, anchor: Align2) -> Self {
        Self { anchor, ..self }
    }

    pub fn centered(self) -> Self {
        self.anchored(Align2::CENTER_CENTER)
    }

    pub fn right(self) -> Self {
        self.anchored(Align2::RIGHT_CENTER)
    }

    /// Wraps at `max_width`. Text that needs more than `max_rows` ends in an ellipsis.
    pub fn within(self, max_width: f32, max_rows: usize) -> Self {
        Self {
            max_width,
            max_rows,
            ..self
        }
    }

    /// The job has no colour, so that text that is fading is still found in egui's cache.
    pub(crate) fn layout_job(&self, text: &str) -> LayoutJob {
        let mut format = TextFormat::simple(self.font.clone(), Color32::PLACEHOLDER);
        format.extra_letter_spacing = self.spacing;

        let mut job = LayoutJob::single_section(words_in_drawing_order(text), format);
        job.halign = self.anchor.x();
        job.wrap = TextWrapping {
            max_width: self.max_width,
            max_rows: self.max_rows,
            break_anywhere: self.max_rows == 1,
            ..Default::default()
        };
        job
    }
}
