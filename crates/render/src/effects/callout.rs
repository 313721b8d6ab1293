//! The words beside a well that name a clear or a new level, such as "T-SPIN DOUBLE".

use egui::Color32;
use twinwell_sim::{Happening, Lock, Spin};

use super::effect::{Effect, LONGEST_SECONDS};
use crate::canvas::Canvas;
use crate::text::Text;
use crate::theme;
use crate::well_grid::WellGrid;

const RIGHT: f32 = -1.2;
const FIRST_LINE_Y: f32 = 15.2;
/// From a line's lower edge to the middle of the next.
const LINE_GAP: f32 = 0.55;
/// It slides in from this far to the left.
const SLIDE: f32 = 0.7;
/// The higher this is, the sooner the slide is over.
const SLIDE_EASING_POWER: i32 = 16;
/// It fades out over this last share of its time.
const FADING_SHARE: f32 = 0.25;

const LEVEL_SIZE: f32 = 0.9;
const SPIN_SIZE: f32 = 0.8;
const CLEAR_SIZE: f32 = 1.0;
const BACK_TO_BACK_SIZE: f32 = 0.58;
const COMBO_SIZE: f32 = 0.75;
const ALL_CLEAR_SIZE: f32 = 0.8;

struct Line {
    text: String,
    size: f32,
    color: Color32,
}

/// Each callout replaces the one before it. `effects` are one well's, oldest first.
pub(super) fn draw_newest<'a>(
    canvas: &mut Canvas,
    grid: &WellGrid,
    effects: impl DoubleEndedIterator<Item = &'a Effect>,
    now: f64,
) {
    for effect in effects.rev() {
        let lines = lines(&effect.what);
        if lines.is_empty() {
            continue;
        }
        if let Some(remaining) = effect.remaining(now, LONGEST_SECONDS) {
            draw_lines(canvas, grid, &lines, remaining);
        }
        return;
    }
}

fn draw_lines(canvas: &mut Canvas, grid: &WellGrid, lines: &[Line], remaining: f32) {
    let opacity = (remaining / FADING_SHARE).min(1.0);
    let mut x = RIGHT;
    if !canvas.look.reduced_motion {
        x -= SLIDE * remaining.powi(SLIDE_EASING_POWER);
    }

    let mut y = FIRST_LINE_Y;
    for line in lines {
        let style = Text::bold(grid.points(line.size), line.color.gamma_multiply(opacity)).right();
        canvas.text(grid.at(x, y), &line.text, &style);
        y -= line.size / 2.0 + LINE_GAP;
    }
}

/// Empty for an event that has no callout.
fn lines(what: &Happening) -> Vec<Line> {
    match what {
        Happening::Locked(lock) => lock_lines(lock),
        Happening::LevelUp(level) => {
            vec![Line {
                text: format!("LEVEL {level}"),
                size: LEVEL_SIZE,
                color: theme::GOOD,
            }]
        }
        _ => Vec::new(),
    }
}

fn lock_lines(lock: &Lock) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut add = |text: &str, size, color| {
        let text = text.into();
        lines.push(Line { text, size, color });
    };

    if lock.spin != Spin::None {
        let name = if lock.spin == Spin::Mini {
            "MINI SPIN"
        } else {
            "T-SPIN"
        };
        add(name, SPIN_SIZE, theme::piece(lock.placement.piece));
    }
    if let Some(name) = clear_name(lock.cleared_rows.count_ones()) {
        add(name, CLEAR_SIZE, theme::TEXT);
    }
    if lock.back_to_back {
        add("BACK-TO-BACK", BACK_TO_BACK_SIZE, theme::EMBER);
    }
    // Players count a combo from its second clear.
    if lock.combo > 1 {
        add(
            &format!("{} COMBO", lock.combo - 1),
            COMBO_SIZE,
            theme::TIDE,
        );
    }
    if lock.perfect_clear {
        add("ALL CLEAR", ALL_CLEAR_SIZE, theme::GOOD);
    }
    lines
}

fn clear_name(rows: u32) -> Option<&'static str> {
    match rows {
        0 => None,
        1 => Some("SINGLE"),
        2 => Some("DOUBLE"),
        3 => Some("TRIPLE"),
        _ => Some("QUAD"),
    }
}
