//! Effects that move: a dropped piece's trail, the shards of cleared rows, and an attack's comet.

use egui::{Color32, Rect, Vec2};
use twinwell_core::Mulberry32;
use twinwell_sim::{Happening, Lock};

use super::effect::{Effect, cleared_row_middles};
use crate::canvas::Canvas;
use crate::theme;
use crate::well_grid::{Area, COLUMNS, ROWS, WellGrid};

const TRAIL_SECONDS: f64 = 0.22;
const TRAIL_OPACITY: f32 = 0.42;
/// The share of its length that a trail loses as it fades.
const TRAIL_SHRINKING: f32 = 0.6;

// A shard's speeds are in cells for its whole life. Each `…_RANGE` is added at random.
const SHARD_SECONDS: f64 = 0.75;
const SHARDS_PER_ROW: usize = 20;
/// A shard flies outwards by at least this share of its distance from the well's middle.
const SHARD_OUTWARD_SPEED: f32 = 0.3;
const SHARD_UPWARD_SPEED: f32 = 3.0;
const SHARD_UPWARD_SPEED_RANGE: f32 = 13.0;
/// How far gravity takes a shard down in its life.
const SHARD_FALL: f32 = 8.0;
const SHARD_SIZE: f32 = 0.14;
const SHARD_SIZE_RANGE: f32 = 0.26;
const SHARD_RADIANS_RANGE: f32 = 9.0;

// The comet leaves the middle of its sender's well, and lands at the foot of the other's meter.
const COMET_SECONDS: f64 = 0.36;
const COMET_START_Y: f32 = 7.0;
const COMET_END_X: f32 = -0.4;
const COMET_END_Y: f32 = 0.8;
/// How far above the straight line its curve's control point is.
const COMET_ARC: f32 = 13.0;
/// It is a string of glowing dots, each this share of the way behind the last.
const COMET_DOT_LAG: f32 = 0.016;
const COMET_DOTS: u8 = 14;
const COMET_SIZE: f32 = 0.3;
const COMET_SIZE_PER_LINE: f32 = 0.07;
const COMET_MAX_LINES: u8 = 8;
const COMET_GLOW_REACH: f32 = 0.4;
const COMET_OPACITY: f32 = 0.75;

pub(super) fn draw(canvas: &mut Canvas, grids: &[WellGrid], effect: &Effect, now: f64) {
    let Some(grid) = grids.get(effect.side) else {
        return;
    };
    match &effect.what {
        Happening::Locked(lock) => {
            if let Some(progress) = effect.progress(now, TRAIL_SECONDS) {
                draw_trail(canvas, grid, lock, progress);
            }
            if let Some(progress) = effect.progress(now, SHARD_SECONDS) {
                // The same seed on every frame makes the same shards.
                let start_millis = (effect.start_seconds * 1000.0) as u32;
                draw_shards(canvas, grid, lock, progress, start_millis);
            }
        }
        Happening::Attacked { lines, .. } => {
            if let Some(sender) = grids.get(effect.side ^ 1)
                && let Some(progress) = effect.progress(now, COMET_SECONDS)
            {
                draw_comet(canvas, sender, grid, *lines, progress);
            }
        }
        _ => {}
    }
}

/// A streak above each column of the piece, as long as its drop.
fn draw_trail(canvas: &mut Canvas, grid: &WellGrid, lock: &Lock, progress: f32) {
    let opacity = TRAIL_OPACITY * (1.0 - progress);
    let color = theme::piece(lock.placement.piece).gamma_multiply(opacity);
    let cells = lock.placement.cells();
    for (x, y) in cells {
        if cells.contains(&(x, y + 1)) {
            continue;
        }
        let bottom = f32::from(y) + 1.0;
        let full_length = f32::from(lock.dropped_rows).min(ROWS - bottom);
        let length = full_length * (1.0 - TRAIL_SHRINKING * progress);
        let streak = Area {
            left: x.into(),
            bottom,
            width: 1.0,
            height: length.max(0.0),
        };
        canvas.fade(grid.rect(streak), color);
    }
}

fn draw_shards(canvas: &mut Canvas, grid: &WellGrid, lock: &Lock, progress: f32, seed: u32) {
    let mut rng = Mulberry32::new(seed);
    let mut random = || rng.next_f64() as f32;
    let piece_color = theme::piece(lock.placement.piece);
    let opacity = 1.0 - progress * progress;

    for start_y in cleared_row_middles(lock) {
        for _ in 0..SHARDS_PER_ROW {
            let start_x = COLUMNS * random();
            let outward_speed = (start_x - COLUMNS / 2.0) * (SHARD_OUTWARD_SPEED + random());
            let upward_speed = SHARD_UPWARD_SPEED + SHARD_UPWARD_SPEED_RANGE * random();
            let color = piece_color.lerp_to_gamma(Color32::WHITE, random());
            let size = grid.points(SHARD_SIZE + SHARD_SIZE_RANGE * random());
            let radians = SHARD_RADIANS_RANGE * random() * progress;

            let rise = upward_speed * progress - SHARD_FALL * progress * progress;
            let center = grid.at(start_x + outward_speed * progress, start_y + rise);
            canvas.shard(center, size, radians, color.gamma_multiply(opacity));
        }
    }
}

fn draw_comet(canvas: &mut Canvas, from: &WellGrid, to: &WellGrid, lines: u8, progress: f32) {
    let start = from.at(COLUMNS / 2.0, COMET_START_Y);
    let end = to.at(COMET_END_X, COMET_END_Y);
    let control = start.lerp(end, 0.5) - Vec2::DOWN * to.points(COMET_ARC);
    let head_size = COMET_SIZE + COMET_SIZE_PER_LINE * f32::from(lines.min(COMET_MAX_LINES));

    for dot in 0..COMET_DOTS {
        let along = progress - COMET_DOT_LAG * f32::from(dot);
        if along < 0.0 {
            break;
        }
        // A quadratic Bézier curve.
        let center = start
            .lerp(control, along)
            .lerp(control.lerp(end, along), along);
        let taper = 1.0 - f32::from(dot) / f32::from(COMET_DOTS);
        let size = to.points(head_size * taper);
        let square = Rect::from_center_size(center, Vec2::splat(size));
        let color = from.accent.gamma_multiply(COMET_OPACITY * taper);
        canvas.glow(square, size + to.points(COMET_GLOW_REACH), color);
    }
}
