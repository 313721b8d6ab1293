//! The ranked duels that are being played now.

use std::time::Duration;

use twinwell_league_api::http::LiveMatch;
use twinwell_league_client::{League, LiveLink};
use twinwell_render::theme;
use twinwell_text::printable;

use super::remote::List;
use crate::{
    route::{LeagueRoute, Navigation, Route},
    screen::Screen,
    services::Services,
    ui::{Cell, Menu, Rows, View},
};

const RELOAD_INTERVAL: Duration = Duration::from_secs(10);
const NOBODY: &str = "Nobody is playing just now";

pub(crate) struct LiveMatches {
    league: League,
    matches: List<LiveMatch>,
    next_reload: Duration,
    menu: Menu,
}

impl LiveMatches {
    pub(crate) fn new(league: League, now: Duration) -> Self {
        let asked = league.clone();
        Self {
            matches: List::new(move |paging| asked.live_matches(paging)),
            league,
            next_reload: now + RELOAD_INTERVAL,
            menu: Menu::default(),
        }
    }
}

/// Returns whether it was pressed.
fn draw_row(rows: &mut Rows, live: &LiveMatch) -> bool {
    let [left, right] = &live.players[..] else {
        return false;
    };
    let [left_name, right_name] = [left, right].map(|player| {
        let bot = if player.is_bot { " (bot)" } else { "" };
        printable(&player.name) + bot
    });
    let label = format!("{left_name} against {right_name}");
    let cells = [
        Cell::note(
            850.0,
            format!("Rated {:.0} and {:.0}", left.rating, right.rating),
        ),
        Cell::bold(
            980.0,
            format!("{} – {}", left.rounds, right.rounds),
            theme::TEXT,
        ),
    ];
    rows.table_row(&label, 20.0..640.0, &cells)
}

impl Screen for LiveMatches {
    fn title(&self) -> &'static str {
        "Live matches"
    }

    fn detail(&self) -> Option<String> {
        Some(self.matches.description(NOBODY))
    }

    fn update(&mut self, _services: &mut Services) {
        self.matches.update();
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        // Only while it is drawn, so that a covered list asks for nothing.
        if self.next_reload <= view.services.now && self.matches.has_one_page_at_most() {
            self.next_reload = view.services.now + RELOAD_INTERVAL;
            self.matches.reload();
        }
        let page = view.page(self.title(), "Choose one to watch it");
        let mut rows = Rows::new(&mut self.menu, view, page);
        let mut link = None;
        for live in &self.matches.items {
            if draw_row(&mut rows, live) {
                link = Some(LiveLink {
                    league: self.league.address().clone(),
                    id: live.id.clone(),
                });
            }
        }
        self.matches.last_row(&mut rows, NOBODY);
        if rows.back_button("Back") {
            return Some(Navigation::Back);
        }
        link.map(|link| Navigation::Push(Route::League(LeagueRoute::Live(link, None))))
    }
}
