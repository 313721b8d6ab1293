//! The joined league's own menu: ranked games, the ladder and the player's standing.

use egui::Rect;
use twinwell_launch::{Plan, remember_league_key};
use twinwell_league_api::http::{self, Match, Player};
use twinwell_league_client::{Account, Paging, Pending};
use twinwell_render::theme;
use twinwell_sim::Mode;
use twinwell_storage::PlayerKey;
use twinwell_text::printable;

use super::{
    remote::{Remote, sentence},
    standing,
};
use crate::{
    route::{LeagueRoute, Navigation, Route},
    screen::Screen,
    services::Services,
    ui::{Menu, Rows, View},
};

const GRAPHED_MATCHES: usize = 50;
const WELCOME: &str = "The league watches each ranked game as it is played, and signs its replay. \
    So anybody can check a result.\n\nPlay a ranked duel to get a rating.";

pub(crate) struct LeagueHome {
    account: Account,
    menu: Menu,
    overview: Remote<Overview>,
    /// What showed before the player went to another screen. It stays until the new one comes.
    earlier: Option<Overview>,
    /// Set while another screen is over this one, since a rating or a name may change there.
    is_stale: bool,
    is_code_saved: bool,
}

struct Overview {
    league: http::League,
    /// `None` until the player has chosen a name that is free. Looking registers nobody.
    own: Option<(Player, Vec<Match>)>,
}

impl LeagueHome {
    pub(crate) fn new(services: &mut Services) -> Option<Self> {
        let account = services.account()?;
        Some(Self {
            overview: Remote::Loading(ask_for_overview(account.clone())),
            is_code_saved: PlayerKey::is_code_saved(
                &*services.platform.storage,
                account.key().public(),
            ),
            account,
            menu: Menu::default(),
            earlier: None,
            is_stale: false,
        })
    }

    fn shown(&self) -> Option<&Overview> {
        match &self.overview {
            Remote::Loading(_) => self.earlier.as_ref(),
            overview => overview.ready(),
        }
    }

    fn own_player(&self) -> Option<&Player> {
        let (player, _) = self.shown()?.own.as_ref()?;
        Some(player)
    }

    fn draw_panel(&self, view: &mut View, panel: Rect) {
        let inside = view.side_panel(panel);
        match (self.shown().map(|it| &it.own), self.overview.error()) {
            (Some(Some((player, matches))), _) => standing::draw(view, inside, player, matches),
            (Some(None), _) => view.paragraph(inside, WELCOME, theme::MUTED),
            (None, Some(error)) => view.paragraph(inside, &sentence(error), theme::DANGER),
            (None, None) => view.paragraph(inside, "Reaching the league…", theme::MUTED),
        }
    }

    fn draw_menu(&mut self, view: &mut View, area: Rect) -> Option<Navigation> {
        let own_name = self.own_player().map(|player| player.name.clone());
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut route = None;
        if rows.button_with_note("Ranked duel", "First to 3") {
            route = Some(Route::League(LeagueRoute::Duel(Box::default())));
        }
        for (label, mode) in [
            ("Ranked sprint", Mode::Sprint),
            ("Ranked ultra", Mode::Ultra),
        ] {
            if rows.button(label) {
                route = Some(Route::play(Plan::new(mode)));
            }
        }
        if rows.button_with_note("Ladder", "Duel, sprint and ultra") {
            route = Some(Route::League(LeagueRoute::Ladder));
        }
        if rows.button("Live matches") {
            route = Some(Route::League(LeagueRoute::LiveMatches));
        }
        if rows.button_if(
            own_name.is_some(),
            "Your profile",
            "Matches, name and blocks",
        ) {
            route = own_name.map(|name| Route::League(LeagueRoute::Profile(name)));
        }
        if rows.button("Your short links") {
            route = Some(Route::League(LeagueRoute::OwnLinks));
        }
        let (label, note) = if self.is_code_saved {
            ("Your key", "")
        } else {
            ("Save your recovery code", "Your rating needs it")
        };
        if rows.button_with_note(label, note) {
            route = Some(Route::PlayerKey);
        }
        let is_changing = rows.button("Change league");
        if rows.back_button("Back") {
            return Some(Navigation::Back);
        }
        if is_changing {
            return Some(Navigation::Replace(Route::League(LeagueRoute::Join(None))));
        }
        route.map(Navigation::Push)
    }
}

fn ask_for_overview(account: Account) -> Pending<Overview> {
    Pending::new(async move {
        let league = account.league().introduction().await?;
        if account.chosen_name().is_none() && account.registered_name().await?.is_none() {
            return Ok(Overview { league, own: None });
        }
        match account.named_session().await {
            // A ranked duel asks for another name.
            Err(error) if error.is_about_name() => return Ok(Overview { league, own: None }),
            result => result?,
        };
        let player = account.player().await?;
        let paging = Paging::first(GRAPHED_MATCHES);
        let matches = account.league().matches_of(&player.name, &paging).await?;
        let own = Some((player, matches.items));
        Ok(Overview { league, own })
    })
}

impl Screen for LeagueHome {
    fn title(&self) -> &'static str {
        "Ranked"
    }

    fn detail(&self) -> Option<String> {
        match (self.own_player(), &self.overview) {
            (Some(player), _) => Some(standing::description(player)),
            (None, Remote::Ready(overview)) => Some(printable(&overview.league.name)),
            (None, overview) => overview.error().map(ToString::to_string),
        }
    }

    fn update(&mut self, services: &mut Services) {
        if let Some(overview) = self.overview.update() {
            let (storage, address) = (&*services.platform.storage, self.account.league().address());
            if let Some(warning) = remember_league_key(storage, address, overview.league.key) {
                services.warn(warning);
            }
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        if self.is_stale {
            let Some(fresh) = Self::new(view.services) else {
                return Some(Navigation::Back);
            };
            let stale = std::mem::replace(self, fresh);
            self.menu = stale.menu;
            if let Remote::Ready(overview) = stale.overview {
                self.earlier = Some(overview);
            }
        }
        let host = self.account.league().address().host();
        let subtitle = match self.shown() {
            Some(overview) => format!("{}  ·  {host}", printable(&overview.league.name)),
            None => host.into(),
        };
        let page = view.page("Ranked", &subtitle);
        let panel = page.with_min_x(page.right() - 460.0);
        self.draw_panel(view, panel.with_max_y(page.top() + 494.0));
        self.draw_menu(view, page.with_max_x(page.left() + 500.0))
    }

    fn on_covered(&mut self) {
        self.is_stale = true;
    }
}
