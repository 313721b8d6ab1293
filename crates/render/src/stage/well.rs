//! The well itself: its walls, the garbage meter, the stack and the falling piece.

use egui::Color32;
use twinwell_core::Simulation;
use twinwell_sim::{Board, Cell, Placement};

use super::view::WellView;
use crate::canvas::{BLOCK_RADIUS, Canvas};
use crate::theme;
use crate::well_grid::{Area, ROWS, SHOWN_ROWS, WELL, WellGrid};

/// The walls enclose the garbage meter too, on the left.
const WALLS: Area = Area {
    left: -0.72,
    bottom: -0.14,
    width: 10.88,
    height: 20.28,
};
const WALL_RADIUS: f32 = 0.3;
const WALL_WIDTH: f32 = 0.075;
const WALL_GLOW_REACH: f32 = 1.6;
const METER_DIVIDER: Area = Area {
    left: -0.1,
    bottom: 0.0,
    width: 0.05,
    height: ROWS,
};

// The walls start to redden at one height of stack, and are fully red at the other.
const SAFE_ROWS: f32 = 14.0;
const DEADLY_ROWS: f32 = 18.0;
/// Waiting garbage counts towards that height, up to this many rows.
const MAX_COUNTED_GARBAGE: usize = 8;
const PULSE_RADIANS_PER_SECOND: f64 = 7.0;

// Each waiting attack is a bar in the meter.
const BAR_LEFT: f32 = -0.56;
const BAR_WIDTH: f32 = 0.38;
const BAR_GAP: f32 = 0.1;
const BAR_RADIUS: f32 = 0.12;
const BAR_OUTLINE_WIDTH: f32 = 0.07;
const BAR_GLOW_REACH: f32 = 0.5;

const GHOST_INSET: f32 = 0.06;
const GHOST_OUTLINE_WIDTH: f32 = 0.06;
const PIECE_GLOW_REACH: f32 = 0.55;
/// The falling piece is this much nearer to white than the same piece in the stack.
const PIECE_LIGHTENING: f32 = 0.14;
/// It is this much nearer to grey by the time that its lock delay runs out.
const PIECE_DIMMING: f32 = 0.55;

pub(super) fn draw_walls(canvas: &mut Canvas, grid: &WellGrid, view: &WellView, seconds: f64) {
    let danger = danger(view);
    let pulse = if canvas.look.reduced_motion {
        1.0
    } else {
        0.8 + 0.2 * (seconds * PULSE_RADIANS_PER_SECOND).sin() as f32
    };
    let color = if view.is_out {
        theme::KNOCKED_OUT
    } else {
        grid.accent.lerp_to_gamma(theme::DANGER, danger)
    };

    let walls = grid.rect(WALLS);
    let radius = grid.points(WALL_RADIUS);
    let halo = color.gamma_multiply(0.15 + 0.25 * danger * pulse);
    canvas.glow(walls, grid.points(WALL_GLOW_REACH), halo);
    canvas.panel(walls, radius, theme::INK);

    let inside = grid.rect(WELL);
    let floor_light = color.gamma_multiply(0.10 + 0.08 * danger);
    canvas.fade(inside, floor_light);
    canvas.grid(inside, grid.cell, theme::LINE.gamma_multiply(0.75));

    let wall_color = color.gamma_multiply(0.9);
    canvas.outline(walls, radius, grid.points(WALL_WIDTH), wall_color);
    let divider_color = theme::LINE.gamma_multiply(0.7);
    canvas.panel(grid.rect(METER_DIVIDER), 0.0, divider_color);
}

/// Rises from 0 to 1 as the stack and its waiting garbage near the top.
fn danger(view: &WellView) -> f32 {
    if view.is_out || view.game.is_over() {
        return 0.0;
    }
    let player = view.player();
    let waiting: usize = player
        .garbage()
        .iter()
        .map(|garbage| usize::from(garbage.lines))
        .sum();
    let rows = player.board().height() + waiting.min(MAX_COUNTED_GARBAGE);
    ((rows as f32 - SAFE_ROWS) / (DEADLY_ROWS - SAFE_ROWS)).clamp(0.0, 1.0)
}

/// Garbage that can rise now is solid; what is still on its way is hollow.
pub(super) fn draw_garbage_meter(canvas: &mut Canvas, grid: &WellGrid, view: &WellView) {
    let radius = grid.points(BAR_RADIUS);
    let mut rows_below = 0.0;
    for garbage in view.player().garbage() {
        let rows = f32::from(garbage.lines).min(ROWS - rows_below);
        if rows <= 0.0 {
            break;
        }
        let bar = grid.rect(Area {
            left: BAR_LEFT,
            bottom: rows_below + BAR_GAP / 2.0,
            width: BAR_WIDTH,
            height: rows - BAR_GAP,
        });
        if garbage.ripe_frame <= view.game.frame() {
            let halo = theme::DANGER.gamma_multiply(0.55);
            canvas.glow(bar, grid.points(BAR_GLOW_REACH), halo);
            canvas.panel(bar, radius, theme::DANGER);
        } else {
            canvas.outline(bar, radius, grid.points(BAR_OUTLINE_WIDTH), theme::EMBER);
        }
        rows_below += rows;
    }
}

pub(super) fn draw_stack(canvas: &mut Canvas, grid: &WellGrid, view: &WellView) {
    let board = view.player().board();
    let tint = view.is_out.then_some(theme::KNOCKED_OUT);
    for y in 0..SHOWN_ROWS.min(board.height() as u8) {
        for x in 0..Board::WIDTH as u8 {
            if let Some(cell) = board.cell(x.into(), y.into()) {
                canvas.block(grid.square(x, y), cell, tint);
            }
        }
    }
}

/// Draws the piece, and its ghost: the outline of where it would land.
pub(super) fn draw_falling_piece(canvas: &mut Canvas, grid: &WellGrid, view: &WellView) {
    if view.game.is_over() {
        return;
    }
    let player = view.player();
    let (Some(falling), Some(ghost)) = (player.piece(), player.ghost()) else {
        return;
    };
    let color = theme::piece(falling.piece);

    let radius = grid.points(BLOCK_RADIUS);
    let outline_width = grid.points(GHOST_OUTLINE_WIDTH);
    for (x, y) in shown_cells(ghost) {
        let square = grid.square(x, y).shrink(grid.points(GHOST_INSET));
        canvas.panel(square, radius, color.gamma_multiply(0.14));
        canvas.outline(square, radius, outline_width, color.gamma_multiply(0.7));
    }

    let halo = color.gamma_multiply(0.2);
    for (x, y) in shown_cells(falling) {
        canvas.glow(grid.square(x, y), grid.points(PIECE_GLOW_REACH), halo);
    }

    let lock_delay_ticks = f32::from(view.setup.rules.lock_delay_ticks);
    let lock_delay_used = (f32::from(player.rest_ticks()) / lock_delay_ticks).min(1.0);
    let tint = color
        .lerp_to_gamma(Color32::WHITE, PIECE_LIGHTENING)
        .lerp_to_gamma(theme::KNOCKED_OUT, PIECE_DIMMING * lock_delay_used);
    for (x, y) in shown_cells(falling) {
        canvas.block(grid.square(x, y), Cell::Piece(falling.piece), Some(tint));
    }
}

fn shown_cells(placement: Placement) -> impl Iterator<Item = (i8, i8)> {
    let cells = placement.cells().into_iter();
    cells.filter(|&(_, y)| y < SHOWN_ROWS as i8)
}
