//! The leaderboards. A duellist's row leads to their profile, and a run's to its replay.

use egui::{Rect, pos2};
use twinwell_league_api::http::Standing;
use twinwell_league_client::{Account, League};
use twinwell_render::{Text, theme};
use twinwell_sim::Mode;
use twinwell_text::printable;

use super::{remote::List, words};
use crate::{
    route::{LeagueRoute, Navigation, Route},
    screen::Screen,
    services::Services,
    ui::{Badge, Cell, Menu, Rows, View, draw_tabs},
};

const BOARDS: [Mode; 3] = [Mode::Duel, Mode::Sprint, Mode::Ultra];
const TABS: [&str; 3] = ["Duel", "Sprint", "Ultra"];
/// From a row's left edge: where the name starts, and where the other columns end.
const NAME_X: f32 = 96.0;
const RANK_X: f32 = 70.0;
const DETAIL_X: f32 = 790.0;
const RESULT_X: f32 = 980.0;

pub(crate) struct Ladder {
    league: League,
    own_name: Option<String>,
    /// An index into `BOARDS`.
    board: usize,
    standings: List<Standing>,
    menu: Menu,
}

impl Ladder {
    pub(crate) fn new(account: &Account) -> Self {
        Self::at(account.league().clone(), account.signed_in_name(), 0)
    }

    fn at(league: League, own_name: Option<String>, board: usize) -> Self {
        let asked = league.clone();
        Self {
            standings: List::new(move |paging| asked.leaderboard(BOARDS[board], paging)),
            league,
            own_name,
            board,
            menu: Menu::default(),
        }
    }

    fn if_empty(&self) -> &'static str {
        match BOARDS[self.board] {
            Mode::Duel => "Nobody has played enough different opponents yet",
            _ => "Nobody has finished one yet",
        }
    }

    fn draw_headings(&self, view: &mut View, area: Rect) {
        let (detail, result) = match BOARDS[self.board] {
            Mode::Duel => ("WON – LOST", "RATING"),
            Mode::Sprint => ("DATE", "TIME"),
            _ => ("DATE", "SCORE"),
        };
        let at = |x: f32| pos2(area.left() + x, area.top() + 8.0);
        let style = Text::caption(13.0, theme::MUTED);
        view.canvas.text(at(NAME_X), "PLAYER", &style);
        let style = style.right();
        for (x, heading) in [(RANK_X, "RANK"), (DETAIL_X, detail), (RESULT_X, result)] {
            view.canvas.text(at(x), heading, &style);
        }
    }
}

/// Returns whether it was pressed.
fn draw_row(rows: &mut Rows, standing: &Standing, own_name: Option<&str>) -> bool {
    let (detail, result) = match &standing.run {
        Some(run) => (words::day(&run.date), words::run_result(run)),
        None => (
            format!("{} – {}", standing.wins, standing.losses),
            format!("{:.0}", standing.rating),
        ),
    };
    let rank_color = if standing.rank <= 3 {
        theme::EMBER
    } else {
        theme::MUTED
    };
    let mut cells = vec![
        Cell::bold(RANK_X, standing.rank.to_string(), rank_color),
        Cell::note(DETAIL_X, detail),
        Cell::bold(RESULT_X, result, theme::TEXT),
    ];
    if standing.is_bot {
        cells.push(Cell::Badge(Badge::new("Bot", theme::MUTED)));
    } else if own_name == Some(&standing.name) {
        cells.push(Cell::Badge(Badge::new("You", theme::EMBER)));
    }
    rows.table_row(&printable(&standing.name), NAME_X..560.0, &cells)
}

impl Screen for Ladder {
    fn title(&self) -> &'static str {
        "Ladder"
    }

    fn detail(&self) -> Option<String> {
        let list = self.standings.description(self.if_empty());
        Some(format!("{}. {list}", TABS[self.board]))
    }

    fn update(&mut self, _services: &mut Services) {
        self.standings.update();
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let subtitle = match BOARDS[self.board] {
            Mode::Duel => "Choose a player to see their matches",
            _ => "The league played each run as it happened. Choose one to watch it",
        };
        let page = view.page("Ladder", subtitle);
        let tabs = pos2(page.right(), page.top() - 84.0);
        if let Some(board) = draw_tabs(view, tabs, &TABS, self.board) {
            *self = Self::at(self.league.clone(), self.own_name.take(), board);
        }
        self.draw_headings(view, page);

        let if_empty = self.if_empty();
        let mut rows = Rows::new(&mut self.menu, view, page.with_min_y(page.top() + 28.0));
        let mut route = None;
        for standing in &self.standings.items {
            if draw_row(&mut rows, standing, self.own_name.as_deref()) {
                route = Some(match &standing.run {
                    Some(run) => LeagueRoute::Replay(self.league.short_link(&run.id, None)),
                    None => LeagueRoute::Profile(standing.name.clone()),
                });
            }
        }
        self.standings.last_row(&mut rows, if_empty);
        if rows.back_button("Back") {
            return Some(Navigation::Back);
        }
        route.map(|route| Navigation::Push(Route::League(route)))
    }
}
