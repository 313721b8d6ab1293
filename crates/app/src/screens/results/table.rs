//! The results' table, with a column of figures for each player.

use egui::{Rect, pos2};
use twinwell_analysis::{Summary, finesse_faults};
use twinwell_play::Replay;
use twinwell_render::{Text, theme};
use twinwell_sim::Mode;
use twinwell_text::printable;

use crate::ui::View;

const COLUMN_PITCH: f32 = 160.0;
const ROW_PITCH: f32 = 35.0;

/// From left to right.
pub(super) struct Table(Vec<Column>);

struct Column {
    name: String,
    /// Whether to mark it as the player's own, beside an opponent's.
    is_own: bool,
    figures: Vec<Figure>,
}

struct Figure {
    label: &'static str,
    value: String,
}

impl Table {
    pub(super) fn new(replay: &Replay, summary: &Summary, own_seat: Option<usize>) -> Self {
        let players = summary.players.len();
        let mut columns = Vec::new();
        for side in 0..players {
            let seat = side ^ own_seat.unwrap_or(0);
            columns.push(Column {
                name: printable(&summary.players[seat].name),
                is_own: players > 1 && own_seat == Some(seat),
                figures: figures(replay, summary, seat),
            });
        }
        Self(columns)
    }

    pub(super) fn draw(&self, view: &mut View, area: Rect) {
        // Row 0 holds the names.
        let y = |row: usize| area.top() + 12.0 + ROW_PITCH * row as f32;
        for (side, column) in self.0.iter().enumerate() {
            let right = area.right() - COLUMN_PITCH * (self.0.len() - 1 - side) as f32;
            let style = |color| Text::bold(20.0, color).right().within(150.0, 1);
            let color = theme::SIDES[side];
            let name = view
                .canvas
                .text(pos2(right, y(0)), &column.name, &style(color));
            if column.is_own {
                view.canvas
                    .tag(pos2(name.left() - 32.0, y(0)), "YOU", 12.0, color);
            }
            for (row, figure) in (1..).zip(&column.figures) {
                view.canvas
                    .text(pos2(right, y(row)), &figure.value, &style(theme::TEXT));
            }
        }

        let style = Text::regular(19.0, theme::MUTED);
        let rule = (1.0, theme::LINE.gamma_multiply(0.5));
        for (row, figure) in (1..).zip(&self.0[0].figures) {
            view.canvas
                .text(pos2(area.left(), y(row)), figure.label, &style);
            view.canvas
                .painter
                .hline(area.x_range(), y(row) - ROW_PITCH / 2.0, rule);
        }
    }
}

fn figures(replay: &Replay, summary: &Summary, seat: usize) -> Vec<Figure> {
    let player = &summary.players[seat];
    let figure = |label, value| Figure { label, value };
    let mut figures = if summary.mode == Mode::Duel {
        vec![
            figure("Rounds", player.rounds.to_string()),
            figure("Pieces", player.pieces.to_string()),
            figure("Attack", player.attack.to_string()),
        ]
    } else {
        vec![
            figure("Score", player.score.to_string()),
            figure("Pieces", player.pieces.to_string()),
            figure("Lines", player.lines.to_string()),
        ]
    };
    figures.extend([
        figure("Pieces a second", format!("{:.2}", player.rates.pps)),
        figure("Attack a minute", format!("{:.1}", player.rates.apm)),
        figure("VS score", format!("{:.1}", player.rates.vs)),
        figure("Keys a piece", format!("{:.2}", player.rates.kpp)),
        figure("Finesse faults", finesse_faults(replay, seat).to_string()),
    ]);
    figures
}
