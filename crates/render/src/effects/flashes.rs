//! Light on a lock, a clear, rising garbage and a knockout. Light only adds to what is under it,
//! so it can go in front of the stack.

use egui::{Color32, Rect};
use twinwell_sim::Happening;

use super::effect::{Effect, cleared_row_middles};
use crate::canvas::Canvas;
use crate::theme;
use crate::well_grid::{Area, ROWS, WELL, WellGrid};

#[derive(Clone, Copy)]
struct Flash {
    seconds: f64,
    color: Color32,
    /// At its start, from 0 to 1.
    brightness: f32,
    reach: f32,
}

const LOCK: Flash = Flash {
    seconds: 0.14,
    color: Color32::WHITE,
    brightness: 0.26,
    reach: 0.25,
};
const CLEAR: Flash = Flash {
    seconds: 0.24,
    color: Color32::WHITE,
    brightness: 0.3,
    reach: 0.6,
};
/// For a player who asks for reduced motion.
const GENTLE_CLEAR: Flash = Flash {
    brightness: 0.15,
    ..CLEAR
};
const GARBAGE: Flash = Flash {
    seconds: 0.3,
    color: theme::DANGER,
    brightness: 0.3,
    reach: 0.8,
};
const KNOCKOUT: Flash = Flash {
    seconds: 0.6,
    color: theme::DANGER,
    brightness: 0.4,
    reach: 3.0,
};

const LOCK_INSET: f32 = 0.1;
/// A cleared row's band starts this high, and narrows to nothing.
const CLEAR_HEIGHT: f32 = 0.8;

impl Flash {
    /// `strength` falls from 1 to 0 as the flash fades.
    fn draw(self, canvas: &mut Canvas, grid: &WellGrid, rect: Rect, strength: f32) {
        let color = self.color.gamma_multiply(self.brightness * strength);
        canvas.glow(rect, grid.points(self.reach), color);
    }
}

pub(super) fn draw(canvas: &mut Canvas, grid: &WellGrid, effect: &Effect, now: f64) {
    let reduced_motion = canvas.look.reduced_motion;
    match effect.what {
        Happening::Locked(lock) if lock.cleared_rows == 0 => {
            if let Some(remaining) = effect.remaining(now, LOCK.seconds) {
                for (x, y) in lock.placement.cells() {
                    let square = grid.square(x, y).shrink(grid.points(LOCK_INSET));
                    LOCK.draw(canvas, grid, square, remaining);
                }
            }
        }
        Happening::Locked(lock) => {
            let flash = if reduced_motion { GENTLE_CLEAR } else { CLEAR };
            if let Some(remaining) = effect.remaining(now, flash.seconds) {
                let height = CLEAR_HEIGHT * remaining;
                for middle in cleared_row_middles(&lock) {
                    let band = grid.rect(Area::rows(middle - height / 2.0, height));
                    flash.draw(canvas, grid, band, remaining);
                }
            }
        }
        Happening::GarbageRose(rows) => {
            if let Some(remaining) = effect.remaining(now, GARBAGE.seconds) {
                let risen = grid.rect(Area::rows(0.0, f32::from(rows).min(ROWS)));
                GARBAGE.draw(canvas, grid, risen, remaining);
            }
        }
        Happening::KnockedOut if !reduced_motion => {
            if let Some(remaining) = effect.remaining(now, KNOCKOUT.seconds) {
                // It covers the whole well, so it fades faster than the others.
                KNOCKOUT.draw(canvas, grid, grid.rect(WELL), remaining * remaining);
            }
        }
        _ => {}
    }
}
