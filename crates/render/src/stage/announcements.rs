//! What is written across a well: the countdown, and the verdict on a round or a game.

use twinwell_core::Simulation;
use twinwell_sim::Game;

use super::view::{Banner, WellView};
use crate::canvas::Canvas;
use crate::text::Text;
use crate::theme;
use crate::well_grid::{Area, COLUMNS, ROWS, WellGrid};

const MIDDLE_X: f32 = COLUMNS / 2.0;
const MIDDLE_Y: f32 = ROWS / 2.0;

const DIGIT_Y: f32 = 10.1;
const DIGIT_SIZE: f32 = 3.2;
// A ring around the digit grows and fades in each second.
const RING_FULL_RADIUS: f32 = 3.6;
const RING_GROWTH: f32 = 1.5;
const RING_STILL_RADIUS: f32 = 2.6;
const RING_WIDTH: f32 = 0.12;

const BANNER_BOTTOM: f32 = 11.0;
/// The last round's verdict moves up, out of the countdown's way.
const BANNER_BOTTOM_IN_COUNTDOWN: f32 = 15.0;
const BANNER_HEIGHT: f32 = 2.4;
const BANNER_EDGE_WIDTH: f32 = 0.06;
// These two are measured from the banner's bottom.
const BANNER_TOP_EDGE_Y: f32 = 2.34;
const BANNER_TEXT_Y: f32 = 1.22;
const BANNER_TEXT_SIZE: f32 = 1.05;

pub(super) fn draw(canvas: &mut Canvas, grid: &WellGrid, view: &WellView) {
    let countdown_frames = view.countdown_frames;
    let mut banner_bottom = BANNER_BOTTOM;
    if countdown_frames > 0 {
        draw_countdown(canvas, grid, countdown_frames);
        banner_bottom = BANNER_BOTTOM_IN_COUNTDOWN;
    }
    if let Some(banner) = &view.banner {
        draw_banner(canvas, grid, banner, banner_bottom);
    }
}

fn draw_countdown(canvas: &mut Canvas, grid: &WellGrid, frames_left: u16) {
    const SECOND: u16 = Game::FRAMES_PER_SECOND as u16;

    // How much of the present second is left, from 1 down to 0.
    let remaining = f32::from((frames_left - 1) % SECOND + 1) / f32::from(SECOND);
    let radius = if canvas.look.reduced_motion {
        RING_STILL_RADIUS
    } else {
        RING_FULL_RADIUS - RING_GROWTH * remaining * remaining
    };
    let ring = grid.rect(Area::square(
        MIDDLE_X - radius,
        MIDDLE_Y - radius,
        2.0 * radius,
    ));
    let color = grid.accent.gamma_multiply(remaining);
    canvas.outline(ring, grid.points(radius), grid.points(RING_WIDTH), color);

    let digit = frames_left.div_ceil(SECOND).to_string();
    let style = Text::bold(grid.points(DIGIT_SIZE), theme::TEXT).centered();
    canvas.text(grid.at(MIDDLE_X, DIGIT_Y), &digit, &style);
}

fn draw_banner(canvas: &mut Canvas, grid: &WellGrid, banner: &Banner, bottom: f32) {
    let band = grid.rect(Area::rows(bottom, BANNER_HEIGHT));
    canvas.panel(band, 0.0, theme::INK.gamma_multiply(0.9));
    for y in [bottom, bottom + BANNER_TOP_EDGE_Y] {
        let edge = grid.rect(Area::rows(y, BANNER_EDGE_WIDTH));
        canvas.panel(edge, 0.0, banner.color);
    }

    let style = Text::caption(grid.points(BANNER_TEXT_SIZE), banner.color).centered();
    canvas.text(
        grid.at(MIDDLE_X, bottom + BANNER_TEXT_Y),
        banner.text,
        &style,
    );
}
