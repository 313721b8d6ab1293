//! The choices before a game on this machine.

use egui::Rect;
use twinwell_bot::{Bot, PacedBot};
use twinwell_core::Mulberry32;
use twinwell_launch::{Plan, Rival};
use twinwell_settings::Within;
use twinwell_sim::Mode;
use twinwell_storage::now_date;
use twinwell_text::capitalized;

use super::briefing;
use crate::{
    opening::open_saved_replay,
    route::{Navigation, Route},
    screen::Screen,
    ui::{Menu, Rows, View},
};

const OPPONENTS: [Opponent; 6] = [
    Opponent::Cpu(Bot::Easy),
    Opponent::Cpu(Bot::Medium),
    Opponent::Cpu(Bot::Hard),
    Opponent::Cpu(Bot::Expert),
    Opponent::Cpu(Bot::Classic),
    Opponent::SecondPlayer,
];
const MAX_SEED_CHARACTERS: usize = 20;
const MAX_FUMEN_CHARACTERS: usize = 100_000;
const SECONDS_A_DAY: u64 = 86_400;

pub(crate) struct NewGame {
    mode: Mode,
    menu: Menu,
    seed: String,
    uses_daily_seed: bool,
    /// Offered only in practice.
    fumen: String,
    /// Offered only in a duel.
    duel: DuelChoices,
}

struct DuelChoices {
    opponent: Opponent,
    /// The CPU's pace, in tenths of a piece a second.
    pps_tenths: Within<2, 100>,
    first_to: Within<1, 99>,
}

#[derive(Clone, PartialEq)]
enum Opponent {
    Cpu(Bot),
    SecondPlayer,
}

enum Choice {
    Start,
    WatchBest,
    RaceBest,
    Back,
}

impl NewGame {
    pub(crate) fn new(mode: Mode) -> Self {
        Self {
            mode,
            menu: Menu::default(),
            seed: String::new(),
            uses_daily_seed: false,
            fumen: String::new(),
            duel: DuelChoices {
                opponent: Opponent::Cpu(Bot::Easy),
                pps_tenths: usual_pace(&Bot::Easy),
                first_to: Within(Plan::USUAL_FIRST_TO),
            },
        }
    }

    /// An error is a sentence for the briefing.
    fn plan(&self) -> Result<Plan, String> {
        let mut plan = Plan::new(self.mode);
        if !self.fumen.trim().is_empty() {
            plan =
                Plan::from_fumen(&self.fumen).map_err(|error| capitalized(&error.to_string()))?;
        }
        plan.seed = if self.uses_daily_seed {
            Some(daily_seed())
        } else {
            parse_seed(&self.seed)?
        };
        if self.mode == Mode::Duel {
            plan.setup.first_to = self.duel.first_to.0;
            plan.rival = self.duel.rival();
        }
        Ok(plan)
    }

    fn draw_briefing(&self, view: &mut View, panel: Rect) {
        let inside = view.side_panel(panel);
        briefing::draw_pieces(view, inside, self.plan());
        let is_two_player = self.duel.opponent == Opponent::SecondPlayer;
        let corner = inside.with_min_y(inside.top() + 164.0).left_top();
        briefing::draw_keys(view, corner, self.mode, is_two_player);
    }

    fn draw_menu(&mut self, view: &mut View, area: Rect) -> Option<Choice> {
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut choice = None;
        if rows.button("Start") {
            choice = Some(Choice::Start);
        }
        if self.mode == Mode::Duel {
            self.duel.draw_rows(&mut rows);
        }

        let old_seed = self.seed.clone();
        let is_entered = rows.field(
            "Seed",
            &mut self.seed,
            "Random, or type one",
            MAX_SEED_CHARACTERS,
        );
        if is_entered && !self.seed.is_empty() {
            choice = Some(Choice::Start);
        }
        if self.seed != old_seed {
            self.uses_daily_seed = false;
        }
        rows.toggle("Daily seed", &mut self.uses_daily_seed);

        if self.mode == Mode::Practice {
            let is_entered = rows.field(
                "Fumen",
                &mut self.fumen,
                "Paste a code or URL",
                MAX_FUMEN_CHARACTERS,
            );
            if is_entered && !self.fumen.is_empty() {
                choice = Some(Choice::Start);
            }
        }
        if let Some(best) = rows.view.services.records.best(self.mode)
            && best.replay.is_some()
        {
            let result = best.text(self.mode);
            if rows.button_with_note("Watch your best", &result) {
                choice = Some(Choice::WatchBest);
            }
            if self.mode == Mode::Sprint && rows.button("Race your best") {
                choice = Some(Choice::RaceBest);
            }
        }
        if rows.back_button("Back") {
            choice = Some(Choice::Back);
        }
        choice
    }

    fn open_best(&self, view: &mut View) -> Option<twinwell_play::Replay> {
        let path = view.services.records.best(self.mode)?.replay.clone()?;
        open_saved_replay(&path, view.services)
    }
}

impl Screen for NewGame {
    fn title(&self) -> &'static str {
        "New game"
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let page = view.page(&capitalized(self.mode.name()), motto(self.mode));
        let panel = page
            .with_min_x(page.right() - 460.0)
            .with_max_y(page.top() + 520.0);
        self.draw_briefing(view, panel);

        let route = match self.draw_menu(view, page.with_max_x(page.left() + 500.0))? {
            // The briefing is already showing what is wrong with a bad plan.
            Choice::Start => Route::play(self.plan().ok()?),
            Choice::WatchBest => Route::watch(self.open_best(view)?, None),
            Choice::RaceBest => Route::play(Plan::race(&self.open_best(view)?)),
            Choice::Back => return Some(Navigation::Back),
        };
        Some(Navigation::Push(route))
    }
}

impl DuelChoices {
    fn pps(&self) -> f64 {
        f64::from(self.pps_tenths.0) / 10.0
    }

    fn rival(&self) -> Rival {
        match &self.opponent {
            Opponent::Cpu(bot) => Rival::Cpu(PacedBot {
                bot: bot.clone(),
                pps: self.pps(),
            }),
            Opponent::SecondPlayer => Rival::SecondPlayer,
        }
    }

    fn draw_rows(&mut self, rows: &mut Rows) {
        let name = match &self.opponent {
            Opponent::Cpu(bot) => capitalized(&format!("{bot} CPU")),
            Opponent::SecondPlayer => "Second player".into(),
        };
        let has_changed = rows.choice("Opponent", &name, &mut self.opponent, &OPPONENTS);
        if let Opponent::Cpu(bot) = &self.opponent {
            if has_changed {
                self.pps_tenths = usual_pace(bot);
            }
            let pace = format!("{:.1} pieces/s", self.pps());
            self.pps_tenths.step(rows.stepper("Its pace", &pace));
        }
        let rounds = self.first_to.0.to_string();
        self.first_to.step(rows.stepper("First to", &rounds));
    }
}

/// What a mode is, in a few words.
pub(crate) fn motto(mode: Mode) -> &'static str {
    match mode {
        Mode::Sprint => "Forty lines, fast",
        Mode::Marathon => "Survive the speed",
        Mode::Ultra => "Two minutes to score",
        Mode::Duel => "The CPU, or a guest",
        _ => "No clock, and undo",
    }
}

/// Blank text asks for a random seed, and gives `None`.
pub(crate) fn parse_seed(text: &str) -> Result<Option<u32>, &'static str> {
    let text = text.trim();
    if text.is_empty() {
        return Ok(None);
    }
    match text.parse() {
        Ok(seed) => Ok(Some(seed)),
        Err(_) => Err("A seed is a whole number from 0 to 4294967295."),
    }
}

/// It is the same for everyone, and changes at midnight UTC.
fn daily_seed() -> u32 {
    let day = now_date().unwrap_or(0) / SECONDS_A_DAY;
    Mulberry32::new(day as u32).next_u32()
}

fn usual_pace(bot: &Bot) -> Within<2, 100> {
    Within((bot.usual_pps() * 10.0).round() as u8)
}
