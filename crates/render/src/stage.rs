//! Lays out one or two wells, and draws all that belongs to a game.

use egui::{Color32, Pos2, Rect, Vec2, pos2, vec2};
use twinwell_sim::{Game, Player, Setup};

use crate::{Canvas, Effects, Text, panels, theme, well};

/// In cells: a well with hold on its left and the queue on its right.
const SIDE_WIDTH: f32 = 21.4;
/// Three rows above the well, its twenty, and the name below.
const HEIGHT: f32 = 25.5;

pub struct Stage<'a> {
    /// From left to right.
    pub wells: Vec<WellView<'a>>,
    pub scoreboard: Option<Scoreboard>,
}

/// Between two wells.
pub struct Scoreboard {
    pub headline: String,
    pub caption: String,
}

pub struct WellView<'a> {
    pub setup: &'a Setup,
    pub game: &'a Game,
    pub seat: usize,
    pub name: String,
    /// Online, this waits for confirmation.
    pub is_out: bool,
    /// Labels and values, from the top down.
    pub figures: Vec<(&'static str, String)>,
    /// A verdict across the well.
    pub banner: Option<(String, Color32)>,
    /// Each key's label, and how brightly it is lit.
    pub keys: Option<[(&'static str, f32); 8]>,
}

impl WellView<'_> {
    pub(crate) fn player(&self) -> &Player {
        self.game.player(self.seat)
    }
}

/// Where one well is. Positions in it are counted in cells from its bottom left, with y up.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    origin: Pos2,
    pub(crate) cell: f32,
    pub(crate) accent: Color32,
}

impl Frame {
    pub(crate) fn at(&self, x: f32, y: f32) -> Pos2 {
        self.origin + vec2(x, -y) * self.cell
    }

    pub(crate) fn rect(&self, x: f32, y: f32, width: f32, height: f32) -> Rect {
        Rect::from_min_max(self.at(x, y + height), self.at(x + width, y))
    }

    pub(crate) fn square(&self, x: impl Into<f32>, y: impl Into<f32>) -> Rect {
        self.rect(x.into(), y.into(), 1.0, 1.0)
    }
}

impl Stage<'_> {
    /// Fills as much of `area` as keeps its proportions. `seconds` is on the effects' clock.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, effects: &Effects, seconds: f64) {
        let size = vec2(SIDE_WIDTH * self.wells.len() as f32 + 0.4, HEIGHT);
        let cell = canvas.snap((area.size() / size).min_elem()).max(1.0);
        let bounds = Rect::from_center_size(area.center(), size * cell);
        let frames: Vec<_> = (0..self.wells.len())
            .map(|side| {
                let left = bounds.left() + (SIDE_WIDTH * side as f32 + 6.15) * cell;
                let origin = pos2(canvas.snap(left), canvas.snap(bounds.top() + 23.25 * cell));
                Frame {
                    origin,
                    cell,
                    accent: theme::SIDES[side % 2],
                }
            })
            .collect();

        let nudged = frames.iter().enumerate().map(|(side, frame)| {
            let nudge = if canvas.look.reduced_motion {
                0.0
            } else {
                effects.nudge(side, seconds)
            };
            Frame {
                origin: frame.origin + Vec2::DOWN * canvas.snap(nudge * cell),
                ..*frame
            }
        });
        let nudged: Vec<_> = nudged.collect();
        for (side, view) in self.wells.iter().enumerate() {
            well::draw_vessel(canvas, &nudged[side], view, seconds);
            panels::draw(canvas, &frames[side], view);
        }
        effects.draw_behind(canvas, &nudged, seconds);
        for (view, frame) in self.wells.iter().zip(&nudged) {
            well::draw_contents(canvas, frame, view);
        }
        effects.draw_in_front(canvas, &nudged, seconds);
        for (view, frame) in self.wells.iter().zip(&frames) {
            well::draw_announcements(canvas, frame, view);
        }
        if let (Some(board), [left, right]) = (&self.scoreboard, &frames[..]) {
            let middle = left.at(10.0, 22.2).lerp(right.at(-0.5, 22.2), 0.5);
            canvas.figures(
                middle,
                &board.headline,
                &Text::bold(1.45 * cell, theme::TEXT).centered(),
            );
            let caption = Text::caption(0.5 * cell, theme::MUTED).centered();
            canvas.text(middle + vec2(0.0, 1.25 * cell), &board.caption, &caption);
        }
    }
}
