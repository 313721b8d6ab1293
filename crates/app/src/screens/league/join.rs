//! Joining a league, by typing its address or following its link, and leaving one.

use egui::Rect;
use twinwell_league_api::http;
use twinwell_league_client::{LeagueAddress, LeagueLink, Pending};
use twinwell_render::theme;
use twinwell_settings::Settings;
use twinwell_text::{capitalized, printable};

use super::remote::sentence;
use crate::{
    route::{LeagueRoute, Navigation, Route},
    screen::Screen,
    services::Services,
    ui::{Menu, Rows, View},
};

const MAX_ADDRESS_CHARACTERS: usize = 1000;
const WHAT_IT_IS: &str = "A league has ranked games, a ladder and short links.\nIt learns your name and public key, and sees your ranked games.";

pub(crate) struct JoinLeague {
    menu: Menu,
    typed: String,
    /// Where a link leads. Nothing is sent there until the player agrees.
    invitation: Option<LeagueAddress>,
    /// The league that the player is in now.
    joined: Option<LeagueAddress>,
    state: State,
}

enum State {
    Choosing,
    Checking(LeagueAddress, Pending<http::League>),
    Refused(String),
    Joined,
}

impl JoinLeague {
    pub(crate) fn new(invitation: Option<LeagueAddress>, services: &Services) -> Self {
        Self {
            menu: Menu::default(),
            typed: String::new(),
            invitation,
            joined: services.joined_league(),
            state: State::Choosing,
        }
    }

    fn heading(&self) -> String {
        match &self.invitation {
            Some(address) => format!("Join {}?", address.host()),
            None => "Join a league".into(),
        }
    }

    fn check(&mut self, services: &mut Services) {
        let address = match (&self.invitation, LeagueLink::find(&self.typed)) {
            (Some(address), _) => Ok(address.clone()),
            (None, Some(LeagueLink::Join(address))) => Ok(address),
            (None, _) if self.typed.trim().is_empty() => Err("Type its address first.".into()),
            (None, _) => (self.typed.parse()).map_err(|error| format!("{error}.")),
        };
        self.state = match address {
            Err(problem) => State::Refused(capitalized(&problem)),
            Ok(address) => match services.league_at(address.clone()) {
                Some(league) => State::Checking(address, league.introduction()),
                None => State::Choosing,
            },
        };
    }

    fn draw_remark(&self, view: &mut View, area: Rect) {
        let (text, color) = match (&self.state, &self.joined) {
            (State::Refused(problem), _) => (problem.clone(), theme::DANGER),
            (State::Checking(address, _), _) => {
                (format!("Reaching {}…", address.host()), theme::TIDE)
            }
            (_, Some(joined)) => (
                format!(
                    "You are in {} now, which keeps your rating there.",
                    joined.host()
                ),
                theme::TEXT,
            ),
            (_, None) => return,
        };
        view.paragraph(area, &text, color);
    }
}

impl Screen for JoinLeague {
    fn title(&self) -> &'static str {
        "Join a league"
    }

    fn detail(&self) -> Option<String> {
        match &self.state {
            State::Refused(problem) => Some(problem.clone()),
            _ => self.invitation.is_some().then(|| self.heading()),
        }
    }

    fn update(&mut self, services: &mut Services) {
        let State::Checking(address, introduction) = &mut self.state else {
            return;
        };
        self.state = match introduction.take() {
            None => return,
            Some(Err(error)) => State::Refused(sentence(&error)),
            Some(Ok(league)) => {
                services.settings.online.league = address.to_string();
                services.tell(format!("You have joined {}", printable(&league.name)));
                State::Joined
            }
        };
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        if matches!(self.state, State::Joined) {
            return Some(Navigation::Replace(Route::League(LeagueRoute::Home)));
        }
        let is_typing = self.invitation.is_none();
        let can_leave = is_typing && self.joined.is_some();
        let row_count = 2 + usize::from(is_typing) + usize::from(can_leave);
        let (text, menu) = view.dialog("RANKED", &self.heading(), 150.0, row_count);
        view.paragraph(text, WHAT_IT_IS, theme::MUTED);
        self.draw_remark(view, text.with_min_y(text.top() + 66.0));

        let mut rows = Rows::new(&mut self.menu, view, menu);
        let hint = "league.example.org";
        let is_entered =
            is_typing && rows.field("Address", &mut self.typed, hint, MAX_ADDRESS_CHARACTERS);
        let is_joining = rows.button("Join") || is_entered;
        let is_leaving = can_leave && rows.button("Leave your league");
        let is_back = rows.back_button("Back");
        drop(rows);

        if is_joining {
            self.check(view.services);
        }
        if is_leaving {
            view.services.settings.online.league = Settings::NO_LEAGUE.into();
            view.services.tell("You have left the league");
        }
        (is_leaving || is_back).then_some(Navigation::Back)
    }
}
