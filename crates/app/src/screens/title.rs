use egui::{Rect, pos2, vec2};
use twinwell_bot::{Bot, Cpu};
use twinwell_play::{Header, Holes, LocalMatch, Seat};
use twinwell_render::{Effects, Stage, Text, theme};
use twinwell_scene::Scene;
use twinwell_sim::{Cell, Mode, Piece, Setup};
use twinwell_storage::Destination;

use super::{
    Playing, library::Library, online_menu::OnlineMenu, options::Options, prepare::Prepare,
};
use crate::{
    menu::Menu,
    screen::{Go, Screen, View},
};

#[derive(Default)]
pub(crate) struct Title {
    menu: Menu,
    /// The CPU plays beside the menu.
    attract: Option<LocalMatch>,
    effects: Effects,
}

impl Screen for Title {
    fn title(&self) -> &'static str {
        "Menu"
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let page = Rect::from_center_size(view.area.center(), vec2(1040.0, 660.0));
        self.draw_attract(view, page.with_min_x(page.left() + 490.0));
        draw_logo(view, page.left_top() + vec2(20.0, 22.0));
        let pasted = view.ui.input(|input| {
            input.events.iter().find_map(|event| {
                if let egui::Event::Paste(text) = event {
                    Some(text.clone())
                } else {
                    None
                }
            })
        });
        if let Some(text) = pasted {
            return super::open(text.trim().as_ref(), view.services);
        }

        let unfinished = view.services.records.unfinished.clone();
        let area = Rect::from_min_size(page.left_top() + vec2(20.0, 170.0), vec2(420.0, 500.0));
        let mut rows = self.menu.show(view, area);
        let mut go = None;
        for (mode, label) in [
            (Mode::Sprint, "Sprint"),
            (Mode::Marathon, "Marathon"),
            (Mode::Ultra, "Ultra"),
            (Mode::Practice, "Practice"),
            (Mode::Duel, "Duel"),
        ] {
            let best = rows
                .view
                .services
                .records
                .best(mode)
                .map(|best| best.text(mode));
            if rows.entry(label, || best.unwrap_or(super::prepare::motto(mode).into())) {
                go = Go::to(Prepare::new(mode));
            }
        }
        if rows.entry("Online", || "Play a friend anywhere".into()) {
            go = Go::to(OnlineMenu::default());
        }
        if rows.button("Replays") {
            go = Go::to(Library::new(rows.view.services));
        }
        if rows.button("Settings") {
            go = Go::to(Options::default());
        }
        if let Some(path) =
            unfinished.filter(|_| rows.entry("Resume", || "Your unfinished game".into()))
        {
            go = Playing::resume(&path, rows.view.services);
        }
        if rows.view.services.page.is_none() && rows.button("Quit") {
            go = Some(Go::Back);
        }
        go
    }
}

impl Title {
    fn draw_attract(&mut self, view: &mut View, area: Rect) {
        if self
            .attract
            .as_ref()
            .is_none_or(|game| game.has_ended() || game.replay().frames() > 36_000)
        {
            self.attract = attract_game();
        }
        let (Some(attract), seconds) = (&mut self.attract, view.services.seconds()) else {
            return;
        };
        if !view.canvas.look.reduced_motion {
            attract.update(view.services.now, &mut |event| {
                self.effects.add(0, event.what, seconds)
            });
        }
        let mut well = Scene::new(attract.replay(), attract.game(), Default::default()).well(0);
        (well.name, well.figures) = (String::new(), Vec::new());
        Stage {
            wells: vec![well],
            scoreboard: None,
        }
        .draw(view.canvas, area, &self.effects, seconds);
    }
}

fn attract_game() -> Option<LocalMatch> {
    let mut header = Header::new(Setup::new(Mode::Practice), 11);
    header.setup.handling[0] = Cpu::handling();
    for (y, hole) in [6, 6, 6, 2, 2, 7].into_iter().enumerate() {
        (0..10)
            .filter(|&x| x != hole)
            .for_each(|x| header.setup.board.fill(x, y, Cell::Garbage));
    }
    let seats = vec![Seat::Cpu(Cpu::new(Bot::Medium, 1.8, 1))];
    LocalMatch::new(header, seats, Holes::Secret, Destination::Nowhere).ok()
}

/// Two wells that share a wall make the W.
fn draw_logo(view: &mut View, corner: egui::Pos2) {
    let size = view.canvas.snap(21.0);
    let corner = pos2(view.canvas.snap(corner.x), view.canvas.snap(corner.y));
    for (y, row) in ["#...#", "#.#.#", "#.#.#", "#####"].into_iter().enumerate() {
        for (x, _) in row.char_indices().filter(|&(_, letter)| letter == '#') {
            let square = Rect::from_min_size(
                corner + vec2(x as f32, y as f32) * size,
                egui::Vec2::splat(size),
            );
            let color = [
                theme::EMBER,
                theme::EMBER,
                theme::TEXT,
                theme::TIDE,
                theme::TIDE,
            ][x];
            let patterns = std::mem::take(&mut view.canvas.look.patterns);
            view.canvas.glow(square, size, color.gamma_multiply(0.08));
            view.canvas
                .block(square, Cell::Piece(Piece::O), Some(color));
            view.canvas.look.patterns = patterns;
        }
    }
    let twin = view.canvas.text(
        corner + vec2(126.0, 28.0),
        "TWIN",
        &Text::bold(60.0, theme::EMBER),
    );
    view.canvas
        .text(twin.right_center(), "WELL", &Text::bold(60.0, theme::TIDE));
    view.canvas.text(
        corner + vec2(128.0, 74.0),
        "ONE SEED. TWO WELLS. NO LAG.",
        &Text::caption(15.5, theme::MUTED),
    );
}
