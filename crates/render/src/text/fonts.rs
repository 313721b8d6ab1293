//! Our typeface, Exo 2, which is built into the program in two weights.

use std::sync::Arc;

use egui::{FontData, FontDefinitions, FontFamily, FontId};

const REGULAR: FontFamily = FontFamily::Proportional;
/// Bold takes the place of egui's monospace family, which nothing here needs.
pub(super) const BOLD: FontFamily = FontFamily::Monospace;

pub fn regular(size: f32) -> FontId {
    FontId::new(size, REGULAR)
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, BOLD)
}

pub(crate) fn definitions() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let mut add = |family, name: &str, file: &'static [u8]| {
        let data = Arc::new(FontData::from_static(file));
        fonts.font_data.insert(name.into(), data);
        fonts.families.insert(family, vec![name.into()]);
    };
    add(
        REGULAR,
        "Exo 2",
        include_bytes!("../../fonts/Exo2-Medium.ttf"),
    );
    add(
        BOLD,
        "Exo 2 Bold",
        include_bytes!("../../fonts/Exo2-Bold.ttf"),
    );
    fonts
}
