//! What stands around a well:
//!
//! ```text
//!    hold  |      |  next
//!          | well |
//! figures  |______|  keys
//!     YOU  name  rounds won
//! ```

use egui::{Rect, vec2};
use twinwell_sim::Mode;

use super::view::{Figure, KeyLight, WellView};
use crate::canvas::Canvas;
use crate::text::Text;
use crate::theme;
use crate::well_grid::{Area, WellGrid};

const HOLD_BOX: Area = Area {
    left: -5.3,
    bottom: 16.24,
    width: 4.2,
    height: 3.9,
};
const NEXT_BOX: Area = Area {
    left: 10.55,
    bottom: 6.24,
    width: 4.2,
    height: 13.9,
};
const BOX_RADIUS: f32 = 0.3;
const BORDER_WIDTH: f32 = 0.04;
const TITLE_SIZE: f32 = 0.5;
/// From a box's top to the middle of its title.
const TITLE_DROP: f32 = 0.62;

// The centres of the pieces in those boxes.
const HELD_PIECE_X: f32 = -3.2;
const NEXT_PIECE_X: f32 = 12.65;
const FIRST_PIECE_Y: f32 = 17.8;
const PIECE_SPACING: f32 = 2.5;
const PIECE_BLOCK_SIZE: f32 = 0.84;

const FIGURES_RIGHT: f32 = -1.2;
const LOWEST_FIGURE_Y: f32 = 0.4;
const FIGURE_SPACING: f32 = 2.0;
const FIGURE_LABEL_RISE: f32 = 0.88;
const FIGURE_LABEL_SIZE: f32 = 0.48;
/// A value is one cell high, and shrinks if it has more characters than this.
const FIGURE_CHARACTERS: f32 = 7.2;

const NAME_LEFT: f32 = -0.6;
const NAME_Y: f32 = -1.1;
const NAME_SIZE: f32 = 0.85;
/// The round lights take their room from this.
const NAME_WIDTH: f32 = 10.4;

const OWN_TAG_X: f32 = -2.1;
const OWN_TAG_SIZE: f32 = 0.52;

/// A longer duel shows no round lights, since they would crowd out the name.
const MAX_ROUND_LIGHTS: u8 = 7;
const LIGHTS_RIGHT: f32 = 10.25;
const LIGHTS_BOTTOM: f32 = -1.36;
const LIGHT_SPACING: f32 = 0.7;
const LIGHT_SIZE: f32 = 0.5;
const LIGHT_GLOW_REACH: f32 = 0.4;
const LIGHT_OUTLINE_WIDTH: f32 = 0.07;

const FIRST_KEY: Area = Area {
    left: NEXT_BOX.left,
    bottom: 4.36,
    width: 2.05,
    height: 1.36,
};
const KEYS_IN_A_ROW: usize = 2;
const KEY_COLUMN_SPACING: f32 = 2.15;
const KEY_ROW_SPACING: f32 = 1.5;
const KEY_RADIUS: f32 = 0.25;
const KEY_LABEL_SIZE: f32 = 0.5;

pub(super) fn draw(canvas: &mut Canvas, grid: &WellGrid, view: &WellView) {
    draw_hold(canvas, grid, view);
    draw_next(canvas, grid, view);
    draw_figures(canvas, grid, &view.figures);

    let lights = round_lights(view);
    draw_name(canvas, grid, &view.name, lights);
    if view.is_own {
        let at = grid.at(OWN_TAG_X, NAME_Y);
        canvas.tag(at, "YOU", grid.points(OWN_TAG_SIZE), grid.accent);
    }
    draw_round_lights(canvas, grid, lights, view.player().rounds());

    if let Some(keys) = &view.keys {
        draw_keys(canvas, grid, keys);
    }
}

fn draw_hold(canvas: &mut Canvas, grid: &WellGrid, view: &WellView) {
    draw_titled_box(canvas, grid, grid.rect(HOLD_BOX), "HOLD");
    let player = view.player();
    if let Some(piece) = player.hold() {
        let tint = if player.can_hold() {
            None
        } else {
            Some(theme::LINE)
        };
        let center = grid.at(HELD_PIECE_X, FIRST_PIECE_Y);
        canvas.piece(center, grid.points(PIECE_BLOCK_SIZE), piece, tint);
    }
}

fn draw_next(canvas: &mut Canvas, grid: &WellGrid, view: &WellView) {
    draw_titled_box(canvas, grid, grid.rect(NEXT_BOX), "NEXT");
    if view.hides_queue {
        return;
    }
    for (index, &piece) in view.player().previews().iter().enumerate() {
        let center = grid.at(NEXT_PIECE_X, FIRST_PIECE_Y - PIECE_SPACING * index as f32);
        canvas.piece(center, grid.points(PIECE_BLOCK_SIZE), piece, None);
    }
}

fn draw_titled_box(canvas: &mut Canvas, grid: &WellGrid, rect: Rect, title: &str) {
    let radius = grid.points(BOX_RADIUS);
    let border = theme::LINE.gamma_multiply(0.8);
    canvas.panel(rect, radius, theme::INK.gamma_multiply(0.72));
    canvas.outline(rect, radius, grid.points(BORDER_WIDTH), border);

    let at = rect.center_top() + vec2(0.0, grid.points(TITLE_DROP));
    let style = Text::caption(grid.points(TITLE_SIZE), theme::MUTED).centered();
    canvas.text(at, title, &style);
}

/// The last figure stands on the well's floor, and the others are stacked above it.
fn draw_figures(canvas: &mut Canvas, grid: &WellGrid, figures: &[Figure]) {
    let label_style = Text::caption(grid.points(FIGURE_LABEL_SIZE), theme::MUTED).right();
    for (index, figure) in figures.iter().rev().enumerate() {
        let y = LOWEST_FIGURE_Y + FIGURE_SPACING * index as f32;
        let label_at = grid.at(FIGURES_RIGHT, y + FIGURE_LABEL_RISE);
        canvas.text(label_at, figure.label, &label_style);

        let size = (FIGURE_CHARACTERS / figure.value.len() as f32).min(1.0);
        let style = Text::bold(grid.points(size), theme::TEXT).right();
        canvas.figures(grid.at(FIGURES_RIGHT, y), &figure.value, &style);
    }
}

/// A duel has one light for each round that it takes to win.
fn round_lights(view: &WellView) -> u8 {
    if view.setup.mode == Mode::Duel && view.setup.first_to <= MAX_ROUND_LIGHTS {
        view.setup.first_to
    } else {
        0
    }
}

fn draw_name(canvas: &mut Canvas, grid: &WellGrid, name: &str, lights: u8) {
    let width = grid.points(NAME_WIDTH - LIGHT_SPACING * f32::from(lights));
    let style = Text::bold(grid.points(NAME_SIZE), grid.accent).within(width, 1);
    canvas.text(grid.at(NAME_LEFT, NAME_Y), name, &style);
}

fn draw_round_lights(canvas: &mut Canvas, grid: &WellGrid, lights: u8, rounds_won: u8) {
    // Any radius past half its size makes a square into a circle.
    let radius = grid.cell;
    for round in 0..lights {
        let left = LIGHTS_RIGHT - LIGHT_SPACING * f32::from(lights - round);
        let light = grid.rect(Area::square(left, LIGHTS_BOTTOM, LIGHT_SIZE));
        if round < rounds_won {
            let halo = grid.accent.gamma_multiply(0.5);
            canvas.glow(light, grid.points(LIGHT_GLOW_REACH), halo);
            canvas.panel(light, radius, grid.accent);
        } else {
            canvas.outline(light, radius, grid.points(LIGHT_OUTLINE_WIDTH), theme::LINE);
        }
    }
}

fn draw_keys(canvas: &mut Canvas, grid: &WellGrid, keys: &[KeyLight]) {
    let radius = grid.points(KEY_RADIUS);
    let border = theme::LINE.gamma_multiply(0.6);
    for (index, key) in keys.iter().enumerate() {
        let column = (index % KEYS_IN_A_ROW) as f32;
        let row = (index / KEYS_IN_A_ROW) as f32;
        let rect = grid.rect(Area {
            left: FIRST_KEY.left + KEY_COLUMN_SPACING * column,
            bottom: FIRST_KEY.bottom - KEY_ROW_SPACING * row,
            ..FIRST_KEY
        });
        let fill = theme::PANEL.lerp_to_gamma(grid.accent, key.brightness);
        canvas.panel(rect, radius, fill);
        canvas.outline(rect, radius, grid.points(BORDER_WIDTH), border);

        let is_bright = key.brightness > 0.5;
        let color = if is_bright { theme::INK } else { theme::MUTED };
        let style = Text::bold(grid.points(KEY_LABEL_SIZE), color).centered();
        canvas.text(rect.center(), key.label, &style);
    }
}
