//! The strip that shows a whole replay: its rounds, a graph of its pace, and its highlights.

use egui::{Id, Pos2, Rect, Sense, Shape, Vec2, pos2, vec2};
use twinwell_analysis::{Analysis, Mark, MarkKind, Rates};
use twinwell_core::Simulation;
use twinwell_play::Replay;
use twinwell_render::theme;
use twinwell_scene::Playback;
use twinwell_sim::{Game, Mode, Piece};

use crate::ui::View;

const GRAPH_POINTS: usize = 160;
/// Rates are averaged over at least this many seconds either side.
const SMOOTHING_SECONDS: usize = 3;
const MAX_ROUND_LINES: usize = 200;
/// An hour has far more marks than the strip has room for. Those closer than this are left out.
const LEAST_MARK_GAP: f32 = 2.0;

/// What the graph plots.
#[derive(Clone, Copy)]
enum Metric {
    Pps,
    Apm,
    Vs,
    Kpp,
}

pub(super) struct Timeline {
    metric: Metric,
    /// The replay's length, and never 0.
    frames: u32,
    seats: usize,
}

impl Timeline {
    /// A duel opens on attack, and a solo game on speed.
    pub(super) fn new(replay: &Replay) -> Self {
        let header = replay.header();
        Self {
            metric: if header.setup.mode == Mode::Duel {
                Metric::Apm
            } else {
                Metric::Pps
            },
            frames: replay.frames().max(1),
            seats: header.names.len(),
        }
    }

    pub(super) fn next_metric(&mut self) {
        self.metric = match self.metric {
            Metric::Pps => Metric::Apm,
            Metric::Apm => Metric::Vs,
            Metric::Vs => Metric::Kpp,
            Metric::Kpp => Metric::Pps,
        };
    }

    pub(super) fn label(&self) -> &'static str {
        match self.metric {
            Metric::Pps => "Graph: PPS",
            Metric::Apm => "Graph: APM",
            Metric::Vs => "Graph: VS",
            Metric::Kpp => "Graph: KPP",
        }
    }

    /// The frame under the pointer, while its button is down on the track.
    pub(super) fn dragged_to(&self, view: &mut View, track: Rect) -> Option<u32> {
        let response = view
            .ui
            .interact(track, Id::unique("timeline"), Sense::CLICK | Sense::DRAG);
        let share = (response.interact_pointer_pos()?.x - track.left()) / track.width();
        Some((f64::from(share.clamp(0.0, 1.0)) * f64::from(self.frames)).round() as u32)
    }

    pub(super) fn draw(&self, view: &mut View, track: Rect, playback: &Playback) {
        let present = self.point_at(playback.playhead.frame(), track);
        view.canvas.panel(track, 6.0, theme::PANEL);
        view.canvas.panel(
            track.with_max_x(present.x),
            6.0,
            theme::LINE.gamma_multiply(0.4),
        );
        for round in playback
            .analysis
            .rounds
            .iter()
            .skip(1)
            .take(MAX_ROUND_LINES)
        {
            let start = self.point_at(round.frames.start, track);
            let line = Rect::from_center_size(start, vec2(1.5, track.height()));
            view.canvas.panel(line, 0.0, theme::MUTED);
        }
        self.draw_graph(view, track.shrink2(vec2(0.0, 12.0)), &playback.analysis);
        self.draw_marks(view, track, &playback.analysis.marks);

        let needle = Rect::from_center_size(present, vec2(3.0, track.height() + 6.0));
        view.canvas.painter.rect_filled(needle, 1.5, theme::TEXT);
    }

    /// Half way up the track.
    fn point_at(&self, frame: u32, track: Rect) -> Pos2 {
        let share = (f64::from(frame) / f64::from(self.frames)) as f32;
        pos2(track.left() + track.width() * share, track.center().y)
    }

    /// The first seat's marks hang from the top, and the second's stand on the bottom.
    fn draw_marks(&self, view: &mut View, track: Rect, marks: &[Mark]) {
        let mut last_attack_x = [f32::MIN; 2];
        let mut last_spin_x = [f32::MIN; 2];
        let mut last_knockout_x = [f32::MIN; 2];
        for mark in marks {
            let x = self.point_at(mark.frame, track).x;
            let last_x = match mark.kind {
                MarkKind::Attack(_) => &mut last_attack_x[mark.seat],
                MarkKind::Spin => &mut last_spin_x[mark.seat],
                MarkKind::Knockout => &mut last_knockout_x[mark.seat],
            };
            if x - *last_x < LEAST_MARK_GAP {
                continue;
            }
            *last_x = x;

            let (size, color) = match mark.kind {
                MarkKind::Attack(lines) => (
                    vec2(2.0, 3.0 + 1.6 * f32::from(lines.min(6))),
                    theme::SIDES[mark.seat],
                ),
                MarkKind::Spin => (Vec2::splat(7.0), theme::piece(Piece::T)),
                MarkKind::Knockout => (Vec2::splat(12.0), theme::DANGER),
            };
            let y = if mark.seat == 0 {
                track.top() + size.y / 2.0
            } else {
                track.bottom() - size.y / 2.0
            };
            view.canvas.panel(
                Rect::from_center_size(pos2(x, y), size),
                size.x / 2.0,
                color,
            );
        }
    }

    fn draw_graph(&self, view: &mut View, area: Rect, analysis: &Analysis) {
        let lines: Vec<_> = (0..self.seats)
            .map(|seat| self.graph_line(analysis, seat))
            .collect();
        let values = lines.iter().flatten().map(|point| point.y);
        let highest = values.fold(f32::EPSILON, f32::max);
        for (line, color) in lines.iter().zip(theme::SIDES) {
            let on_screen = |point: &Vec2| area.lerp_inside(vec2(point.x, 1.0 - point.y / highest));
            let points = line.iter().map(on_screen).collect();
            view.canvas
                .painter
                .add(Shape::line(points, (1.5, color.gamma_multiply(0.85))));
        }
    }

    /// Each point's `x` is a share of the replay's length, and its `y` is the metric there.
    fn graph_line(&self, analysis: &Analysis, seat: usize) -> Vec<Vec2> {
        let totals = &analysis.seconds;
        let stride = totals.len().div_ceil(GRAPH_POINTS);
        let reach = SMOOTHING_SECONDS.max(stride);
        let frames_in = |seconds: usize| seconds as u32 * Game::FRAMES_PER_SECOND;

        let mut points = Vec::new();
        for second in (0..totals.len()).step_by(stride) {
            let from = second.saturating_sub(reach);
            let to = (second + reach).min(totals.len() - 1);
            let rates = Rates::between(totals[from][seat], totals[to][seat], frames_in(to - from));
            let value = match self.metric {
                Metric::Pps => rates.pps,
                Metric::Apm => rates.apm,
                Metric::Vs => rates.vs,
                Metric::Kpp => rates.kpp,
            };
            points.push(vec2(
                frames_in(second) as f32 / self.frames as f32,
                value as f32,
            ));
        }
        points
    }
}
