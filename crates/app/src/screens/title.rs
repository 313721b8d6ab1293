//! The first screen: the main menu, beside a well in which the CPU plays.

use std::time::Duration;

use egui::{Color32, Pos2, Rect, Vec2, pos2, vec2};
use twinwell_bot::{Bot, Cpu};
use twinwell_launch::{RankedMarker, RejoinOffer};
use twinwell_play::{Header, Holes, LocalMatch, Seat};
use twinwell_render::{Effects, Stage, Text, theme};
use twinwell_scene::Scene;
use twinwell_sim::{Cell, Mode, Piece, Setup};
use twinwell_storage::Destination;
use twinwell_text::{capitalized, printable};

use super::local::motto;
use crate::{
    opening::{self, Openable},
    route::{LeagueRoute, Navigation, Route},
    screen::Screen,
    services::Services,
    ui::{Menu, Rows, View},
};

const MODES: [Mode; 5] = [
    Mode::Sprint,
    Mode::Marathon,
    Mode::Ultra,
    Mode::Practice,
    Mode::Duel,
];
/// Another copy of the game may crash, or take the seat, while this one shows the title.
const OFFER_INTERVAL: Duration = Duration::from_secs(1);
/// The demo starts again after ten minutes, so that its replay cannot grow for ever.
const MAX_DEMO_FRAMES: u32 = 36_000;
/// The empty column of each garbage row that the demo starts with, from the floor up.
const DEMO_HOLES: [usize; 6] = [6, 6, 6, 2, 2, 7];
/// Two wells that share a wall make the W.
const LOGO: [&str; 4] = ["#...#", "#.#.#", "#.#.#", "#####"];
const LOGO_COLUMN_COLORS: [Color32; 5] = [
    theme::EMBER,
    theme::EMBER,
    theme::TEXT,
    theme::TIDE,
    theme::TIDE,
];

#[derive(Default)]
pub(crate) struct Title {
    menu: Menu,
    /// Starts with the first picture.
    demo: Option<LocalMatch>,
    effects: Effects,
    offer: Option<Offer>,
    next_look_for_offer: Duration,
}

/// A match that may still be waiting for this player.
enum Offer {
    Room(RejoinOffer),
    Ranked { opponent: String },
}

impl Offer {
    fn find(services: &Services) -> Option<Self> {
        let storage = &services.platform.storage;
        if let Some(league) = services.joined_league()
            && let Some(opponent) = RankedMarker::waiting_opponent(&**storage, &league)
        {
            return Some(Self::Ranked { opponent });
        }
        RejoinOffer::find(storage).map(Self::Room)
    }

    fn opponent(&self) -> String {
        match self {
            Self::Room(offer) => printable(&offer.opponent),
            Self::Ranked { opponent } => printable(opponent),
        }
    }

    /// `None` if it cannot be entered. The player has then been told why.
    fn route(&self, services: &mut Services) -> Option<Route> {
        let Self::Room(offer) = self else {
            return Some(Route::League(LeagueRoute::Duel(Box::default())));
        };
        let plan = offer.plan(&services.settings);
        services
            .or_warn(plan.map_err(|error| format!("{error:#}")))
            .map(Route::room)
    }
}

impl Screen for Title {
    fn title(&self) -> &'static str {
        "Menu"
    }

    fn detail(&self) -> Option<String> {
        let opponent = self.offer.as_ref()?.opponent();
        Some(format!("You can rejoin your match against {opponent}"))
    }

    fn on_focus_lost(&mut self) {
        self.next_look_for_offer = Duration::ZERO;
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        self.look_for_offer(view.services);
        let page = Rect::from_center_size(view.area.center(), vec2(1040.0, 660.0));
        self.draw_demo(view, page.with_min_x(page.left() + 490.0));
        draw_logo(view, page.left_top() + vec2(20.0, 22.0));
        if let Some(text) = view.pasted_text() {
            let pasted = Openable::Text(text.trim().into());
            return opening::route_to(pasted, view.services).map(Navigation::Push);
        }
        let area = Rect::from_min_size(page.left_top() + vec2(20.0, 134.0), vec2(420.0, 550.0));
        self.draw_menu(view, area)
    }
}

impl Title {
    fn look_for_offer(&mut self, services: &Services) {
        if services.now < self.next_look_for_offer {
            return;
        }
        self.next_look_for_offer = services.now + OFFER_INTERVAL;
        let offer = Offer::find(services);
        if offer.is_some() != self.offer.is_some() {
            // The rows move, so the selection goes back to the top.
            self.menu = Menu::default();
        }
        self.offer = offer;
    }

    fn draw_menu(&mut self, view: &mut View, area: Rect) -> Option<Navigation> {
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut route = None;
        if let Some(offer) = &self.offer {
            let note = format!("Your match against {}", offer.opponent());
            if rows.button_with_note("Rejoin", &note) {
                route = offer.route(rows.view.services);
            }
        }
        for mode in MODES {
            let note = match rows.view.services.records.best(mode) {
                Some(best) => best.text(mode),
                None => motto(mode).into(),
            };
            if rows.button_with_note(&capitalized(mode.name()), &note) {
                route = Some(Route::NewGame(mode));
            }
        }
        if rows.button_with_note("Online", "Play a friend anywhere") {
            route = Some(Route::OnlineMenu);
        }
        let (note, first) = match rows.view.services.joined_league() {
            Some(_) => ("Climb your league's ladder", LeagueRoute::Home),
            None => ("Join a league", LeagueRoute::Join(None)),
        };
        if rows.button_with_note("Ranked", note) {
            route = Some(Route::League(first));
        }
        if rows.button("Replays") {
            route = Some(Route::Library);
        }
        if rows.button("Settings") {
            route = Some(Route::Settings);
        }
        if let Some(path) = rows.view.services.records.unfinished.clone()
            && rows.button_with_note("Resume", "Your unfinished game")
        {
            route = Some(Route::Resume(path));
        }
        if !rows.view.services.is_in_browser() && rows.button("Quit") {
            return Some(Navigation::Back);
        }
        route.map(Navigation::Push)
    }

    fn draw_demo(&mut self, view: &mut View, area: Rect) {
        let is_spent =
            |demo: &LocalMatch| demo.has_ended() || demo.replay().frames() > MAX_DEMO_FRAMES;
        if self.demo.as_ref().is_none_or(is_spent) {
            self.demo = view.services.or_warn(start_demo());
        }
        let Some(demo) = &mut self.demo else {
            return;
        };

        let seconds = view.services.seconds();
        if !view.canvas.look.reduced_motion {
            demo.update(view.services.now, &mut |event| {
                self.effects.add(0, event.what, seconds)
            });
        }
        let mut well = Scene::new(demo.replay(), demo.game(), Default::default()).well(0);
        well.name.clear();
        well.figures.clear();
        let stage = Stage {
            wells: vec![well],
            scoreboard: None,
        };
        stage.draw(view.canvas, area, &self.effects, seconds);
    }
}

fn start_demo() -> anyhow::Result<LocalMatch> {
    let mut header = Header::new(Setup::new(Mode::Practice), 11);
    header.setup.handling[0] = Cpu::handling();
    for (y, hole) in DEMO_HOLES.into_iter().enumerate() {
        for x in (0..10).filter(|&x| x != hole) {
            header.setup.board.fill(x, y, Cell::Garbage);
        }
    }
    let seats = vec![Seat::Cpu(Cpu::new(Bot::Medium, 1.8, 1))];
    Ok(LocalMatch::new(
        header,
        seats,
        Holes::Secret,
        Destination::Nowhere,
    )?)
}

fn draw_logo(view: &mut View, corner: Pos2) {
    let canvas = &mut *view.canvas;
    let size = canvas.snap(21.0);
    let corner = pos2(canvas.snap(corner.x), canvas.snap(corner.y));

    // The logo's blocks stand for no piece, so they get no colour-blind pattern.
    let patterns = canvas.look.patterns;
    canvas.look.patterns = false;
    for (y, row) in LOGO.into_iter().enumerate() {
        for (x, _) in row.match_indices('#') {
            let square =
                Rect::from_min_size(corner + vec2(x as f32, y as f32) * size, Vec2::splat(size));
            let color = LOGO_COLUMN_COLORS[x];
            canvas.glow(square, size, color.gamma_multiply(0.08));
            canvas.block(square, Cell::Piece(Piece::O), Some(color));
        }
    }
    canvas.look.patterns = patterns;

    let twin = canvas.text(
        corner + vec2(126.0, 28.0),
        "TWIN",
        &Text::bold(60.0, theme::EMBER),
    );
    canvas.text(twin.right_center(), "WELL", &Text::bold(60.0, theme::TIDE));
    let style = Text::caption(15.5, theme::MUTED);
    canvas.text(
        corner + vec2(128.0, 74.0),
        "ONE SEED. TWO WELLS. NO LAG.",
        &style,
    );
}
