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
    context.add_glyph_rasterizer(egui::GlyphRasterizer::new("browser", browser::rasterize));
}

/// A page cannot read the system's font files, but it can draw with them on a canvas.
#[cfg(target_family = "wasm")]
mod browser {
    use egui::{ColorImage, GlyphBitmap, GlyphRasterizerRequest, RasterizedGlyph, Vec2, vec2};
    use web_sys::wasm_bindgen::{JsCast, JsValue};
    use web_sys::{OffscreenCanvas, OffscreenCanvasRenderingContext2d};

    use crate::text::fonts;

    const MAX_FONT_PX: f32 = 160.0;
    /// Room for a wide cluster of letters.
    const CANVAS_EMS: Vec2 = vec2(2.5, 1.75);
    /// Where on the canvas the baseline starts.
    const ORIGIN_EMS: Vec2 = vec2(0.25, 1.25);
    // The CSS weights of our two fonts.
    const REGULAR_WEIGHT: u32 = 500;
    const BOLD_WEIGHT: u32 = 700;

    pub(super) fn rasterize(wanted: &GlyphRasterizerRequest) -> Option<RasterizedGlyph> {
        draw(wanted)
            .inspect_err(|error| tracing::debug!("cannot draw {:?}: {error:?}", wanted.cluster))
            .ok()
    }

    fn draw(wanted: &GlyphRasterizerRequest) -> Result<RasterizedGlyph, JsValue> {
        let em = wanted.font_size_px.clamp(1.0, MAX_FONT_PX);
        let width = (CANVAS_EMS.x * em) as u32;
        let height = (CANVAS_EMS.y * em) as u32;
        let origin = (ORIGIN_EMS * em).round();
        let weight = if *wanted.family == fonts::BOLD {
            BOLD_WEIGHT
        } else {
            REGULAR_WEIGHT
        };

        let context: OffscreenCanvasRenderingContext2d = OffscreenCanvas::new(width, height)?
            .get_context("2d")?
            .ok_or("the canvas has no 2D context")?
            .unchecked_into();
        context.set_font(&format!("{weight} {em}px system-ui, sans-serif"));
        context.set_fill_style_str("white");
        let left = origin.x + wanted.subpixel_offset_px;
        context.fill_text(wanted.cluster, left.into(), origin.y.into())?;

        let drawn = context.get_image_data(0.0, 0.0, width.into(), height.into())?;
        let size = [width as usize, height as usize];
        Ok(RasterizedGlyph {
            bitmap: GlyphBitmap {
                image: ColorImage::from_rgba_unmultiplied(size, &drawn.data()),
                offset_px: -origin,
                is_color: egui::has_emoji_presentation(wanted.cluster),
            },
            advance_px: context.measure_text(wanted.cluster)?.width() as f32,
        })
    }
}
