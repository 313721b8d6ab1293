//! The card that follows a game.

use std::time::Duration;

use egui::{Color32, Rect, vec2};
use twinwell_analysis::{Summary, finesse_faults};
use twinwell_audio::Sound;
use twinwell_launch::Link;
use twinwell_play::Replay;
use twinwell_render::{Text, theme};
use twinwell_sim::Mode;
use twinwell_text::printable;

use super::Viewer;
use crate::{
    menu::Menu,
    screen::{Go, View},
    services::Services,
};

/// The last moment stays in view this long, and keys that are still being mashed do nothing.
const DELAY: Duration = Duration::from_millis(1100);

pub(super) struct Results {
    summary: Summary,
    faults: Vec<u32>,
    headline: (String, Color32),
    detail: String,
    first_seat: usize,
    shown_from: Duration,
    is_shown: bool,
    menu: Menu,
}

pub(super) enum Choice {
    Again,
    Go(Go),
}

impl Results {
    pub(super) fn new(
        replay: &Replay,
        own_seat: Option<usize>,
        is_best: bool,
        services: &mut Services,
    ) -> Self {
        let (summary, first_seat) = (Summary::of(replay), own_seat.unwrap_or(0));
        let (name, points) = (
            |seat: usize| printable(&summary.players[seat].name),
            summary.players[0].score,
        );
        let headline = match (summary.winner, own_seat, summary.time_ms) {
            (Some(winner), Some(own), _) if winner == own => ("You win".into(), theme::EMBER),
            (Some(winner), ..) => (
                format!("{} wins", name(winner)),
                theme::SIDES[winner ^ first_seat],
            ),
            (.., Some(_)) => (summary.time().unwrap_or_default(), theme::EMBER),
            _ if summary.ended == "frame-limit" => {
                match summary
                    .rounds
                    .iter()
                    .rfind(|it| it.frames > 0)
                    .and_then(|it| it.winner)
                {
                    Some(winner) if winner != first_seat => {
                        ("You lose the round".into(), theme::TIDE)
                    }
                    Some(_) => ("You win the round".into(), theme::EMBER),
                    None => ("You held out".into(), theme::EMBER),
                }
            }
            _ if summary.mode == Mode::Duel => ("No winner".into(), theme::TEXT),
            _ if summary.mode == Mode::Sprint => ("Topped out".into(), theme::DANGER),
            _ => (format!("{points} points"), theme::EMBER),
        };
        let why = match summary.ended {
            _ if is_best => "New personal best",
            "forfeit" => "By forfeit",
            "interrupted" => "The connection was lost",
            "desync" => "The two games diverged",
            "frame-limit" => "The recorded round is over",
            _ => &twinwell_text::capitalized(summary.mode.name()),
        };
        let detail = format!(
            "{why}  ·  Seed {}{}",
            summary.seed,
            if summary.seed_chosen { " (chosen)" } else { "" }
        );
        let went_well = is_best
            || summary.ended == "finished"
            || summary
                .winner
                .is_some_and(|it| own_seat.is_none_or(|own| own == it));
        services
            .speaker
            .play(if went_well { Sound::Win } else { Sound::Loss });
        let faults = (0..summary.players.len())
            .map(|seat| finesse_faults(replay, seat))
            .collect();
        Self {
            summary,
            faults,
            headline,
            detail,
            first_seat,
            shown_from: services.now + DELAY,
            is_shown: false,
            menu: Menu::default(),
        }
    }

    pub(super) fn title(&self) -> &'static str {
        if self.is_shown {
            "Results"
        } else {
            "Game over"
        }
    }

    pub(super) fn draw(&mut self, view: &mut View, replay: &Replay, again: &str) -> Option<Choice> {
        self.is_shown = view.services.now >= self.shown_from;
        if !self.is_shown {
            return None;
        }
        let card = view.card(900.0, 500.0);
        let (headline, color) = &self.headline;
        view.canvas.text(
            card.left_top() + vec2(0.0, 26.0),
            headline,
            &Text::bold(54.0, *color).within(card.width(), 1),
        );
        view.canvas.text(
            card.left_top() + vec2(2.0, 78.0),
            &self.detail,
            &Text::regular(20.0, theme::MUTED),
        );
        let body = card.with_min_y(card.top() + 126.0);
        self.draw_table(view, body.with_max_x(body.right() - 350.0));

        let mut rows = self.menu.show(view, body.with_min_x(body.right() - 310.0));
        let mut choice = rows.button(again).then_some(Choice::Again);
        if rows.button("Watch the replay") {
            choice = Go::to(Viewer::new(replay.clone())).map(Choice::Go);
        }
        if rows.button("Copy a replay link") {
            rows.view.copy_replay_link(replay, None);
        }
        if rows.view.services.page.is_some() && rows.button("Download the replay") {
            rows.view.services.download(replay);
        }
        let setup = &replay.header().setup;
        let follows_from_seed = setup.queue().is_empty() && setup.board == Default::default();
        if follows_from_seed && rows.button("Copy a seed link") {
            let link = Link::Seed {
                seed: self.summary.seed,
                mode: self.summary.mode,
            };
            rows.view.copy_link(&link, "Seed");
        }
        if rows.button("Leave") || rows.view.went_back() {
            choice = Some(Choice::Go(Go::Back));
        }
        choice
    }

    fn draw_table(&self, view: &mut View, table: Rect) {
        let (players, is_duel) = (&self.summary.players, self.summary.mode == Mode::Duel);
        for (side, seat) in (0..players.len())
            .map(|side| (side, side ^ self.first_seat))
            .rev()
        {
            let (player, right) = (
                &players[seat],
                table.right() - 160.0 * (players.len() - 1 - side) as f32,
            );
            let either = |duel: (&'static str, String), solo| if is_duel { duel } else { solo };
            let lines = [
                ("", printable(&player.name)),
                either(
                    ("Rounds", player.rounds.to_string()),
                    ("Score", player.score.to_string()),
                ),
                ("Pieces", player.pieces.to_string()),
                either(
                    ("Attack", player.attack.to_string()),
                    ("Lines", player.lines.to_string()),
                ),
                ("Pieces a second", format!("{:.2}", player.rates.pps)),
                ("Attack a minute", format!("{:.1}", player.rates.apm)),
                ("VS score", format!("{:.1}", player.rates.vs)),
                ("Keys a piece", format!("{:.2}", player.rates.kpp)),
                ("Finesse faults", self.faults[seat].to_string()),
            ];
            for (row, (label, value)) in lines.iter().enumerate() {
                let y = table.top() + 12.0 + 35.0 * row as f32;
                let color = if row == 0 {
                    theme::SIDES[side]
                } else {
                    theme::TEXT
                };
                view.canvas.text(
                    egui::pos2(right, y),
                    value,
                    &Text::bold(20.0, color).right().within(150.0, 1),
                );
                if side == 0 && row > 0 {
                    view.canvas.text(
                        egui::pos2(table.left(), y),
                        label,
                        &Text::regular(19.0, theme::MUTED),
                    );
                    view.canvas.painter.hline(
                        table.x_range(),
                        y - 17.5,
                        (1.0, theme::LINE.gamma_multiply(0.5)),
                    );
                }
            }
        }
    }
}
