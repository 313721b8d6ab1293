//! A picture in memory. It stands in for Bevy's renderer, which takes far longer to build.

use std::convert::Infallible;

use bevy_ecs::resource::Resource;
use embedded_graphics::{
    mono_font::{MonoTextStyle, iso_8859_1::FONT_9X18},
    pixelcolor::Rgb888,
    prelude::*,
    primitives::{Circle, Line, PrimitiveStyle, Rectangle, Triangle},
    text::Text,
};
use rapier2d::math::{Pose, Vector};

const PIXELS_A_METRE: f32 = 28.0;
const LINE_HEIGHT: i32 = 20;

/// Shapes are placed in metres from the middle, with y upwards. Colours are `0xRRGGBB`.
#[derive(Resource)]
pub struct Canvas {
    pixels: Vec<u32>,
}

impl Canvas {
    pub const SIDE: usize = 680;
    pub(crate) const LINES: i32 = Self::SIDE as i32 / LINE_HEIGHT;

    /// Row by row, from the top.
    pub fn pixels(&self) -> &[u32] {
        &self.pixels
    }

    pub(crate) fn fill(&mut self, colour: u32) {
        self.pixels.fill(colour);
    }

    pub(crate) fn disc(&mut self, middle: Vector, radius: f32, colour: u32) {
        let style = PrimitiveStyle::with_fill(rgb(colour));
        let Ok(()) = circle(middle, radius).into_styled(style).draw(self);
    }

    pub(crate) fn ring(&mut self, middle: Vector, radius: f32, colour: u32) {
        let style = PrimitiveStyle::with_stroke(rgb(colour), 2);
        let Ok(()) = circle(middle, radius).into_styled(style).draw(self);
    }

    pub(crate) fn square(&mut self, pose: Pose, side: f32, colour: u32) {
        let [a, b, c, d] = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|corner| point(pose * (side * Vector::from(corner))));
        let style = PrimitiveStyle::with_fill(rgb(colour));
        for half in [Triangle::new(a, b, c), Triangle::new(a, c, d)] {
            let Ok(()) = half.into_styled(style).draw(self);
        }
    }

    /// A bar along the bottom edge, from the left.
    pub(crate) fn progress(&mut self, fraction: f32, colour: u32) {
        let side = Self::SIDE as i32;
        let end = Point::new((fraction * side as f32) as i32, side - 3);
        let style = PrimitiveStyle::with_stroke(rgb(colour), 6);
        let bar = Line::new(Point::new(0, side - 3), end);
        let Ok(()) = bar.into_styled(style).draw(self);
    }

    /// `line` counts from the top.
    pub(crate) fn text(&mut self, line: i32, text: &str, colour: u32) {
        let start = Point::new(12, (line + 1) * LINE_HEIGHT);
        let style = MonoTextStyle::new(&FONT_9X18, rgb(colour));
        let Ok(_) = Text::new(text, start, style).draw(self);
    }
}

impl Default for Canvas {
    fn default() -> Self {
        let pixels = vec![0; Self::SIDE * Self::SIDE];
        Self { pixels }
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new_equal(Self::SIDE as u32)
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(point, colour) in pixels {
            self.fill_solid(&Rectangle::new(point, Size::new_equal(1)), colour)?;
        }
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, colour: Rgb888) -> Result<(), Infallible> {
        let area = area.intersection(&self.bounding_box());
        if area.is_zero_sized() {
            return Ok(());
        }
        for row in area.rows() {
            let start = row as usize * Self::SIDE + area.top_left.x as usize;
            self.pixels[start..][..area.size.width as usize].fill(colour.into_storage());
        }
        Ok(())
    }
}

fn point(place: Vector) -> Point {
    let offset = (PIXELS_A_METRE * place).round();
    let middle = Canvas::SIDE as i32 / 2;
    Point::new(middle + offset.x as i32, middle - offset.y as i32)
}

fn circle(middle: Vector, radius: f32) -> Circle {
    Circle::with_center(point(middle), (2.0 * radius * PIXELS_A_METRE) as u32)
}

fn rgb(colour: u32) -> Rgb888 {
    let [_, red, green, blue] = colour.to_be_bytes();
    Rgb888::new(red, green, blue)
}
