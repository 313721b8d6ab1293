//! The panel that shows how a player stands: their rating and its graph, record and best runs.

use egui::{Align2, Pos2, Rect, Shape, pos2, vec2};
use twinwell_league_api::http::{Match, Player, Run};
use twinwell_render::{Text, theme};
use twinwell_text::printable;

use super::words;
use crate::ui::{Badge, View};

/// A graph spans at least this many points, so that a steady rating looks steady.
const LEAST_GRAPH_SPAN: f64 = 60.0;

/// `matches` are the player's own, newest first.
pub(super) fn draw(view: &mut View, area: Rect, player: &Player, matches: &[Match]) {
    let style = Text::bold(28.0, theme::TEXT).within(area.width() - 90.0, 1);
    let at = area.left_top() + vec2(0.0, 12.0);
    let name = view.canvas.text(at, &printable(&player.name), &style);
    let tag_at = name.right_center() + vec2(12.0, 0.0);
    if player.is_banned {
        Badge::new("Banned", theme::DANGER).draw(view.canvas, tag_at);
    } else if player.is_bot {
        Badge::new("Bot", theme::MUTED).draw(view.canvas, tag_at);
    }
    let key = format!("Key {}", player.id.fingerprint());
    let style = Text::regular(15.0, theme::MUTED);
    view.canvas.text(at + vec2(0.0, 29.0), &key, &style);

    let style = Text::bold(64.0, theme::EMBER);
    view.canvas
        .text(at + vec2(0.0, 84.0), &words::rating(player), &style);
    let at = pos2(area.right(), at.y + 68.0);
    let style = Text::caption(14.0, theme::MUTED).right();
    view.canvas.text(at, "RANK", &style);
    let rank = player
        .rank
        .map_or("Unranked".into(), |rank| format!("#{rank}"));
    let style = Text::bold(26.0, theme::TEXT).right();
    view.canvas.text(at + vec2(0.0, 27.0), &rank, &style);

    let graph = Rect::from_x_y_ranges(area.x_range(), area.top() + 146.0..=area.bottom() - 128.0);
    draw_graph(view, graph, &ratings(player, matches));

    let column = |left: f32| pos2(area.left() + left, graph.bottom() + 30.0);
    let record = format!("{} – {}", player.wins, player.losses);
    let best = |run: &Option<Run>| run.as_ref().map_or("–".into(), words::run_result);
    view.figure(column(0.0), "WON – LOST", &record);
    view.figure(column(145.0), "SPRINT", &best(&player.best_sprint));
    view.figure(column(285.0), "ULTRA", &best(&player.best_ultra));

    let remark = match player.lacks() {
        Some(lack) => format!("Not on the ladder yet. {lack}"),
        None => format!("Joined {}", words::day(&player.joined)),
    };
    let style = Text::regular(16.0, theme::MUTED)
        .anchored(Align2::LEFT_TOP)
        .within(area.width(), 2);
    view.canvas
        .text(column(0.0) + vec2(0.0, 58.0), &remark, &style);
}

/// For a screen reader.
pub(super) fn description(player: &Player) -> String {
    let (name, rating) = (printable(&player.name), words::rating(player));
    format!(
        "{name}, rated {rating}, won {} and lost {}",
        player.wins, player.losses
    )
}

/// Oldest first, from before the first of these matches.
fn ratings(player: &Player, matches: &[Match]) -> Vec<f64> {
    let mut ratings = Vec::new();
    for played in matches
        .iter()
        .rev()
        .filter(|played| played.winner.is_some())
    {
        if let Some(own) = played.players.iter().find(|it| it.name == player.name) {
            if ratings.is_empty() {
                ratings.push(own.rating_before);
            }
            ratings.push(own.rating_after);
        }
    }
    ratings
}

fn draw_graph(view: &mut View, area: Rect, ratings: &[f64]) {
    view.canvas.panel(area, 8.0, theme::PANEL);
    if ratings.is_empty() {
        let style = Text::regular(17.0, theme::MUTED).centered();
        view.canvas
            .text(area.center(), "No ranked duels yet", &style);
        return;
    }
    let lowest = ratings.iter().copied().fold(f64::INFINITY, f64::min);
    let highest = ratings.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let span = (highest - lowest).max(LEAST_GRAPH_SPAN);
    let middle = (highest + lowest) / 2.0;

    let plot = area.shrink(18.0).with_min_x(area.left() + 56.0);
    let y = |rating: f64| plot.center().y - ((rating - middle) / span) as f32 * plot.height();
    for mark in [middle - span / 2.0, middle, middle + span / 2.0] {
        let rule = (1.0, theme::LINE.gamma_multiply(0.45));
        view.canvas.painter.hline(plot.x_range(), y(mark), rule);
        let at = pos2(plot.left() - 10.0, y(mark));
        let style = Text::regular(13.0, theme::MUTED).right();
        view.canvas.text(at, &format!("{mark:.0}"), &style);
    }

    let step = plot.width() / (ratings.len() - 1) as f32;
    let points: Vec<Pos2> = (0..)
        .zip(ratings)
        .map(|(index, &rating)| pos2(plot.left() + step * index as f32, y(rating)))
        .collect();
    let painter = &view.canvas.painter;
    painter.circle_filled(points[points.len() - 1], 4.5, theme::EMBER);
    painter.add(Shape::line(points, (2.2, theme::EMBER)));
}
