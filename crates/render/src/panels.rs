//! What stands around a well: hold, the queue, the figures, the name and the keys.

use egui::Rect;
use twinwell_sim::Mode;

use crate::{Canvas, Text, WellView, stage::Frame, theme};

pub(crate) fn draw(canvas: &mut Canvas, frame: &Frame, view: &WellView) {
    let (player, cell) = (view.player(), frame.cell);
    titled_box(canvas, frame, frame.rect(-5.3, 16.24, 4.2, 3.9), "HOLD");
    if let Some(piece) = player.hold() {
        canvas.piece(
            frame.at(-3.2, 17.8),
            0.84 * cell,
            piece,
            (!player.can_hold()).then_some(theme::LINE),
        );
    }
    titled_box(canvas, frame, frame.rect(10.55, 6.24, 4.2, 13.9), "NEXT");
    for (index, &piece) in player.previews().iter().enumerate() {
        canvas.piece(
            frame.at(12.65, 17.8 - 2.5 * index as f32),
            0.84 * cell,
            piece,
            None,
        );
    }

    for (index, (label, value)) in view.figures.iter().rev().enumerate() {
        let row = 0.4 + 2.0 * index as f32;
        canvas.text(
            frame.at(-1.2, row + 0.88),
            label,
            &Text::caption(0.48 * cell, theme::MUTED).right(),
        );
        let size = (7.2 / value.len() as f32).min(1.0);
        canvas.figures(
            frame.at(-1.2, row),
            value,
            &Text::bold(size * cell, theme::TEXT).right(),
        );
    }
    draw_name(canvas, frame, view);
    for (index, (label, light)) in view.keys.iter().flatten().enumerate() {
        let key = frame.rect(
            10.55 + 2.15 * (index % 2) as f32,
            4.36 - 1.5 * (index / 2) as f32,
            2.05,
            1.36,
        );
        canvas.panel(
            key,
            0.25 * cell,
            theme::PANEL.lerp_to_gamma(frame.accent, *light),
        );
        canvas.outline(
            key,
            0.25 * cell,
            0.04 * cell,
            theme::LINE.gamma_multiply(0.6),
        );
        let ink = if *light > 0.5 {
            theme::INK
        } else {
            theme::MUTED
        };
        canvas.text(key.center(), label, &Text::bold(0.5 * cell, ink).centered());
    }
}

fn titled_box(canvas: &mut Canvas, frame: &Frame, rect: Rect, title: &str) {
    let cell = frame.cell;
    canvas.panel(rect, 0.3 * cell, theme::INK.gamma_multiply(0.72));
    canvas.outline(
        rect,
        0.3 * cell,
        0.04 * cell,
        theme::LINE.gamma_multiply(0.8),
    );
    let at = rect.center_top() + egui::vec2(0.0, 0.62 * cell);
    canvas.text(
        at,
        title,
        &Text::caption(0.5 * cell, theme::MUTED).centered(),
    );
}

/// With a light for each round that the duel needs, while they fit.
fn draw_name(canvas: &mut Canvas, frame: &Frame, view: &WellView) {
    let (cell, needed) = (frame.cell, view.setup.first_to);
    let lights = if view.setup.mode == Mode::Duel && needed <= 7 {
        needed
    } else {
        0
    };
    let width = (10.4 - 0.7 * f32::from(lights)) * cell;
    canvas.text(
        frame.at(-0.6, -1.1),
        &view.name,
        &Text::bold(0.85 * cell, frame.accent).within(width, 1),
    );
    for round in 0..lights {
        let light = frame.rect(10.25 - 0.7 * f32::from(lights - round), -1.36, 0.5, 0.5);
        if round < view.player().rounds() {
            canvas.glow(light, 0.4 * cell, frame.accent.gamma_multiply(0.5));
            canvas.panel(light, cell, frame.accent);
        } else {
            canvas.outline(light, cell, 0.07 * cell, theme::LINE);
        }
    }
}
