//! What screens draw with: rounded boxes, light, blocks and text. Lengths are in egui's points,
//! with y down.

use egui::{Color32, Painter, Pos2, Rect, Vec2, vec2};
use twinwell_sim::{Cell, Piece, Placement};

use crate::quad::{Quad, Shape};
use crate::text::Text;
use crate::theme;

/// Enough for most frames, so that the list seldom grows.
const USUAL_QUADS: usize = 1024;
/// In pixels. Keeps a length that rounding left just under a whole pixel from losing that pixel.
const SNAP_TOLERANCE: f32 = 1e-3;

// As shares of the shape's size.
pub(crate) const BLOCK_RADIUS: f32 = 0.16;
const BLOCK_GAP: f32 = 0.04;
const SHARD_RADIUS: f32 = 0.2;

// For `Canvas::figures`, as shares of the font's size.
const DIGIT_WIDTH: f32 = 0.6;
const PUNCTUATION_WIDTH: f32 = 0.27;
const LINE_HEIGHT: f32 = 1.2;

/// The player's choices about how things look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// A mark on each piece's blocks, so that colour is not needed to tell them apart.
    pub patterns: bool,
    pub reduced_motion: bool,
}

/// Shapes are drawn in order, and all text and egui painting goes on top of them.
pub struct Canvas {
    quads: Vec<Quad>,
    pub painter: Painter,
    pub look: Look,
    pixels_per_point: f32,
}

impl Canvas {
    pub(crate) fn new(painter: Painter, look: Look, pixels_per_point: f32) -> Self {
        Self {
            quads: Vec::with_capacity(USUAL_QUADS),
            painter,
            look,
            pixels_per_point,
        }
    }

    pub(crate) fn into_quads(self) -> Vec<Quad> {
        self.quads
    }

    /// Rounds down to whole pixels, so that edges stay sharp at any scale.
    pub fn snap(&self, points: f32) -> f32 {
        (points * self.pixels_per_point + SNAP_TOLERANCE).floor() / self.pixels_per_point
    }

    /// A filled box with corners of this radius.
    pub fn panel(&mut self, rect: Rect, radius: f32, color: Color32) {
        let radians = 0.0;
        self.push(Shape::Panel { radius, radians }, rect, color);
    }

    /// The line lies inside `rect`.
    pub fn outline(&mut self, rect: Rect, radius: f32, width: f32, color: Color32) {
        self.push(Shape::Outline { radius, width }, rect, color);
    }

    /// Light that fills `rect` and dies away over `reach`. It only adds to what is under it.
    pub fn glow(&mut self, rect: Rect, reach: f32, color: Color32) {
        self.push(Shape::Glow { reach }, rect, color);
    }

    /// Solid at the bottom and clear at the top.
    pub fn fade(&mut self, rect: Rect, color: Color32) {
        self.push(Shape::Fade, rect, color);
    }

    /// Faint columns, with a dot at each corner of a cell that is `step` wide.
    pub fn grid(&mut self, rect: Rect, step: f32, color: Color32) {
        self.push(Shape::Grid { step }, rect, color);
    }

    /// A small square, turned about its centre.
    pub fn shard(&mut self, center: Pos2, size: f32, radians: f32, color: Color32) {
        let square = Rect::from_center_size(center, Vec2::splat(size));
        let radius = size * SHARD_RADIUS;
        self.push(Shape::Panel { radius, radians }, square, color);
    }

    /// `tint` replaces the cell's own colour, as for a stack that is out.
    pub fn block(&mut self, square: Rect, cell: Cell, tint: Option<Color32>) {
        let mark = match cell {
            Cell::Piece(piece) if self.look.patterns => piece as u8 + 1,
            _ => 0,
        };
        let color = tint.unwrap_or(theme::cell(cell));

        let size = square.width();
        let one_pixel = 1.0 / self.pixels_per_point;
        let gap = self.snap(size * BLOCK_GAP).max(one_pixel);
        let tile = Rect::from_min_max(square.min + Vec2::splat(gap), square.max);
        let radius = size * BLOCK_RADIUS;
        self.push(Shape::Block { radius, mark }, tile, color);
    }

    /// A whole piece as it spawns, centred, with blocks of this size.
    pub fn piece(&mut self, center: Pos2, size: f32, piece: Piece, tint: Option<Color32>) {
        let size = self.snap(size);
        let top_lefts = Placement::spawn(piece)
            .cells()
            .map(|(x, y)| Pos2::new(x.into(), (-y).into()) * size);
        let shift = center - Rect::from_points(&top_lefts).center() - Vec2::splat(size / 2.0);
        let shift = vec2(self.snap(shift.x), self.snap(shift.y));

        for top_left in top_lefts {
            let square = Rect::from_min_size(top_left + shift, Vec2::splat(size));
            self.block(square, Cell::Piece(piece), tint);
        }
    }

    /// Returns the box that the text fills.
    pub fn text(&mut self, at: Pos2, text: &str, style: &Text) -> Rect {
        let galley = self.painter.layout_job(style.layout_job(text));
        let rect = style.anchor.anchor_size(at, galley.size());
        let origin = rect.min - galley.rect.min.to_vec2();
        self.painter.galley(origin, galley, style.color);
        rect
    }

    /// A short word, dark on a coloured pill.
    pub fn tag(&mut self, center: Pos2, word: &str, size: f32, color: Color32) {
        let style = Text::caption(size, theme::INK).centered();
        let width = self.measure(word, &style).x + 1.3 * size;
        let pill = Rect::from_center_size(center, Vec2::new(width, 1.7 * size));
        self.painter.rect_filled(pill, size, color);
        self.text(center, word, &style);
    }

    pub fn measure(&self, text: &str, style: &Text) -> Vec2 {
        self.painter.layout_job(style.layout_job(text)).size()
    }

    /// Text whose digits are all one width, so that a running number does not jitter.
    pub fn figures(&mut self, at: Pos2, text: &str, style: &Text) {
        let width = |letter: char| match letter {
            '.' | ':' | ',' => style.font.size * PUNCTUATION_WIDTH,
            _ => style.font.size * DIGIT_WIDTH,
        };
        let size = vec2(text.chars().map(width).sum(), style.font.size * LINE_HEIGHT);
        let centered = style.clone().centered();

        let mut pen = style.anchor.anchor_size(at, size).left_center();
        for letter in text.chars() {
            let center = pen + vec2(width(letter) / 2.0, 0.0);
            self.text(center, letter.encode_utf8(&mut [0; 4]), &centered);
            pen.x += width(letter);
        }
    }

    #[inline]
    fn push(&mut self, shape: Shape, rect: Rect, color: Color32) {
        self.quads.push(Quad::new(shape, rect, color));
    }
}
