//! The palette, the fonts and the scale that every screen shares.

use egui::{Color32, Context, Vec2};
use twinwell_sim::{Cell, Piece};

pub use crate::text::fonts::{bold, regular};
use crate::text::{fallback_glyphs, fonts};

/// The darkest blue: inside a well, and text on a light ground.
pub const INK: Color32 = Color32::from_rgb(5, 10, 19);
/// The ground of cards and keys.
pub const PANEL: Color32 = Color32::from_rgb(13, 24, 40);
/// Borders, grids, and what is switched off.
pub const LINE: Color32 = Color32::from_rgb(58, 84, 112);
/// Labels and other lesser text.
pub const MUTED: Color32 = Color32::from_rgb(140, 163, 186);
pub const TEXT: Color32 = Color32::from_rgb(236, 244, 250);
/// Orange: the first accent.
pub const EMBER: Color32 = Color32::from_rgb(255, 178, 92);
/// Cyan: the second accent.
pub const TIDE: Color32 = Color32::from_rgb(84, 214, 232);
pub const DANGER: Color32 = Color32::from_rgb(255, 84, 104);
pub const GOOD: Color32 = Color32::from_rgb(132, 226, 140);
/// The blocks of a player who is out.
pub(crate) const KNOCKED_OUT: Color32 = Color32::from_rgb(58, 70, 88);
/// The left well's colour, and the right's.
pub const SIDES: [Color32; 2] = [EMBER, TIDE];

/// Screens are laid out for at least this many points, whatever the window's size.
const DESIGN_SIZE: Vec2 = Vec2::new(1100.0, 720.0);
/// Keeps the scale above zero for a window that has no size.
const MIN_PIXELS_PER_POINT: f32 = 0.1;

pub fn piece(piece: Piece) -> Color32 {
    match piece {
        Piece::I => Color32::from_rgb(88, 226, 212),
        Piece::O => Color32::from_rgb(250, 214, 104),
        Piece::T => Color32::from_rgb(198, 134, 248),
        Piece::S => Color32::from_rgb(150, 220, 98),
        Piece::Z => Color32::from_rgb(250, 106, 132),
        Piece::J => Color32::from_rgb(104, 142, 250),
        Piece::L => Color32::from_rgb(252, 152, 84),
    }
}

pub fn cell(cell: Cell) -> Color32 {
    match cell {
        Cell::Piece(kind) => piece(kind),
        Cell::Garbage => Color32::from_rgb(98, 114, 136),
    }
}

/// The largest scale at which a target of this size holds the whole design.
pub fn pixels_per_point(size_px: [u32; 2]) -> f32 {
    let across = size_px[0] as f32 / DESIGN_SIZE.x;
    let down = size_px[1] as f32 / DESIGN_SIZE.y;
    across.min(down).max(MIN_PIXELS_PER_POINT)
}

/// An egui context with our fonts and colours.
pub fn context() -> Context {
    let context = Context::default();
    context.set_fonts(fonts::definitions());
    fallback_glyphs::install(&context);

    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        style.visuals.selection.bg_fill = LINE;
        style.visuals.text_cursor.stroke.color = EMBER;
        style.visuals.override_text_color = Some(TEXT);
    });
    context
}
