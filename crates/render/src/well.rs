//! The well itself: its walls, its stack, the piece in play and the garbage meter.

use egui::Color32;
use twinwell_core::Simulation;
use twinwell_sim::{Board, Cell, Game};

use crate::{Canvas, Text, WellView, stage::Frame, theme};

const SHOWN_ROWS: u8 = 23;
const SPENT: Color32 = Color32::from_rgb(58, 70, 88);

/// From 0 to 1, as the stack and the garbage that waits near the top.
fn danger(view: &WellView) -> f32 {
    let player = view.player();
    let waiting: usize = player
        .garbage()
        .iter()
        .map(|garbage| usize::from(garbage.lines))
        .sum();
    let rows = player.board().height() + waiting.min(8);
    if view.is_out || view.game.is_over() {
        0.0
    } else {
        ((rows as f32 - 14.0) / 4.0).clamp(0.0, 1.0)
    }
}

pub(crate) fn draw_vessel(canvas: &mut Canvas, frame: &Frame, view: &WellView, seconds: f64) {
    let (cell, inside, danger) = (frame.cell, frame.rect(0.0, 0.0, 10.0, 20.0), danger(view));
    let pulse = if canvas.look.reduced_motion {
        1.0
    } else {
        0.8 + 0.2 * (seconds * 7.0).sin() as f32
    };
    let light = if view.is_out {
        SPENT
    } else {
        frame.accent.lerp_to_gamma(theme::DANGER, danger)
    };
    let walls = frame.rect(-0.72, -0.14, 10.88, 20.28);
    canvas.glow(
        walls,
        1.6 * cell,
        light.gamma_multiply(0.15 + 0.25 * danger * pulse),
    );
    canvas.panel(walls, 0.3 * cell, theme::INK);
    canvas.fade(inside, light.gamma_multiply(0.10 + 0.08 * danger));
    canvas.grid(inside, cell, theme::LINE.gamma_multiply(0.75));
    canvas.outline(walls, 0.3 * cell, 0.075 * cell, light.gamma_multiply(0.9));
    canvas.panel(
        frame.rect(-0.1, 0.0, 0.05, 20.0),
        0.0,
        theme::LINE.gamma_multiply(0.7),
    );
    draw_meter(canvas, frame, view);
}

/// Garbage that can rise now is solid; what is still on its way is hollow.
fn draw_meter(canvas: &mut Canvas, frame: &Frame, view: &WellView) {
    let mut row = 0.0;
    for garbage in view.player().garbage() {
        let rows = f32::from(garbage.lines).min(20.0 - row);
        if rows <= 0.0 {
            break;
        }
        let bar = frame.rect(-0.56, row + 0.05, 0.38, rows - 0.1);
        if garbage.ripe_frame <= view.game.frame() {
            canvas.glow(bar, 0.5 * frame.cell, theme::DANGER.gamma_multiply(0.55));
            canvas.panel(bar, 0.12 * frame.cell, theme::DANGER);
        } else {
            canvas.outline(bar, 0.12 * frame.cell, 0.07 * frame.cell, theme::EMBER);
        }
        row += rows;
    }
}

pub(crate) fn draw_contents(canvas: &mut Canvas, frame: &Frame, view: &WellView) {
    let (player, cell) = (view.player(), frame.cell);
    for y in 0..SHOWN_ROWS.min(player.board().height() as u8) {
        for x in 0..Board::WIDTH as u8 {
            if let Some(filled) = player.board().cell(x.into(), y.into()) {
                canvas.block(frame.square(x, y), filled, view.is_out.then_some(SPENT));
            }
        }
    }
    let Some((piece, ghost)) = player
        .piece()
        .zip(player.ghost())
        .filter(|_| !view.game.is_over())
    else {
        return;
    };
    let color = theme::piece(piece.piece);
    let is_shown = |&(_, y): &(i8, i8)| y < SHOWN_ROWS as i8;
    for (x, y) in ghost.cells().into_iter().filter(is_shown) {
        let square = frame.square(x, y).shrink(0.06 * cell);
        canvas.panel(square, 0.16 * cell, color.gamma_multiply(0.14));
        canvas.outline(square, 0.16 * cell, 0.06 * cell, color.gamma_multiply(0.7));
    }
    for (x, y) in piece.cells().into_iter().filter(is_shown) {
        canvas.glow(frame.square(x, y), 0.55 * cell, color.gamma_multiply(0.2));
    }
    // It dims as its lock delay runs out.
    let rested = f32::from(player.rest_ticks()) / f32::from(view.setup.rules.lock_delay_ticks);
    let tint = color
        .lerp_to_gamma(Color32::WHITE, 0.14)
        .lerp_to_gamma(SPENT, 0.55 * rested.min(1.0));
    for (x, y) in piece.cells().into_iter().filter(is_shown) {
        canvas.block(frame.square(x, y), Cell::Piece(piece.piece), Some(tint));
    }
}

pub(crate) fn draw_announcements(canvas: &mut Canvas, frame: &Frame, view: &WellView) {
    let (cell, fps) = (frame.cell, Game::FRAMES_PER_SECOND as u16);
    let countdown = view.game.countdown_frames();
    if countdown > 0 {
        let left = f32::from((countdown - 1) % fps + 1) / f32::from(fps);
        let radius = if canvas.look.reduced_motion {
            2.6
        } else {
            3.6 - 1.5 * left * left
        };
        let ring = frame.rect(5.0 - radius, 10.0 - radius, 2.0 * radius, 2.0 * radius);
        canvas.outline(
            ring,
            radius * cell,
            0.12 * cell,
            frame.accent.gamma_multiply(left),
        );
        let digit = Text::bold(3.2 * cell, theme::TEXT).centered();
        canvas.text(
            frame.at(5.0, 10.1),
            &countdown.div_ceil(fps).to_string(),
            &digit,
        );
    }
    if let Some((verdict, color)) = &view.banner {
        let row = if countdown > 0 { 15.0 } else { 11.0 };
        canvas.panel(
            frame.rect(0.0, row, 10.0, 2.4),
            0.0,
            theme::INK.gamma_multiply(0.9),
        );
        for edge in [row, row + 2.34] {
            canvas.panel(frame.rect(0.0, edge, 10.0, 0.06), 0.0, *color);
        }
        canvas.text(
            frame.at(5.0, row + 1.22),
            verdict,
            &Text::caption(1.05 * cell, *color).centered(),
        );
    }
}
