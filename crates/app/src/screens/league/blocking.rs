//! Blocking a player, whom the league then never pairs with us, and the list of those blocked.

use twinwell_league_api::http::Blocked;
use twinwell_league_client::{Account, Paging, Pending};
use twinwell_text::printable;

use super::remote::List;
use crate::{
    route::{LeagueRoute, Navigation, Route},
    screen::Screen,
    services::Services,
    ui::{Menu, Rows, View},
};

/// A league caps the number of blocks below this.
const MAX_BLOCKS: usize = 100;
const NOBODY: &str = "You have blocked nobody";

/// A menu row that blocks or unblocks one player.
pub(super) struct BlockRow {
    account: Account,
    name: String,
    is_blocked: bool,
    /// Gives the new value of `is_blocked`.
    asking: Option<Pending<bool>>,
}

impl BlockRow {
    /// For someone whom we have just played, and so had not blocked.
    pub(super) fn for_opponent(account: Account, name: &str) -> Self {
        Self {
            account,
            name: name.into(),
            is_blocked: false,
            asking: None,
        }
    }

    /// Asks the league whether they are blocked.
    pub(super) fn for_anyone(account: Account, name: &str) -> Self {
        let (blocked, wanted) = (account.blocked(&Paging::first(MAX_BLOCKS)), name.to_owned());
        let is_listed = async move { Ok(blocked.await?.items.iter().any(|it| it.name == wanted)) };
        Self {
            asking: Some(Pending::new(is_listed)),
            ..Self::for_opponent(account, name)
        }
    }

    pub(super) fn update(&mut self, services: &mut Services) {
        if let Some(result) = self.asking.as_mut().and_then(Pending::take) {
            self.asking = None;
            self.is_blocked = services.or_warn(result).unwrap_or(self.is_blocked);
        }
    }

    pub(super) fn draw(&mut self, rows: &mut Rows) {
        let (label, note) = if self.is_blocked {
            ("Unblock", "Play them again")
        } else {
            ("Block", "Never play them")
        };
        if rows.button_if(self.asking.is_none(), label, note) {
            let is_blocked = !self.is_blocked;
            let changed = self.account.set_blocked(&self.name, is_blocked);
            self.asking = Some(Pending::new(
                async move { changed.await.map(|()| is_blocked) },
            ));
        }
    }
}

pub(crate) struct BlockedPlayers {
    blocked: List<Blocked>,
    menu: Menu,
    is_stale: bool,
}

impl BlockedPlayers {
    pub(crate) fn new(account: Account) -> Self {
        Self {
            blocked: List::new(move |paging| account.blocked(paging)),
            menu: Menu::default(),
            is_stale: false,
        }
    }
}

impl Screen for BlockedPlayers {
    fn title(&self) -> &'static str {
        "Blocked players"
    }

    fn detail(&self) -> Option<String> {
        Some(self.blocked.description(NOBODY))
    }

    fn update(&mut self, _services: &mut Services) {
        self.blocked.update();
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        if std::mem::take(&mut self.is_stale) {
            self.blocked.reload();
        }
        let page = view.page(
            self.title(),
            "You are never paired with them, and they are not told",
        );
        let mut rows = Rows::new(&mut self.menu, view, page);
        let mut route = None;
        for Blocked { name } in &self.blocked.items {
            if rows.button_with_note(&printable(name), "Unblock them in their profile") {
                route = Some(Route::League(LeagueRoute::Profile(name.clone())));
            }
        }
        self.blocked.last_row(&mut rows, NOBODY);
        if rows.back_button("Back") {
            return Some(Navigation::Back);
        }
        route.map(Navigation::Push)
    }

    fn on_covered(&mut self) {
        self.is_stale = true;
    }
}
