//! The question before a player's first online game: what to call them.

use egui::vec2;
use twinwell_launch::{Link, RoomPlan};
use twinwell_render::{Text, theme};
use twinwell_settings::Name;

use super::address_bar;
use crate::{
    route::{Navigation, Route},
    screen::Screen,
    services::Services,
    ui::{EMPTY_NAME, Menu, Rows, View},
};

const WHO_SEES_IT: &str = "Your opponents see it, and it is saved in replays.\nYou can change it later, in the lobby or in Settings.";

pub(crate) struct NameQuestion {
    /// The room that follows.
    plan: RoomPlan,
    menu: Menu,
    typed: String,
}

impl NameQuestion {
    pub(crate) fn new(plan: RoomPlan) -> Self {
        Self {
            plan,
            menu: Menu::default(),
            typed: String::new(),
        }
    }

    fn accept(&self, services: &mut Services) -> Option<Navigation> {
        let name = self.typed.trim();
        if Name::is_blank(name) {
            services.tell(EMPTY_NAME);
            return None;
        }
        if name == Name::DEFAULT {
            services.tell("Everyone starts with that name, so choose another");
            return None;
        }
        services.settings.name.0 = name.into();
        Some(Navigation::Replace(Route::room(self.plan.clone())))
    }
}

impl Screen for NameQuestion {
    fn title(&self) -> &'static str {
        "Choose a name"
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let card = view.card(620.0, 372.0);
        let heading = self.plan.title().to_uppercase();
        view.caption(card.left_top() + vec2(0.0, 6.0), &heading);
        let style = Text::bold(36.0, theme::TEXT);
        let at = card.left_top() + vec2(0.0, 46.0);
        view.canvas.text(at, "What should we call you?", &style);
        view.paragraph(
            card.with_min_y(card.top() + 84.0),
            WHO_SEES_IT,
            theme::MUTED,
        );

        let mut rows = Rows::new(&mut self.menu, view, card.with_min_y(card.bottom() - 150.0));
        let hint = "Type it here";
        let is_entered = rows.field("Your name", &mut self.typed, hint, Name::MAX_CHARACTERS);
        let is_continued = rows.button("Continue");
        if rows.back_button("Back") {
            return Some(Navigation::Back);
        }
        drop(rows);
        if is_entered || is_continued {
            return self.accept(view.services);
        }
        None
    }

    fn link(&self, services: &Services) -> Option<Link> {
        address_bar::of_plan(&self.plan, self.plan.first_to, services)
    }
}
