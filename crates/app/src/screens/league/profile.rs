//! A player's page: how they stand, and their matches to watch.

use egui::Rect;
use twinwell_league_api::http::{Ended, Match, Player};
use twinwell_league_client::Account;
use twinwell_render::theme;
use twinwell_text::printable;

use super::{
    blocking::BlockRow,
    name::{Answer, NameCard},
    remote::{List, Remote, sentence},
    standing, words,
};
use crate::{
    route::{LeagueRoute, Navigation, Route},
    screen::Screen,
    services::Services,
    sharing,
    ui::{Cell, Menu, Rows, View},
};

const NO_MATCHES: &str = "No ranked duels yet";

pub(crate) struct Profile {
    account: Account,
    name: String,
    player: Remote<Player>,
    matches: List<Match>,
    /// Only for somebody else, and only for a player who is signed in.
    block: Option<BlockRow>,
    renaming: Option<NameCard>,
    menu: Menu,
}

impl Profile {
    pub(crate) fn new(account: Account, name: String) -> Self {
        let (league, asked_name) = (account.league().clone(), name.clone());
        Self {
            player: Remote::Loading(league.player(&name)),
            matches: List::new(move |paging| league.matches_of(&asked_name, paging)),
            account,
            name,
            block: None,
            renaming: None,
            menu: Menu::default(),
        }
    }

    fn is_own(&self) -> bool {
        let player = self.player.ready();
        player.is_some_and(|player| player.id == self.account.key().public())
    }

    fn draw_panel(&self, view: &mut View, panel: Rect) {
        let inside = view.side_panel(panel);
        match &self.player {
            Remote::Loading(_) => view.paragraph(inside, "Loading…", theme::MUTED),
            Remote::Failed(error) => view.paragraph(inside, &sentence(error), theme::DANGER),
            Remote::Ready(player) => standing::draw(view, inside, player, &self.matches.items),
        }
    }

    fn draw_menu(&mut self, view: &mut View, area: Rect) -> Option<Navigation> {
        let is_own = self.is_own();
        let league = self.account.league();
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut route = None;

        if rows.button("Copy a link to this profile") {
            let link = league.address().url(&["players", &self.name]);
            sharing::copy(link.into(), "Profile link", rows.view.services);
        }
        if let Some(block) = &mut self.block {
            block.draw(&mut rows);
        }
        if is_own && rows.button("Change your name") {
            self.renaming = Some(NameCard::default());
        }
        if is_own && rows.button("Blocked players") {
            route = Some(LeagueRoute::BlockedPlayers);
        }
        for played in &self.matches.items {
            if draw_match(&mut rows, played, &self.name) {
                route = Some(LeagueRoute::Replay(league.short_link(&played.id, None)));
            }
        }
        self.matches.last_row(&mut rows, NO_MATCHES);
        if rows.back_button("Back") {
            return Some(Navigation::Back);
        }
        route.map(|route| Navigation::Push(Route::League(route)))
    }
}

/// Returns whether it was pressed.
fn draw_match(rows: &mut Rows, played: &Match, name: &str) -> bool {
    let [first, second] = &played.players[..] else {
        return false;
    };
    let seat = usize::from(second.name == name);
    let (own, opponent) = if seat == 0 {
        (first, second)
    } else {
        (second, first)
    };
    let (outcome, color) = match played.winner {
        None => ("Void", theme::MUTED),
        Some(winner) if winner == seat => ("Won", theme::GOOD),
        Some(_) => ("Lost", theme::DANGER),
    };
    let score = match played.ended {
        Ended::Finished | Ended::Void => format!("{} – {}", own.rounds, opponent.rounds),
        Ended::Resigned | Ended::TimedOut | Ended::Cheated => "Forfeit".into(),
    };
    let (change, change_color) = words::rating_change(own.rating_before, own.rating_after);
    let cells = [
        Cell::bold(66.0, outcome.into(), color),
        Cell::note(404.0, score),
        Cell::bold(480.0, change, change_color),
    ];
    rows.table_row(&printable(&opponent.name), 86.0..330.0, &cells)
}

impl Screen for Profile {
    fn title(&self) -> &'static str {
        match self.renaming {
            Some(_) => NameCard::TITLE,
            None => "Profile",
        }
    }

    fn detail(&self) -> Option<String> {
        match (&self.renaming, &self.player) {
            (Some(card), _) => card.problem(),
            (None, Remote::Ready(player)) => Some(standing::description(player)),
            (None, player) => player.error().map(ToString::to_string),
        }
    }

    fn update(&mut self, services: &mut Services) {
        let has_come = self.player.update().is_some();
        if has_come && !self.is_own() && self.account.signed_in_name().is_some() {
            self.block = Some(BlockRow::for_anyone(self.account.clone(), &self.name));
        }
        if let Some(block) = &mut self.block {
            block.update(services);
        }
        self.matches.update();
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        if let Some(card) = &mut self.renaming {
            match card.draw(view, &self.account)? {
                Answer::Named(name) => *self = Self::new(self.account.clone(), name),
                Answer::Back => self.renaming = None,
            }
            return None;
        }
        let title = if self.is_own() {
            "Your profile"
        } else {
            "Profile"
        };
        let page = view.page(title, "Choose a match to watch it");
        let panel = page.with_min_x(page.right() - 460.0);
        self.draw_panel(view, panel.with_max_y(page.top() + 494.0));
        self.draw_menu(view, page.with_max_x(page.left() + 500.0))
    }
}
