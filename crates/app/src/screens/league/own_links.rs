//! The short links that the player has made.

use twinwell_league_api::http::Shared;
use twinwell_league_client::{Account, League};

use super::{remote::List, words};
use crate::{
    route::{LeagueRoute, Navigation, Route},
    screen::Screen,
    services::Services,
    ui::{Menu, Rows, View},
};

const NONE: &str = "You have shared nothing yet";

pub(crate) struct OwnLinks {
    league: League,
    links: List<Shared>,
    menu: Menu,
    is_stale: bool,
}

impl OwnLinks {
    pub(crate) fn new(account: Account) -> Self {
        Self {
            league: account.league().clone(),
            links: List::new(move |paging| account.shared(paging)),
            menu: Menu::default(),
            is_stale: false,
        }
    }
}

impl Screen for OwnLinks {
    fn title(&self) -> &'static str {
        "Your short links"
    }

    fn detail(&self) -> Option<String> {
        Some(self.links.description(NONE))
    }

    fn update(&mut self, _services: &mut Services) {
        self.links.update();
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        if std::mem::take(&mut self.is_stale) {
            self.links.reload();
        }
        let page = view.page(self.title(), "Choose one to copy, watch or delete it");
        let mut rows = Rows::new(&mut self.menu, view, page);
        let mut route = None;
        for shared in &self.links.items {
            let link = self.league.short_link(&shared.id, None);
            if rows.button_with_note(&link.to_string(), &words::day(&shared.date)) {
                route = Some(Route::League(LeagueRoute::OwnLink(shared.clone())));
            }
        }
        self.links.last_row(&mut rows, NONE);
        if rows.back_button("Back") {
            return Some(Navigation::Back);
        }
        route.map(Navigation::Push)
    }

    fn on_covered(&mut self) {
        self.is_stale = true;
    }
}
