//! The coordinates that a well and everything around it are laid out in.
//!
//! The unit is one cell, and the origin is the well's bottom left, with y up, as on the board. So
//! the layout is the same at every size of window.

use egui::{Color32, Pos2, Rect, Vec2, vec2};
use twinwell_sim::Board;

pub(crate) const COLUMNS: f32 = Board::WIDTH as f32;
/// The rows between the walls.
pub(crate) const ROWS: f32 = 20.0;
/// Blocks are also drawn in three rows above the walls, where pieces spawn.
pub(crate) const SHOWN_ROWS: u8 = 23;
/// The inside of the well.
pub(crate) const WELL: Area = Area::rows(0.0, ROWS);

/// A rectangle, in cells.
#[derive(Clone, Copy)]
pub(crate) struct Area {
    pub(crate) left: f32,
    pub(crate) bottom: f32,
    pub(crate) width: f32,
    pub(crate) height: f32,
}

impl Area {
    /// A band across the whole well.
    pub(crate) const fn rows(bottom: f32, height: f32) -> Self {
        Self {
            left: 0.0,
            bottom,
            width: COLUMNS,
            height,
        }
    }

    pub(crate) const fn square(left: f32, bottom: f32, size: f32) -> Self {
        Self {
            left,
            bottom,
            width: size,
            height: size,
        }
    }
}

/// Where one well is on the canvas. It turns cells into points.
#[derive(Clone, Copy)]
pub(crate) struct WellGrid {
    /// The well's bottom left.
    pub(crate) origin: Pos2,
    /// The side of a cell, in points.
    pub(crate) cell: f32,
    /// The colour of this side of the stage.
    pub(crate) accent: Color32,
}

impl WellGrid {
    /// The same, so many points further down.
    pub(crate) fn lowered(self, points: f32) -> Self {
        Self {
            origin: self.origin + Vec2::DOWN * points,
            ..self
        }
    }

    pub(crate) fn points(&self, cells: f32) -> f32 {
        cells * self.cell
    }

    pub(crate) fn at(&self, x: f32, y: f32) -> Pos2 {
        self.origin + vec2(x, -y) * self.cell
    }

    pub(crate) fn rect(&self, area: Area) -> Rect {
        let top_left = self.at(area.left, area.bottom + area.height);
        let bottom_right = self.at(area.left + area.width, area.bottom);
        Rect::from_min_max(top_left, bottom_right)
    }

    /// One cell of the board.
    pub(crate) fn square(&self, x: impl Into<f32>, y: impl Into<f32>) -> Rect {
        self.rect(Area::square(x.into(), y.into(), 1.0))
    }
}
