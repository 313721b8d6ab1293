//! Turns a game into what the stage shows, alike for play, replays and exports.

use egui::Color32;
use twinwell_analysis::{Rates, Summary, clock_time};
use twinwell_core::Simulation;
use twinwell_input::Key;
use twinwell_render::{Scoreboard, Stage, WellView, theme};
use twinwell_sim::{Game, Mode, Outcome, Stats, TICKS_PER_FRAME};
use twinwell_text::printable;

use crate::Replay;

/// A press stays lit this long, so that the eye catches it.
const KEY_LIGHT_FRAMES: u32 = 8;
const KEY_LABELS: [&str; 8] = ["LEFT", "RIGHT", "SOFT", "HARD", "CW", "CCW", "180", "HOLD"];

pub struct Scene<'a> {
    pub replay: &'a Replay,
    pub game: &'a Game,
    /// Knockouts come from here. Online it trails `game`, which is partly a guess.
    pub confirmed: &'a Game,
    /// Both seats' totals when this round began.
    pub round_start: [Stats; 2],
    /// The seat on the left.
    pub first_seat: usize,
    pub shows_keys: bool,
}

impl<'a> Scene<'a> {
    pub fn new(replay: &'a Replay, game: &'a Game, round_start: [Stats; 2]) -> Self {
        Self {
            replay,
            game,
            confirmed: game,
            round_start,
            first_seat: 0,
            shows_keys: false,
        }
    }

    pub fn stage(&self) -> Stage<'a> {
        let seats: Vec<_> = (0..self.game.players().len())
            .map(|side| side ^ self.first_seat)
            .collect();
        let scoreboard = <[usize; 2]>::try_from(&seats[..]).ok().map(|seats| {
            let [left, right] = seats.map(|seat| self.game.player(seat).rounds());
            let seconds = self.game.round_frames() / Game::FRAMES_PER_SECOND;
            let (round, first_to) = (self.game.round(), self.replay.header().setup.first_to);
            Scoreboard {
                headline: format!("{left} – {right}"),
                caption: format!(
                    "ROUND {round}  ·  FIRST TO {first_to}  ·  {}:{:02}",
                    seconds / 60,
                    seconds % 60
                ),
            }
        });
        Stage {
            wells: seats.into_iter().map(|seat| self.well(seat)).collect(),
            scoreboard,
        }
    }

    pub fn well(&self, seat: usize) -> WellView<'a> {
        WellView {
            setup: &self.replay.header().setup,
            game: self.game,
            seat,
            name: printable(&self.replay.header().names[seat]),
            is_out: self.confirmed.round() == self.game.round()
                && self.confirmed.player(seat).is_out(),
            figures: self.figures(seat),
            banner: self.banner(seat).map(|(text, color)| (text.into(), color)),
            keys: self.shows_keys.then(|| self.key_lights(seat)),
        }
    }

    fn figures(&self, seat: usize) -> Vec<(&'static str, String)> {
        let (setup, player) = (&self.replay.header().setup, self.game.player(seat));
        let (stats, frames) = (player.stats(), self.game.round_frames());
        let rates = Rates::between(
            self.round_start[seat],
            stats,
            frames.max(Game::FRAMES_PER_SECOND),
        );
        let ticks = player.finish_tick().unwrap_or(frames * TICKS_PER_FRAME);
        let (pps, kpp) = (
            ("PPS", format!("{:.2}", rates.pps)),
            ("KPP", format!("{:.2}", rates.kpp)),
        );
        let (apm, time) = (
            ("APM", format!("{:.1}", rates.apm)),
            ("TIME", clock_time(ticks)),
        );
        let (score, lines) = (
            ("SCORE", stats.score.to_string()),
            ("LINES", stats.lines.to_string()),
        );
        match setup.mode {
            Mode::Duel => vec![pps, apm, ("VS", format!("{:.1}", rates.vs)), kpp],
            Mode::Sprint => {
                let left = u32::from(setup.rules.sprint_lines).saturating_sub(stats.lines);
                vec![kpp, pps, ("LINES LEFT", left.to_string()), time]
            }
            Mode::Marathon => {
                vec![
                    ("LEVEL", player.level(setup.mode).to_string()),
                    lines,
                    score,
                    time,
                ]
            }
            Mode::Ultra => {
                let whole = u32::from(setup.rules.ultra_seconds)
                    * Game::FRAMES_PER_SECOND
                    * TICKS_PER_FRAME;
                vec![
                    pps,
                    lines,
                    score,
                    ("TIME LEFT", clock_time(whole.saturating_sub(ticks))),
                ]
            }
            _ => vec![kpp, pps, apm, lines],
        }
    }

    fn banner(&self, seat: usize) -> Option<(&'static str, Color32)> {
        let accent = theme::SIDES[seat ^ self.first_seat];
        if self.replay.ending().is_some() && self.game.frame() >= self.replay.frames() {
            return match (Summary::winner(self.replay, self.game), self.game.outcome()) {
                (Some(winner), _) if winner == seat => Some(("WINNER", accent)),
                (Some(_), None) => Some(("FORFEIT", theme::MUTED)),
                (Some(_), _) | (_, Some(Outcome::ToppedOut)) => Some(("TOPPED OUT", theme::DANGER)),
                (_, Some(_)) => Some(("FINISH", theme::GOOD)),
                _ => None,
            };
        }
        let is_between_rounds = self.game.countdown_frames() > Game::FRAMES_PER_SECOND as u16;
        let knockout = self
            .confirmed
            .knockout()
            .filter(|_| self.confirmed.round() == self.game.round());
        match knockout.or(self.game.last_round().filter(|_| is_between_rounds))? {
            Outcome::Won(winner) if usize::from(winner) == seat => Some(("ROUND WON", accent)),
            Outcome::Won(_) => Some(("ROUND LOST", theme::MUTED)),
            _ => Some(("DRAW", theme::TEXT)),
        }
    }

    fn key_lights(&self, seat: usize) -> [(&'static str, f32); 8] {
        let (held, frame) = (self.game.player(seat).keys(), self.game.frame());
        let mut lights = [held.left.is_some(), held.right.is_some(), held.soft]
            .map(f32::from)
            .to_vec();
        lights.resize(Key::ALL.len(), 0.0);
        for age in 0..KEY_LIGHT_FRAMES.min(frame) {
            let input = self.replay.input(seat, frame - 1 - age);
            let presses = input
                .edges()
                .iter()
                .map(|edge| edge.action())
                .filter(|action| action.is_press());
            for key in presses.filter_map(Key::of) {
                lights[key as usize] =
                    lights[key as usize].max(1.0 - age as f32 / KEY_LIGHT_FRAMES as f32);
            }
        }
        std::array::from_fn(|index| (KEY_LABELS[index], lights[index]))
    }
}

/// Follows a live game, to know each round's opening totals.
#[derive(Default)]
pub struct RoundStart {
    round: u32,
    totals: [Stats; 2],
}

impl RoundStart {
    pub fn follow(&mut self, replay: &Replay, confirmed: &Game) -> [Stats; 2] {
        if self.round != confirmed.round() {
            let analysis = twinwell_analysis::Analysis::of(replay);
            (self.round, self.totals) = (
                confirmed.round(),
                analysis.round_at(confirmed.frame()).stats_before(),
            );
        }
        self.totals
    }
}

pub fn play_title(game: &Game) -> &'static str {
    if game.countdown_frames() > 0 {
        "Get ready"
    } else {
        "Playing"
    }
}
