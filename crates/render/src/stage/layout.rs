//! Places one or two wells in the space that there is, and draws their layers in order.

use egui::{Rect, pos2, vec2};

use super::view::WellView;
use super::{announcements, panels, well};
use crate::canvas::Canvas;
use crate::effects::Effects;
use crate::text::Text;
use crate::theme;
use crate::well_grid::{COLUMNS, WellGrid};

/// One side of the stage: a well, with hold on its left and the queue on its right.
const SIDE_WIDTH: f32 = 21.4;
/// Three rows above the well, its twenty, and the name below.
const HEIGHT: f32 = 25.5;
const RIGHT_MARGIN: f32 = 0.4;
/// From a side's left edge to its well.
const WELL_LEFT: f32 = 6.15;
/// From the stage's top to the floor of the wells.
const WELL_FLOOR: f32 = 23.25;

const SCOREBOARD_ROW: f32 = 22.2;
/// The scoreboard is centred between the left well and this x of the right one, in its meter.
const SCOREBOARD_RIGHT: f32 = -0.5;
const HEADLINE_SIZE: f32 = 1.45;
const CAPTION_SIZE: f32 = 0.5;
const CAPTION_DROP: f32 = 1.25;

/// A whole game, as it is to be drawn.
pub struct Stage<'a> {
    /// From left to right. A well's index here is its *side*, which need not be its seat.
    pub wells: Vec<WellView<'a>>,
    pub scoreboard: Option<Scoreboard>,
}

/// The text between two wells.
pub struct Scoreboard {
    pub headline: String,
    pub caption: String,
}

impl Stage<'_> {
    /// Fills as much of `area` as keeps its proportions. `seconds` is on the effects' clock.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, effects: &Effects, seconds: f64) {
        // A well and its contents shake, while the text and panels around it stand still.
        let still = self.place_wells(canvas, area);
        let shaken = effects.shake(canvas, &still, seconds);

        for (side, view) in self.wells.iter().enumerate() {
            well::draw_walls(canvas, &shaken[side], view, seconds);
            well::draw_garbage_meter(canvas, &shaken[side], view);
            panels::draw(canvas, &still[side], view);
        }
        effects.draw_behind(canvas, &shaken, seconds);
        for (view, grid) in self.wells.iter().zip(&shaken) {
            well::draw_stack(canvas, grid, view);
            well::draw_falling_piece(canvas, grid, view);
        }
        effects.draw_in_front(canvas, &shaken, seconds);
        for (view, grid) in self.wells.iter().zip(&still) {
            announcements::draw(canvas, grid, view);
        }
        if let Some(scoreboard) = &self.scoreboard
            && let [left, right] = &still[..]
        {
            scoreboard.draw(canvas, left, right);
        }
    }

    /// Cells and origins fall on whole pixels, so that every block has the same sharp edges.
    fn place_wells(&self, canvas: &Canvas, area: Rect) -> Vec<WellGrid> {
        let size = vec2(SIDE_WIDTH * self.wells.len() as f32 + RIGHT_MARGIN, HEIGHT);
        let cell = canvas.snap((area.size() / size).min_elem()).max(1.0);
        let bounds = Rect::from_center_size(area.center(), size * cell);
        let floor = canvas.snap(bounds.top() + WELL_FLOOR * cell);

        let place = |side: usize| {
            let left = bounds.left() + (SIDE_WIDTH * side as f32 + WELL_LEFT) * cell;
            WellGrid {
                origin: pos2(canvas.snap(left), floor),
                cell,
                accent: theme::SIDES[side % theme::SIDES.len()],
            }
        };
        (0..self.wells.len()).map(place).collect()
    }
}

impl Scoreboard {
    fn draw(&self, canvas: &mut Canvas, left: &WellGrid, right: &WellGrid) {
        let left_edge = left.at(COLUMNS, SCOREBOARD_ROW);
        let right_edge = right.at(SCOREBOARD_RIGHT, SCOREBOARD_ROW);
        let middle = left_edge.lerp(right_edge, 0.5);
        let style = Text::bold(left.points(HEADLINE_SIZE), theme::TEXT).centered();
        canvas.figures(middle, &self.headline, &style);

        let below = middle + vec2(0.0, left.points(CAPTION_DROP));
        let style = Text::caption(left.points(CAPTION_SIZE), theme::MUTED).centered();
        canvas.text(below, &self.caption, &style);
    }
}
