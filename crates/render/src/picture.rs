//! One frame's drawing, recorded so that another thread can wait for the GPU.

use egui::{
    ClippedPrimitive, Context, PlatformOutput, Pos2, RawInput, Rect, TexturesDelta, Ui, vec2,
};

use crate::canvas::{Canvas, Look};
use crate::quad::Quad;
use crate::theme;

/// The backdrop's ripples repeat after this long: `RIPPLES_PER_SECOND` in `backdrop.wgsl`.
const RIPPLE_SECONDS: f64 = 8.0;

/// Everything that one frame draws, ready to hand to a renderer on any thread.
pub struct Picture {
    pub size_px: [u32; 2],
    pub(crate) pixels_per_point: f32,
    /// How far the backdrop's ripples have spread.
    pub(crate) ripple_seconds: f32,
    pub(crate) quads: Vec<Quad>,
    pub(crate) meshes: Vec<ClippedPrimitive>,
    pub(crate) textures: TexturesDelta,
}

impl Picture {
    /// Runs one pass of `draw`, scaled so that any size of target shows the whole design.
    pub fn draw(
        context: &Context,
        mut input: RawInput,
        size_px: [u32; 2],
        look: Look,
        mut draw: impl FnMut(&mut Ui, &mut Canvas),
    ) -> (Self, PlatformOutput) {
        let pixels_per_point = theme::pixels_per_point(size_px);
        let size = vec2(size_px[0] as f32, size_px[1] as f32) / pixels_per_point;
        input.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, size));
        let viewport = input.viewports.entry(input.viewport_id).or_default();
        viewport.native_pixels_per_point = Some(pixels_per_point);

        // The remainder is small, and so keeps its precision as an `f32`.
        let ripple_seconds = match input.time {
            Some(seconds) if !look.reduced_motion => (seconds % RIPPLE_SECONDS) as f32,
            _ => 0.0,
        };

        let mut quads = Vec::new();
        let output = context.run_ui(input, |ui| {
            let mut canvas = Canvas::new(ui.painter().clone(), look, pixels_per_point);
            draw(ui, &mut canvas);
            quads = canvas.into_quads();
        });

        let picture = Self {
            size_px,
            pixels_per_point,
            ripple_seconds,
            quads,
            meshes: context.tessellate(output.shapes, pixels_per_point),
            textures: output.textures_delta,
        };
        (picture, output.platform_output)
    }

    /// One for the backdrop, one for all the shapes, and one for each run of text and menus.
    pub fn draw_calls(&self) -> usize {
        2 + self.meshes.len()
    }
}

impl Drop for Picture {
    /// egui objects to dropping texture changes, but a picture that is never rendered, as when the
    /// window closes, has no use for them.
    fn drop(&mut self) {
        self.textures.clear();
    }
}
