//! A word in an outlined pill, which says what kind of thing a row or a screen holds.

use egui::{Color32, Pos2, Rect, StrokeKind, vec2};
use twinwell_render::{Canvas, Text};

const TEXT_SIZE: f32 = 12.0;
const HEIGHT: f32 = 22.0;
const PADDING: f32 = 10.0;

#[derive(Clone)]
pub(crate) struct Badge {
    word: String,
    color: Color32,
}

impl Badge {
    /// Between two badges.
    pub(crate) const GAP: f32 = 6.0;

    pub(crate) fn new(word: &str, color: Color32) -> Self {
        let word = word.to_uppercase();
        Self { word, color }
    }

    pub(crate) fn word(&self) -> &str {
        &self.word
    }

    pub(crate) fn width(&self, canvas: &Canvas) -> f32 {
        canvas.measure(&self.word, &self.style()).x + 2.0 * PADDING
    }

    /// `at` is the middle of its left end.
    pub(crate) fn draw(&self, canvas: &mut Canvas, at: Pos2) {
        let corner = at - vec2(0.0, HEIGHT / 2.0);
        let pill = Rect::from_min_size(corner, vec2(self.width(canvas), HEIGHT));
        let fill = self.color.gamma_multiply(0.14);
        let border = (1.0, self.color.gamma_multiply(0.7));
        canvas
            .painter
            .rect(pill, HEIGHT / 2.0, fill, border, StrokeKind::Inside);
        canvas.text(pill.center(), &self.word, &self.style());
    }

    fn style(&self) -> Text {
        Text::caption(TEXT_SIZE, self.color).centered()
    }
}
