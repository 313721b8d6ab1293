use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use egui::{
    Align2, ClippedPrimitive, Color32, Context, FontId, Galley, Painter, PlatformOutput, Pos2,
    RawInput, Rect, TexturesDelta, Ui, Vec2,
    text::{LayoutJob, TextFormat, TextWrapping},
    vec2,
};
use twinwell_sim::{Cell, Piece, Placement};

use crate::{direction::words_in_drawing_order, theme};

/// The player's choices about how things look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// A mark on each piece's blocks, so that colour is not needed to tell them apart.
    pub patterns: bool,
    pub reduced_motion: bool,
}

/// One instance of `quads.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quad {
    bounds: [f32; 4],
    color: [u8; 4],
    shape: [f32; 3],
    kind: u32,
}

#[derive(Clone, Copy)]
enum Kind {
    Panel,
    Block,
    Glow,
    Fade,
    Grid,
}

/// Everything that one frame draws, ready to hand to a renderer on any thread.
pub struct Picture {
    pub size_px: [u32; 2],
    pub(crate) pixels_per_point: f32,
    pub(crate) seconds: f32,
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
        input
            .viewports
            .entry(input.viewport_id)
            .or_default()
            .native_pixels_per_point = Some(pixels_per_point);
        // The ripples repeat every eight seconds, and a small number keeps its precision.
        let seconds = if look.reduced_motion {
            0.0
        } else {
            (input.time.unwrap_or(0.0) % 8.0) as f32
        };
        let mut quads = Vec::new();
        let output = context.run_ui(input, |ui| {
            let painter = ui.painter().clone();
            let mut canvas = Canvas {
                quads: Vec::with_capacity(1024),
                painter,
                look,
                pixels_per_point,
            };
            draw(ui, &mut canvas);
            quads = canvas.quads;
        });
        let meshes = context.tessellate(output.shapes, pixels_per_point);
        let textures = output.textures_delta;
        (
            Self {
                size_px,
                pixels_per_point,
                seconds,
                quads,
                meshes,
                textures,
            },
            output.platform_output,
        )
    }

    /// The backdrop, all the shapes, and one for each run of text and menus.
    pub fn draw_calls(&self) -> usize {
        2 + self.meshes.len()
    }
}

impl Drop for Picture {
    /// A picture that is never rendered, as when the window closes, has no use for its textures.
    fn drop(&mut self) {
        self.textures.clear();
    }
}

/// How a piece of text is set.
#[derive(Clone)]
pub struct Text {
    font: FontId,
    color: Color32,
    anchor: Align2,
    spacing: f32,
    max_width: f32,
    max_rows: usize,
}

impl Text {
    pub fn regular(size: f32, color: Color32) -> Self {
        let (anchor, max_width) = (Align2::LEFT_CENTER, f32::INFINITY);
        Self {
            font: theme::regular(size),
            color,
            anchor,
            spacing: 0.0,
            max_width,
            max_rows: 1,
        }
    }

    pub fn bold(size: f32, color: Color32) -> Self {
        Self {
            font: theme::bold(size),
            ..Self::regular(size, color)
        }
    }

    /// Small spaced capitals, for headings.
    pub fn caption(size: f32, color: Color32) -> Self {
        Self::bold(size, color).spaced(size * 0.12)
    }

    pub fn spaced(self, spacing: f32) -> Self {
        Self { spacing, ..self }
    }

    pub fn anchored(self, anchor: Align2) -> Self {
        Self { anchor, ..self }
    }

    pub fn centered(self) -> Self {
        self.anchored(Align2::CENTER_CENTER)
    }

    pub fn right(self) -> Self {
        self.anchored(Align2::RIGHT_CENTER)
    }

    /// Wraps to so many rows, and then ends in an ellipsis.
    pub fn within(self, max_width: f32, max_rows: usize) -> Self {
        Self {
            max_width,
            max_rows,
            ..self
        }
    }
}

/// Shapes are drawn in order, and all text and egui painting goes on top of them.
pub struct Canvas {
    quads: Vec<Quad>,
    pub painter: Painter,
    pub look: Look,
    pixels_per_point: f32,
}

impl Canvas {
    /// Rounds down to whole pixels, so that edges stay sharp at any scale.
    pub fn snap(&self, points: f32) -> f32 {
        (points * self.pixels_per_point + 1e-3).floor() / self.pixels_per_point
    }

    pub fn panel(&mut self, rect: Rect, radius: f32, color: Color32) {
        self.push(Kind::Panel, rect, color, [radius, 0.0, 0.0]);
    }

    /// The line lies inside `rect`.
    pub fn outline(&mut self, rect: Rect, radius: f32, width: f32, color: Color32) {
        self.push(Kind::Panel, rect, color, [radius, width, 0.0]);
    }

    /// Light that fills `rect` and dies away over `reach`.
    pub fn glow(&mut self, rect: Rect, reach: f32, color: Color32) {
        self.push(Kind::Glow, rect, color, [reach, reach, 0.0]);
    }

    /// Solid at the bottom and clear at the top.
    pub fn fade(&mut self, rect: Rect, color: Color32) {
        self.push(Kind::Fade, rect, color, [0.0; 3]);
    }

    pub fn grid(&mut self, rect: Rect, step: f32, color: Color32) {
        self.push(Kind::Grid, rect, color, [0.0, step, 0.0]);
    }

    pub fn shard(&mut self, center: Pos2, size: f32, angle: f32, color: Color32) {
        self.push(
            Kind::Panel,
            Rect::from_center_size(center, Vec2::splat(size)),
            color,
            [size * 0.2, 0.0, angle],
        );
    }

    /// `tint` replaces the cell's own colour, as for a stack that is out.
    pub fn block(&mut self, square: Rect, cell: Cell, tint: Option<Color32>) {
        let mark = match cell {
            Cell::Piece(piece) if self.look.patterns => piece as u8 + 1,
            _ => 0,
        };
        let (size, color) = (square.width(), tint.unwrap_or(theme::cell(cell)));
        let gap = self.snap(size * 0.04).max(1.0 / self.pixels_per_point);
        let tile = Rect::from_min_max(square.min + Vec2::splat(gap), square.max);
        self.push(Kind::Block, tile, color, [size * 0.16, mark.into(), 0.0]);
    }

    /// A whole piece as it spawns, centred, with blocks of this size.
    pub fn piece(&mut self, center: Pos2, size: f32, piece: Piece, tint: Option<Color32>) {
        let size = self.snap(size);
        let corners = Placement::spawn(piece)
            .cells()
            .map(|(x, y)| Pos2::new(x.into(), (-y).into()) * size);
        let shift = center - Rect::from_points(&corners).center() - Vec2::splat(size / 2.0);
        let shift = vec2(self.snap(shift.x), self.snap(shift.y));
        for corner in corners {
            self.block(
                Rect::from_min_size(corner + shift, Vec2::splat(size)),
                Cell::Piece(piece),
                tint,
            );
        }
    }

    pub fn text(&mut self, at: Pos2, text: &str, style: &Text) -> Rect {
        let galley = self.lay_out(text, style);
        let rect = style.anchor.anchor_size(at, galley.size());
        self.painter
            .galley(rect.min - galley.rect.min.to_vec2(), galley, style.color);
        rect
    }

    pub fn measure(&self, text: &str, style: &Text) -> Vec2 {
        self.lay_out(text, style).size()
    }

    /// Text whose digits are all one width, so that a running number does not jitter.
    pub fn figures(&mut self, at: Pos2, text: &str, style: &Text) {
        let advance =
            |letter: char| style.font.size * if ".:,".contains(letter) { 0.27 } else { 0.6 };
        let size = vec2(text.chars().map(advance).sum(), style.font.size * 1.2);
        let (mut pen, centered) = (
            style.anchor.anchor_size(at, size).left_center(),
            style.clone().centered(),
        );
        for letter in text.chars() {
            self.text(
                pen + vec2(advance(letter) / 2.0, 0.0),
                letter.encode_utf8(&mut [0; 4]),
                &centered,
            );
            pen.x += advance(letter);
        }
    }

    /// Laid out with no colour, so that fading text is still found in egui's cache.
    fn lay_out(&self, text: &str, style: &Text) -> Arc<Galley> {
        let mut format = TextFormat::simple(style.font.clone(), Color32::PLACEHOLDER);
        format.extra_letter_spacing = style.spacing;
        let mut job = LayoutJob::single_section(words_in_drawing_order(text), format);
        job.halign = style.anchor.x();
        job.wrap = TextWrapping {
            max_width: style.max_width,
            max_rows: style.max_rows,
            break_anywhere: style.max_rows == 1,
            ..Default::default()
        };
        self.painter.layout_job(job)
    }

    fn push(&mut self, kind: Kind, rect: Rect, color: Color32, shape: [f32; 3]) {
        let (center, half) = (rect.center(), rect.size() / 2.0);
        let (bounds, color) = (
            [center.x, center.y, half.x, half.y],
            color.to_srgba_unmultiplied(),
        );
        self.quads.push(Quad {
            bounds,
            color,
            shape,
            kind: kind as u32,
        });
    }
}
