//! The strip that shows a whole replay: its rounds, a graph of its pace, and its highlights.

use egui::{Rect, Sense, Shape, Vec2, pos2, vec2};
use twinwell_analysis::{Analysis, MarkKind, Rates};
use twinwell_play::Replay;
use twinwell_render::theme;
use twinwell_scene::Playback;
use twinwell_sim::{Mode, Piece};

use crate::screen::View;

type Metric = (&'static str, fn(Rates) -> f64);
const METRICS: [Metric; 4] = [
    ("Graph: PPS", |it| it.pps),
    ("Graph: APM", |it| it.apm),
    ("Graph: VS", |it| it.vs),
    ("Graph: KPP", |it| it.kpp),
];
const GRAPH_POINTS: usize = 160;
/// Rates are averaged over at least this many seconds either side.
const SMOOTHING_SECONDS: usize = 3;

#[derive(Default)]
pub(super) struct Timeline {
    presses: usize,
}

impl Timeline {
    pub(super) fn next_metric(&mut self) {
        self.presses += 1;
    }

    pub(super) fn metric_name(&self, replay: &Replay) -> &'static str {
        self.metric(replay).0
    }

    /// A duel opens on attack, and a solo game on speed.
    fn metric(&self, replay: &Replay) -> Metric {
        METRICS
            [(self.presses + usize::from(replay.header().setup.mode == Mode::Duel)) % METRICS.len()]
    }

    /// Returns the frame that the pointer is dragging to.
    pub(super) fn draw(
        &self,
        view: &mut View,
        track: Rect,
        replay: &Replay,
        playback: &Playback,
        is_free: bool,
    ) -> Option<u32> {
        let frames = replay.frames().max(1);
        let x = |frame: u32| {
            track.left() + track.width() * (f64::from(frame) / f64::from(frames)) as f32
        };
        view.canvas.panel(track, 6.0, theme::PANEL);
        view.canvas.panel(
            track.with_max_x(x(playback.playhead.frame())),
            6.0,
            theme::LINE.gamma_multiply(0.4),
        );
        for round in playback.analysis.rounds.iter().skip(1).take(200) {
            view.canvas.panel(
                Rect::from_center_size(
                    pos2(x(round.frames.start), track.center().y),
                    vec2(1.5, track.height()),
                ),
                0.0,
                theme::MUTED,
            );
        }
        self.draw_graph(
            view,
            track.shrink2(vec2(0.0, 12.0)),
            replay,
            &playback.analysis,
        );

        // The first seat's marks hang from the top and the second's stand on the bottom.
        let mut last_drawn = [[f32::MIN; 3]; 2];
        for mark in &playback.analysis.marks {
            let (edge, inwards) = if mark.seat == 0 {
                (track.top(), 1.0)
            } else {
                (track.bottom(), -1.0)
            };
            let (kind, size, color) = match mark.kind {
                MarkKind::Attack(lines) => (
                    0,
                    vec2(2.0, 3.0 + 1.6 * f32::from(lines.min(6))),
                    theme::SIDES[mark.seat],
                ),
                MarkKind::Spin => (1, Vec2::splat(7.0), theme::piece(Piece::T)),
                MarkKind::Knockout => (2, Vec2::splat(12.0), theme::DANGER),
            };
            let (center, last) = (
                pos2(x(mark.frame), edge + inwards * size.y / 2.0),
                &mut last_drawn[mark.seat][kind],
            );
            // An hour has far more marks than the strip has room for.
            if center.x - *last >= 2.0 {
                *last = center.x;
                view.canvas
                    .panel(Rect::from_center_size(center, size), size.x / 2.0, color);
            }
        }
        let needle = Rect::from_center_size(
            pos2(x(playback.playhead.frame()), track.center().y),
            vec2(3.0, track.height() + 6.0),
        );
        view.canvas.painter.rect_filled(needle, 1.5, theme::TEXT);

        let response = is_free.then(|| {
            view.ui.interact(
                track,
                egui::Id::unique("timeline"),
                Sense::CLICK | Sense::DRAG,
            )
        })?;
        let share = (response.interact_pointer_pos()?.x - track.left()) / track.width();
        Some((f64::from(share.clamp(0.0, 1.0)) * f64::from(frames)).round() as u32)
    }

    fn draw_graph(&self, view: &mut View, area: Rect, replay: &Replay, analysis: &Analysis) {
        let (samples, metric) = (&analysis.seconds, self.metric(replay).1);
        let (last, stride) = (samples.len() - 1, samples.len().div_ceil(GRAPH_POINTS));
        let series = |seat: usize| {
            let points = (0..=last).step_by(stride).map(move |second| {
                let reach = SMOOTHING_SECONDS.max(stride);
                let (from, to) = (second.saturating_sub(reach), (second + reach).min(last));
                let rates = Rates::between(
                    samples[from][seat],
                    samples[to][seat],
                    60 * (to - from) as u32,
                );
                (
                    60.0 * second as f32 / replay.frames().max(1) as f32,
                    metric(rates) as f32,
                )
            });
            points.collect::<Vec<_>>()
        };
        let lines: Vec<_> = (0..replay.header().names.len()).map(series).collect();
        let highest = lines
            .iter()
            .flatten()
            .fold(f32::EPSILON, |highest, point| highest.max(point.1));
        for (line, color) in lines.into_iter().zip(theme::SIDES) {
            let points = line
                .into_iter()
                .map(|(x, value)| area.lerp_inside(vec2(x, 1.0 - value / highest)));
            view.canvas.painter.add(Shape::line(
                points.collect(),
                (1.5, color.gamma_multiply(0.85)),
            ));
        }
    }
}
