//! A well to warm up in while waiting for an opponent: a practice game that is saved nowhere.

use egui::{Key, Rect, vec2};
use twinwell_input::Keyboard;
use twinwell_play::{Header, Holes, LocalMatch, Seat, random};
use twinwell_render::{Banner, Effects, Stage, theme};
use twinwell_scene::Scene;
use twinwell_sim::{Mode, Setup};
use twinwell_storage::Destination;

use crate::{
    services::Services,
    ui::{Rows, View},
};

/// While it is on, it has the keys. So a player who is still dropping pieces as an opponent arrives
/// works no menu by mistake.
#[derive(Default)]
pub(crate) struct WarmUp {
    game: Option<LocalMatch>,
    effects: Effects,
}

impl WarmUp {
    pub(crate) fn is_on(&self) -> bool {
        self.game.is_some()
    }

    pub(crate) fn stop(&mut self) {
        self.game = None;
    }

    /// Does nothing unless it is on.
    pub(crate) fn restart(&mut self, services: &mut Services) {
        if self.is_on() {
            self.start(services);
        }
    }

    pub(crate) fn keyboard(&mut self) -> Option<&mut Keyboard> {
        self.game.as_mut()?.seats[0].keyboard()
    }

    pub(crate) fn update(&mut self, services: &mut Services) {
        let Some(game) = &mut self.game else {
            return;
        };
        let seconds = services.seconds();
        game.update(services.now, &mut |event| {
            self.effects.add(0, event.what, seconds);
            services.platform.speaker.event(&event, Some(0));
        });
        if game.has_ended() {
            self.start(services);
        }
    }

    /// Draws the well on the right of a page, and takes Esc to stop. Call it before the menu.
    pub(crate) fn draw(&mut self, view: &mut View, page: Rect, is_match_near: bool) {
        if self.is_on() && view.take_key(Key::Escape) {
            self.stop();
        }
        let Some(game) = &self.game else {
            return;
        };
        let preview = game.preview();
        let mut well = Scene::new(game.replay(), &preview, Default::default()).well(0);
        well.name = "Warming up".into();
        if is_match_near {
            well.banner = Some(Banner {
                text: "MATCH FOUND",
                color: theme::GOOD,
            });
        }
        let stage = Stage {
            wells: vec![well],
            scoreboard: None,
        };
        let area = Rect::from_min_max(
            page.right_top() - vec2(510.0, 110.0),
            page.right_bottom() + vec2(40.0, 10.0),
        );
        stage.draw(view.canvas, area, &self.effects, view.services.seconds());
    }

    /// The menu row that starts and stops it.
    pub(crate) fn draw_row(&mut self, rows: &mut Rows) {
        if self.is_on() {
            if rows.button_with_note("Stop warming up", "Esc or Start") {
                self.stop();
            }
        } else if rows.button_with_note("Warm up", "Play while you wait") {
            self.start(rows.view.services);
        }
    }

    fn start(&mut self, services: &mut Services) {
        let mut header = Header::new(Setup::new(Mode::Practice), random());
        header.setup.handling[0] = services.settings.handling();
        let seats = vec![Seat::Keys(Keyboard::default())];
        let game = LocalMatch::new(header, seats, Holes::Secret, Destination::Nowhere);
        self.game = services.or_warn(game);
        self.effects = Effects::default();
    }
}
