//! A quick match's lobby: the search for an opponent, and a well to warm up in meanwhile.
//!
//! Nothing here changes the rounds or the seed, since the queue was chosen by them.

use egui::{Key, Rect, vec2};
use twinwell_input::Keyboard;
use twinwell_launch::RoomPlan;
use twinwell_play::{Header, Holes, LocalMatch, Online, Seat, random};
use twinwell_render::{Banner, Effects, Stage, theme};
use twinwell_scene::Scene;
use twinwell_sim::{Mode, Setup};
use twinwell_storage::Destination;

use super::{
    progress::{self, Status},
    seats::draw_seats,
};
use crate::{
    route::{Navigation, Route},
    services::Services,
    ui::{Menu, Rows, View},
};

#[derive(Default)]
pub(super) struct QuickLobby {
    menu: Menu,
    /// While there is one, it has the keys. So a player who is still dropping pieces as an opponent
    /// arrives works no menu by mistake.
    warm_up: Option<WarmUp>,
}

/// A practice game that is saved nowhere.
struct WarmUp {
    game: LocalMatch,
    effects: Effects,
}

impl WarmUp {
    fn start(services: &mut Services) -> Option<Self> {
        let mut header = Header::new(Setup::new(Mode::Practice), random());
        header.setup.handling[0] = services.settings.handling();
        let seats = vec![Seat::Keys(Keyboard::default())];
        let game = LocalMatch::new(header, seats, Holes::Secret, Destination::Nowhere);
        Some(Self {
            game: services.or_warn(game)?,
            effects: Effects::default(),
        })
    }

    fn draw(&self, view: &mut View, area: Rect, is_match_near: bool) {
        let game = self.game.preview();
        let mut well = Scene::new(self.game.replay(), &game, Default::default()).well(0);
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
        stage.draw(view.canvas, area, &self.effects, view.services.seconds());
    }
}

impl QuickLobby {
    pub(super) fn update(&mut self, services: &mut Services) {
        let Some(warm_up) = &mut self.warm_up else {
            return;
        };
        let seconds = services.seconds();
        warm_up.game.update(services.now, &mut |event| {
            warm_up.effects.add(0, event.what, seconds);
            services.platform.speaker.event(&event, Some(0));
        });
        if warm_up.game.has_ended() {
            self.restart_warm_up(services);
        }
    }

    pub(super) fn restart_warm_up(&mut self, services: &mut Services) {
        if self.warm_up.is_some() {
            self.warm_up = WarmUp::start(services);
        }
    }

    pub(super) fn stop_warm_up(&mut self) {
        self.warm_up = None;
    }

    pub(super) fn is_warming_up(&self) -> bool {
        self.warm_up.is_some()
    }

    pub(super) fn keyboard(&mut self) -> Option<&mut Keyboard> {
        self.warm_up.as_mut()?.game.seats[0].keyboard()
    }

    pub(super) fn draw(
        &mut self,
        view: &mut View,
        plan: &RoomPlan,
        online: &mut Online,
        status: &Status,
    ) -> Option<Navigation> {
        let first_to = plan.entrant(&view.services.settings).first_to;
        let subtitle = format!("First to {first_to}, on a seed that you both draw");
        let page = view.page(&plan.title(), &subtitle);
        let left = page.with_max_x(page.left() + 460.0);
        status.draw(view, left);

        if self.is_warming_up() && view.take_key(Key::Escape) {
            self.stop_warm_up();
        }
        if let Some(warm_up) = &self.warm_up {
            let area = Rect::from_min_max(
                page.right_top() - vec2(510.0, 110.0),
                page.right_bottom() + vec2(40.0, 10.0),
            );
            warm_up.draw(view, area, has_opponent(online) && is_ready(online));
        } else {
            draw_seats(view, page.with_min_x(page.right() - 460.0), plan, online);
        }
        let menu_area = left.with_min_y(left.top() + progress::HEIGHT + 16.0);
        self.draw_menu(view, menu_area, plan, online)
    }

    /// Every row keeps its place, so that a press never lands on one that has just moved there.
    fn draw_menu(
        &mut self,
        view: &mut View,
        area: Rect,
        plan: &RoomPlan,
        online: &mut Online,
    ) -> Option<Navigation> {
        let (has_opponent, is_ready) = (has_opponent(online), is_ready(online));
        let is_warming_up = self.is_warming_up();
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut navigation = None;

        if is_warming_up {
            if rows.button_with_note("Stop warming up", "Esc or Start") {
                self.warm_up = None;
            }
        } else if rows.button_with_note("Warm up", "Play while you wait") {
            self.warm_up = WarmUp::start(rows.view.services);
        }

        // In the queue a player is always ready, or they would hold up whoever is paired with them.
        let is_queueing = is_ready && !has_opponent;
        let label = match (has_opponent, is_ready) {
            (true, true) => "Cancel ready",
            (true, false) => "Ready",
            (false, false) => "Look for an opponent",
            (false, true) => "Looking for an opponent",
        };
        if rows.button_if(!is_queueing, label, "") {
            online.room.set_ready(!is_ready);
        }
        if rows.button_if(!is_queueing, "Keys and handling", "Change and try them") {
            // A match must not start while the player is in the settings.
            online.room.set_ready(false);
            self.warm_up = None;
            navigation = Some(Navigation::Push(Route::Settings));
        }
        if rows.button_if(has_opponent, "Find another opponent", "") {
            navigation = Some(Navigation::enter_again(plan));
        }
        if rows.back_button("Leave") {
            navigation = Some(Navigation::Back);
        }
        navigation
    }
}

fn has_opponent(online: &Online) -> bool {
    online.room.members().len() > 1
}

fn is_ready(online: &Online) -> bool {
    let members = online.room.members();
    members.iter().any(|own| own.is_local && own.ready)
}
