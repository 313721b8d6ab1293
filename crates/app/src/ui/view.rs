//! What a screen draws with, and the layouts that several screens share.
//!
//! Sizes are in points. The window is scaled so that it always shows at least 1280 by 720 of them.

use egui::{Align2, Color32, Id, Key, Pos2, Rect, Sense, StrokeKind, Ui, vec2};
use twinwell_audio::Sound;
use twinwell_render::{Canvas, Text, theme};

use crate::services::Services;

/// The menu row that Enter would choose.
pub struct SelectedRow {
    pub label: String,
    /// In points.
    pub rect: Rect,
}

pub(crate) struct View<'a> {
    pub(crate) ui: &'a mut Ui,
    pub(crate) canvas: &'a mut Canvas,
    pub(crate) services: &'a mut Services,
    /// The whole window.
    pub(crate) area: Rect,
    /// Set as that row is drawn.
    pub(crate) selected_row: Option<SelectedRow>,
    /// The one key that was pressed for this picture, until something takes it.
    key: Option<Key>,
}

impl<'a> View<'a> {
    pub(crate) fn new(
        ui: &'a mut Ui,
        canvas: &'a mut Canvas,
        services: &'a mut Services,
        key: Option<Key>,
    ) -> Self {
        Self {
            area: ui.max_rect(),
            ui,
            canvas,
            services,
            selected_row: None,
            key,
        }
    }

    /// Returns whether this key was pressed. If so, nothing else will see the press.
    pub(crate) fn take_key(&mut self, key: Key) -> bool {
        let is_pressed = self.key == Some(key);
        if is_pressed {
            self.key = None;
        }
        is_pressed
    }

    pub(crate) fn pasted_text(&self) -> Option<String> {
        self.ui.input(|input| {
            input.events.iter().find_map(|event| match event {
                egui::Event::Paste(text) => Some(text.clone()),
                _ => None,
            })
        })
    }

    pub(crate) fn play(&mut self, sound: Sound) {
        self.services.platform.speaker.play(sound);
    }

    /// Draws the button in a game's corner. Returns whether it was clicked, or Esc was pressed.
    pub(crate) fn menu_button(&mut self) -> bool {
        let button = Rect::from_min_size(self.area.left_top() + vec2(10.0, 10.0), vec2(96.0, 28.0));
        let response = self.ui.interact(button, Id::unique("menu"), Sense::CLICK);
        let color = if response.hovered() {
            theme::TEXT
        } else {
            theme::LINE
        };
        let style = Text::caption(13.0, color).centered();
        self.canvas.text(button.center(), "ESC  MENU", &style);
        response.clicked() || self.take_key(Key::Escape)
    }

    /// Draws a page's heading, and returns the space under it.
    pub(crate) fn page(&mut self, title: &str, subtitle: &str) -> Rect {
        let page = Rect::from_center_size(self.area.center(), vec2(1000.0, 640.0));
        let style = Text::bold(44.0, theme::TEXT);
        self.canvas
            .text(page.left_top() + vec2(0.0, 24.0), title, &style);
        let style = Text::regular(19.0, theme::MUTED).within(page.width(), 1);
        self.canvas
            .text(page.left_top() + vec2(0.0, 68.0), subtitle, &style);
        page.with_min_y(page.top() + 108.0)
    }

    /// Draws the panel beside a page's menu, and returns its inside.
    pub(crate) fn side_panel(&mut self, panel: Rect) -> Rect {
        self.canvas
            .panel(panel, 14.0, theme::INK.gamma_multiply(0.7));
        panel.shrink(26.0)
    }

    /// Dims the window, draws a card in its middle, and returns the card's inside.
    pub(crate) fn card(&mut self, width: f32, height: f32) -> Rect {
        let card = Rect::from_center_size(self.area.center(), vec2(width, height));
        let painter = &self.canvas.painter;
        painter.rect_filled(self.area, 0.0, theme::INK.gamma_multiply(0.66));
        painter.rect(
            card,
            16.0,
            theme::PANEL,
            (1.0, theme::LINE),
            StrokeKind::Inside,
        );
        card.shrink(32.0)
    }

    /// Draws a card with a caption and a heading. Returns the space for its text, and for its menu.
    pub(crate) fn dialog(
        &mut self,
        caption: &str,
        heading: &str,
        text_height: f32,
        rows: usize,
    ) -> (Rect, Rect) {
        let card = self.card(700.0, 142.0 + text_height + 50.0 * rows as f32);
        self.caption(card.left_top() + vec2(0.0, 6.0), caption);
        let style = Text::bold(36.0, theme::TEXT).within(card.width(), 1);
        self.canvas
            .text(card.left_top() + vec2(0.0, 46.0), heading, &style);
        let body = card.with_min_y(card.top() + 84.0);
        let menu = body
            .with_min_y(body.top() + text_height)
            .with_max_y(card.bottom() + 7.0);
        (body.with_max_y(menu.top()), menu)
    }

    /// Draws a label over a value.
    pub(crate) fn figure(&mut self, at: Pos2, label: &str, value: &str) {
        self.caption(at, label);
        let style = Text::bold(26.0, theme::TEXT);
        self.canvas.text(at + vec2(0.0, 27.0), value, &style);
    }

    pub(crate) fn caption(&mut self, at: Pos2, text: &str) {
        self.canvas
            .text(at, text, &Text::caption(14.0, theme::MUTED));
    }

    pub(crate) fn paragraph(&mut self, rect: Rect, text: &str, color: Color32) {
        let style = Text::regular(19.0, color)
            .anchored(Align2::LEFT_TOP)
            .within(rect.width(), 8);
        self.canvas.text(rect.left_top(), text, &style);
    }
}
