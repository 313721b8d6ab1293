//! The palette and the type.

use std::sync::Arc;

use egui::{Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Vec2};
use twinwell_sim::{Cell, Piece};

pub const INK: Color32 = Color32::from_rgb(5, 10, 19);
pub const PANEL: Color32 = Color32::from_rgb(13, 24, 40);
pub const LINE: Color32 = Color32::from_rgb(58, 84, 112);
pub const MUTED: Color32 = Color32::from_rgb(140, 163, 186);
pub const TEXT: Color32 = Color32::from_rgb(236, 244, 250);
pub const EMBER: Color32 = Color32::from_rgb(255, 178, 92);
pub const TIDE: Color32 = Color32::from_rgb(84, 214, 232);
pub const DANGER: Color32 = Color32::from_rgb(255, 84, 104);
pub const GOOD: Color32 = Color32::from_rgb(132, 226, 140);
/// The left well's colour, and the right's.
pub const SIDES: [Color32; 2] = [EMBER, TIDE];

/// Screens are laid out for at least this many points, whatever the window's size.
const DESIGN_SIZE: Vec2 = Vec2::new(1100.0, 720.0);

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

pub fn regular(size: f32) -> FontId {
    FontId::new(size, FontFamily::Proportional)
}

/// Takes the monospace family's place, which nothing here needs.
pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Monospace)
}

pub fn pixels_per_point(size_px: [u32; 2]) -> f32 {
    (size_px[0] as f32 / DESIGN_SIZE.x)
        .min(size_px[1] as f32 / DESIGN_SIZE.y)
        .max(0.1)
}

/// An egui context with our type and colours.
pub fn context() -> Context {
    let mut fonts = FontDefinitions::default();
    for (family, name, bytes) in [
        (
            FontFamily::Proportional,
            "Exo 2",
            &include_bytes!("../fonts/Exo2-Medium.ttf")[..],
        ),
        (
            FontFamily::Monospace,
            "Exo 2 Bold",
            include_bytes!("../fonts/Exo2-Bold.ttf"),
        ),
    ] {
        fonts
            .font_data
            .insert(name.into(), Arc::new(FontData::from_static(bytes)));
        fonts.families.insert(family, vec![name.into()]);
    }
    let context = Context::default();
    context.set_fonts(fonts);
    crate::fallback_glyphs::install(&context);
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        style.visuals.selection.bg_fill = LINE;
        style.visuals.text_cursor.stroke.color = EMBER;
        style.visuals.override_text_color = Some(TEXT);
    });
    context
}
