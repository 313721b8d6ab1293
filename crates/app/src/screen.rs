//! The contract between the app and its screens, which form a stack.

use egui::{Pos2, Rect, Ui, pos2, vec2};
use twinwell_audio::Mood;
use twinwell_input::Keyboard;
use twinwell_launch::{CODE_BASE, Link, RoomLink};
use twinwell_play::Replay;
use twinwell_render::{Canvas, Text, theme};
use twinwell_replay::Error;
use twinwell_settings::{Button, Control};

use crate::services::Services;

pub(crate) trait Screen {
    /// Only the top screen is drawn, and only as often as the display allows.
    fn draw(&mut self, view: &mut View) -> Option<Go>;

    /// For the window's title, which tells a player who is elsewhere what is going on.
    fn title(&self) -> &'static str;

    /// What a screen reader says after the title.
    fn detail(&self) -> Option<String> {
        None
    }

    /// Runs for every screen in the stack, every few milliseconds, whether or not anything is drawn.
    fn update(&mut self, _services: &mut Services) {}

    /// The local players' keyboards, while keys belong to the game rather than to a menu.
    fn keyboards(&mut self) -> Vec<&mut Keyboard> {
        Vec::new()
    }

    /// Whether a dropped file may open over this screen.
    fn can_be_covered(&mut self) -> bool {
        self.keyboards().is_empty()
    }

    /// A press of a control that is not one of the game's keys.
    fn shortcut(&mut self, _control: Control, _services: &mut Services) {}

    /// Offers a press before it means anything. Returns whether the screen took it.
    fn capture(&mut self, _button: Button, _services: &mut Services) -> bool {
        false
    }

    /// The window lost focus, or another screen has covered this one.
    fn lose_attention(&mut self) {}

    fn music(&self) -> Option<Mood> {
        Some(Mood::menu())
    }

    /// Ends whatever is running. Called with `update` until it returns true, and the screen goes.
    fn close(&mut self, _services: &mut Services) -> bool {
        true
    }
}

pub(crate) enum Go {
    Push(Box<dyn Screen>),
    Replace(Box<dyn Screen>),
    Back,
}

impl Go {
    pub(crate) fn to(screen: impl Screen + 'static) -> Option<Self> {
        Some(Self::Push(Box::new(screen)))
    }
}

/// What a screen draws with.
pub(crate) struct View<'a> {
    pub(crate) ui: &'a mut Ui,
    pub(crate) canvas: &'a mut Canvas,
    pub(crate) services: &'a mut Services,
    pub(crate) area: Rect,
    /// The one key pressed for this frame. Gamepads press arrows, Enter and Escape.
    pub(crate) key: Option<egui::Key>,
}

impl View<'_> {
    /// Whether this key was pressed, which nothing else will then see.
    pub(crate) fn took(&mut self, key: egui::Key) -> bool {
        self.key.take_if(|pressed| *pressed == key).is_some()
    }

    pub(crate) fn went_back(&mut self) -> bool {
        let went_back = self.took(egui::Key::Escape);
        if went_back {
            self.services.speaker.play(twinwell_audio::Sound::MenuBack);
        }
        went_back
    }

    /// Whether Esc was pressed in play, or the corner button that does the same was clicked.
    pub(crate) fn wants_menu(&mut self) -> bool {
        let button = Rect::from_min_size(self.area.left_top() + vec2(10.0, 10.0), vec2(96.0, 28.0));
        let response = self
            .ui
            .interact(button, egui::Id::unique("menu"), egui::Sense::CLICK);
        let color = if response.hovered() {
            theme::TEXT
        } else {
            theme::LINE
        };
        self.canvas.text(
            button.center(),
            "ESC  MENU",
            &Text::caption(13.0, color).centered(),
        );
        response.clicked() || self.took(egui::Key::Escape)
    }

    /// Heads a page, and returns the space under the heading.
    pub(crate) fn page(&mut self, title: &str, subtitle: &str) -> Rect {
        let page = Rect::from_center_size(self.area.center(), vec2(1000.0, 640.0));
        self.canvas.text(
            page.left_top() + vec2(0.0, 24.0),
            title,
            &Text::bold(44.0, theme::TEXT),
        );
        let style = Text::regular(19.0, theme::MUTED).within(page.width(), 1);
        self.canvas
            .text(page.left_top() + vec2(0.0, 68.0), subtitle, &style);
        page.with_min_y(page.top() + 108.0)
    }

    /// Dims the game, and returns the inside of a card over it.
    pub(crate) fn card(&mut self, width: f32, height: f32) -> Rect {
        let (card, painter) = (
            Rect::from_center_size(self.area.center(), vec2(width, height)),
            &self.canvas.painter,
        );
        painter.rect_filled(self.area, 0.0, theme::INK.gamma_multiply(0.66));
        painter.rect(
            card,
            16.0,
            theme::PANEL,
            (1.0, theme::LINE),
            egui::StrokeKind::Inside,
        );
        card.shrink(32.0)
    }

    /// A label over a value.
    pub(crate) fn figure(&mut self, at: Pos2, label: &str, value: &str) {
        self.canvas
            .text(at, label, &Text::caption(14.0, theme::MUTED));
        self.canvas.text(
            pos2(at.x, at.y + 27.0),
            value,
            &Text::bold(26.0, theme::TEXT),
        );
    }

    pub(crate) fn paragraph(&mut self, rect: Rect, text: &str, color: egui::Color32) {
        let style = Text::regular(19.0, color)
            .anchored(egui::Align2::LEFT_TOP)
            .within(rect.width(), 8);
        self.canvas.text(rect.left_top(), text, &style);
    }

    pub(crate) fn copy(&mut self, text: String, what: &str) {
        self.ui.ctx().copy_text(text);
        self.services.tell(format!("{what} copied"));
    }

    pub(crate) fn copy_link(&mut self, link: &Link, what: &str) {
        self.copy_with_base(what, |base| Ok(link.to_text(base)));
    }

    pub(crate) fn copy_room_link(&mut self, room: &RoomLink, spectates: bool) {
        let link = Link::Room {
            room: room.clone(),
            spectates,
        };
        let what = if spectates { "Spectator" } else { "Room" };
        // A relay on this network is of no use to a page from anywhere else.
        if let Some(page) = &self.services.served_page {
            return self.copy(link.to_text(page), &format!("{what} link"));
        }
        self.copy_link(&link, what);
        if self
            .services
            .link_base()
            .is_some_and(|base| room.is_blocked_from(base))
        {
            self.services.tell(
                "A browser needs a wss:// relay for this link, but the desktop game opens it",
            );
        }
    }

    pub(crate) fn copy_replay_link(&mut self, replay: &Replay, frame: Option<u32>) {
        self.copy_with_base("Replay", |base| match frame {
            Some(frame) => replay.to_link_at(base, frame),
            None => replay.to_link(base),
        });
    }

    fn copy_with_base(&mut self, what: &str, make: impl FnOnce(&str) -> Result<String, Error>) {
        let base = self.services.link_base();
        match (make(base.unwrap_or(CODE_BASE)), base) {
            (Ok(link), Some(_)) => self.copy(link, &format!("{what} link")),
            (Ok(code), None) => {
                self.ui.ctx().copy_text(code);
                self.services.tell(
                    "Copied a code, to paste on Twinwell's title screen. For links that open in a \
                     browser, set link_base in settings.toml to where the browser version is hosted",
                );
            }
            (Err(error), _) => self.services.warn(error),
        }
    }
}
