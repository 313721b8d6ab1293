//! Letters that our typeface lacks, as in many players' names, come from the system's fonts.

#[cfg(not(target_family = "wasm"))]
pub(crate) fn install(context: &egui::Context) {
    use std::sync::{Arc, LazyLock};

    use egui_system_font_provider::SystemFontProvider;

    static FONTS: LazyLock<Arc<SystemFontProvider>> = LazyLock::new(Arc::default);
    context.add_font_provider(FONTS.clone());
}

#[cfg(target_family = "wasm")]
pub(crate) fn install(context: &egui::Context) {
    context.add_glyph_rasterizer(egui::GlyphRasterizer::new("browser", drawn_by_the_browser));
}

/// A page cannot read font files, but it can draw with them.
#[cfg(target_family = "wasm")]
fn drawn_by_the_browser(wanted: &egui::GlyphRasterizerRequest) -> Option<egui::RasterizedGlyph> {
    use web_sys::{OffscreenCanvas, OffscreenCanvasRenderingContext2d, wasm_bindgen::JsCast};

    // Room for a wide cluster, with its pen a quarter of an em in and its baseline 1.25 down.
    let em = wanted.font_size_px.clamp(1.0, 160.0);
    let (size, origin) = (
        [2.5 * em, 1.75 * em].map(|it| it as u32),
        egui::vec2(0.25, 1.25) * em,
    );
    let canvas = OffscreenCanvas::new(size[0], size[1]).ok()?;
    let pen: OffscreenCanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    let weight = if *wanted.family == crate::theme::bold(em).family {
        700
    } else {
        500
    };
    pen.set_font(&format!("{weight} {em}px system-ui, sans-serif"));
    pen.set_fill_style_str("white");
    let origin = origin.round();
    pen.fill_text(
        wanted.cluster,
        (origin.x + wanted.subpixel_offset_px).into(),
        origin.y.into(),
    )
    .ok()?;
    let pixels = pen
        .get_image_data(0.0, 0.0, size[0].into(), size[1].into())
        .ok()?
        .data();
    let bitmap = egui::GlyphBitmap {
        image: egui::ColorImage::from_rgba_unmultiplied(size.map(|it| it as usize), &pixels),
        offset_px: -origin,
        is_color: egui::has_emoji_presentation(wanted.cluster),
    };
    let advance_px = pen.measure_text(wanted.cluster).ok()?.width() as f32;
    Some(egui::RasterizedGlyph { bitmap, advance_px })
}
