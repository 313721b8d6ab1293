//! The choices before a game on this machine.

use egui::{Rect, vec2};
use twinwell_bot::Bot;
use twinwell_bot::PacedBot;
use twinwell_core::Mulberry32;
use twinwell_formats::fumen;
use twinwell_launch::{Plan, Rival};
use twinwell_render::{Text, theme};
use twinwell_settings::{Control, Within};
use twinwell_sim::{Bag, Mode};
use twinwell_storage::now_date;
use twinwell_text::capitalized;

use super::{Playing, Viewer, open_replay};
use crate::{
    menu::Menu,
    screen::{Go, Screen, View},
};

const BOTS: [Bot; 5] = [Bot::Easy, Bot::Medium, Bot::Hard, Bot::Expert, Bot::Classic];

pub(super) struct Prepare {
    mode: Mode,
    menu: Menu,
    seed: String,
    is_daily: bool,
    fumen: String,
    /// One of `BOTS`, or one past them for a second player.
    rival: usize,
    pps_tenths: Within<2, 100>,
    first_to: Within<1, 99>,
}

pub(super) fn motto(mode: Mode) -> &'static str {
    match mode {
        Mode::Sprint => "Forty lines, fast",
        Mode::Marathon => "Survive the speed",
        Mode::Ultra => "Two minutes to score",
        Mode::Duel => "The CPU, or a guest",
        _ => "No clock, and undo",
    }
}

/// The same for everyone, changing at midnight UTC.
fn daily_seed() -> u32 {
    Mulberry32::new((now_date().unwrap_or(0) / 86_400) as u32).next_u32()
}

pub(super) fn parse_seed(text: &str) -> Result<Option<u32>, &'static str> {
    let typed = Some(text.trim()).filter(|text| !text.is_empty());
    typed
        .map(str::parse)
        .transpose()
        .map_err(|_| "A seed is a whole number from 0 to 4294967295.")
}

fn usual_pace(bot: &Bot) -> Within<2, 100> {
    Within((bot.usual_pps() * 10.0).round() as u8)
}

impl Prepare {
    pub(super) fn new(mode: Mode) -> Self {
        let (menu, seed, fumen) = Default::default();
        Self {
            mode,
            menu,
            seed,
            is_daily: false,
            fumen,
            rival: 0,
            pps_tenths: usual_pace(&BOTS[0].clone()),
            first_to: Within(Plan::USUAL_FIRST_TO),
        }
    }

    fn plan(&self) -> Result<Plan, String> {
        let mut plan = Plan::new(self.mode);
        if !self.fumen.trim().is_empty() {
            plan.setup =
                fumen::to_setup(&self.fumen).map_err(|error| capitalized(&error.to_string()))?;
        }
        plan.seed = if self.is_daily {
            Some(daily_seed())
        } else {
            parse_seed(&self.seed)?
        };
        if self.mode == Mode::Duel {
            plan.setup.first_to = self.first_to.0;
            let pps = f64::from(self.pps_tenths.0) / 10.0;
            plan.rival = BOTS.get(self.rival).map_or(Rival::SecondPlayer, |bot| {
                Rival::Cpu(PacedBot {
                    bot: bot.clone(),
                    pps,
                })
            });
        }
        Ok(plan)
    }

    fn draw_briefing(&self, view: &mut View, panel: Rect) {
        view.canvas
            .panel(panel, 14.0, theme::INK.gamma_multiply(0.7));
        let inside = panel.shrink(26.0);
        view.canvas.text(
            inside.left_top() + vec2(0.0, 6.0),
            "PIECES",
            &Text::caption(14.0, theme::MUTED),
        );
        let below = inside.with_min_y(inside.top() + 28.0);
        match self.plan().map(|plan| (plan.seed, plan)) {
            Err(problem) => view.paragraph(below, &problem, theme::DANGER),
            Ok((None, _)) => view.paragraph(
                below,
                "A fresh seed each game. Type one to see what it deals.",
                theme::TEXT,
            ),
            Ok((Some(seed), plan)) => {
                let pieces = plan.setup.queue().iter().copied().chain(Bag::new(seed));
                for (index, piece) in pieces.take(14).enumerate() {
                    let place = vec2(
                        28.0 + 58.0 * (index % 7) as f32,
                        16.0 + 38.0 * (index / 7) as f32,
                    );
                    view.canvas
                        .piece(below.left_top() + place, 13.0, piece, None);
                }
                let note = format!("Seed {seed}. A chosen seed sets no record.");
                view.canvas.text(
                    below.left_top() + vec2(0.0, 92.0),
                    &note,
                    &Text::regular(17.0, theme::MUTED),
                );
            }
        }

        let top = inside.left_top() + vec2(0.0, 164.0);
        view.canvas
            .text(top, "KEYS", &Text::caption(14.0, theme::MUTED));
        let settings = &view.services.settings;
        let is_pair = self.mode == Mode::Duel && self.rival == BOTS.len();
        let columns = if is_pair {
            vec![&settings.left_player, &settings.right_player]
        } else {
            vec![&settings.keys]
        };
        let is_used = |control: &Control| match control {
            Control::Undo => self.mode == Mode::Practice,
            Control::Restart => self.mode != Mode::Duel,
            _ => true,
        };
        for (row, control) in columns[0].keys().filter(|it| is_used(it)).enumerate() {
            let at = top + vec2(0.0, 32.0 + 28.0 * row as f32);
            view.canvas
                .text(at, control.label(), &Text::regular(18.0, theme::MUTED));
            for (column, bindings) in columns.iter().enumerate() {
                let keys = bindings
                    .get(control)
                    .into_iter()
                    .flatten()
                    .filter(|it| matches!(it, twinwell_settings::Button::Key(_)));
                let names = keys
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join(",  ");
                let style = Text::bold(
                    18.0,
                    if is_pair {
                        theme::SIDES[column]
                    } else {
                        theme::TEXT
                    },
                );
                view.canvas.text(
                    at + vec2(150.0 + 130.0 * column as f32, 0.0),
                    &names,
                    &style.within(250.0, 1),
                );
            }
        }
    }
}

impl Screen for Prepare {
    fn title(&self) -> &'static str {
        "New game"
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let page = view.page(&capitalized(self.mode.name()), motto(self.mode));
        self.draw_briefing(
            view,
            page.with_min_x(page.right() - 460.0)
                .with_max_y(page.top() + 520.0),
        );
        let best = view.services.records.best(self.mode).cloned();
        let mut rows = self.menu.show(view, page.with_max_x(page.left() + 500.0));
        let mut starts = rows.button("Start");
        if self.mode == Mode::Duel {
            let before = self.rival;
            let name = BOTS.get(before).map_or("Second player".into(), |bot| {
                capitalized(&format!("{bot} CPU"))
            });
            rows.choice("Opponent", &name, &mut self.rival, BOTS.len() + 1);
            if let Some(bot) = BOTS.get(self.rival) {
                self.pps_tenths = if before == self.rival {
                    self.pps_tenths
                } else {
                    usual_pace(bot)
                };
                self.pps_tenths.step(rows.stepper(
                    "Its pace",
                    &format!("{:.1} pieces/s", f64::from(self.pps_tenths.0) / 10.0),
                ));
            }
            self.first_to
                .step(rows.stepper("First to", &self.first_to.0.to_string()));
        }
        let typed = self.seed.clone();
        starts |=
            rows.field("Seed", &mut self.seed, "Random, or type one", 20) && !self.seed.is_empty();
        self.is_daily &= typed == self.seed;
        rows.toggle("Daily seed", &mut self.is_daily);
        if self.mode == Mode::Practice {
            starts |= rows.field("Fumen", &mut self.fumen, "Paste a code or URL", 100_000)
                && !self.fumen.is_empty();
        }
        let mut go = None;
        if let Some((best, path)) = best
            .as_ref()
            .and_then(|best| Some((best, best.replay.as_ref()?)))
        {
            if rows.entry("Watch your best", || best.text(self.mode)) {
                go = open_replay(path, rows.view.services)
                    .and_then(|replay| Go::to(Viewer::new(replay)));
            }
            if self.mode == Mode::Sprint && rows.button("Race your best") {
                let services = &mut *rows.view.services;
                go = open_replay(path, services)
                    .and_then(|replay| Playing::start(Plan::race(&replay), services));
            }
        }
        if rows.button("Back") || rows.view.went_back() {
            go = Some(Go::Back);
        }
        drop(rows);
        if starts {
            Playing::start(self.plan().ok()?, view.services)
        } else {
            go
        }
    }
}
