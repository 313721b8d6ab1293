//! A replay as an animated GIF.
//!
//! The whole animation has one palette, and each picture holds only the pixels that changed. Both
//! keep the file small and free of flicker.

use std::{io::Write, ops::Range};

use anyhow::Result;
use color_quant::NeuQuant;
use twinwell_scene::ReplayImages;

use crate::output::progress_bar;

/// A GIF counts time in hundredths of a second, and three frames are exactly five of them.
const FRAMES_PER_PICTURE: usize = 3;
const PICTURE_CENTISECONDS: u16 = 5;
/// The last picture stays longer, before the animation starts again.
const LAST_PICTURE_CENTISECONDS: u16 = 120;

/// The last index of the palette. The colours take those before it.
const TRANSPARENT: u8 = 255;
/// How many pictures the palette is chosen from.
const SAMPLED_PICTURES: u32 = 6;
/// Most pixels are dark backdrop. So the palette is chosen from every bright pixel, but only from
/// one in so many of the others.
const DARK_PIXEL_STEP: usize = 23;
/// A pixel is bright if one of its channels is above this.
const BRIGHT_LEVEL: u8 = 96;
/// NeuQuant learns from one in so many of the sampled pixels.
const LEARNING_STEP: i32 = 2;
/// Colours that agree in this many high bits of each channel share a palette index.
const CHANNEL_BITS: u32 = 7;

type Rgba = [u8; 4];

pub(super) fn write_gif(
    images: &mut ReplayImages,
    frames: Range<u32>,
    out: impl Write,
) -> Result<()> {
    let mut palette = Palette::choose(images, &frames)?;
    let [width, height] = images.size_px().map(|side| side as u16);
    let mut encoder = gif::Encoder::new(out, width, height, &palette.to_rgb())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;

    let mut on_screen = vec![TRANSPARENT; usize::from(width) * usize::from(height)];
    let before_last = frames.clone().step_by(FRAMES_PER_PICTURE);
    let bar = progress_bar(before_last.len() as u64 + 1, "Drawing");
    for frame in bar.wrap_iter(before_last.chain([frames.end])) {
        let image = images.image(frame)?;
        let changes = changed_pixels(pixels(&image.rgba), &mut on_screen, &mut palette);
        let mut picture =
            gif::Frame::from_indexed_pixels(width, height, changes, Some(TRANSPARENT));
        picture.delay = if frame == frames.end {
            LAST_PICTURE_CENTISECONDS
        } else {
            PICTURE_CENTISECONDS
        };
        encoder.write_frame(&picture)?;
    }
    // Dropping the encoder would also end the file, but would hide an error.
    encoder.into_inner()?;
    Ok(())
}

fn pixels(rgba: &[u8]) -> &[Rgba] {
    rgba.as_chunks().0
}

/// Each pixel's palette index, or [`TRANSPARENT`] where `on_screen` has that index already.
/// It brings `on_screen` up to date.
fn changed_pixels(pixels: &[Rgba], on_screen: &mut [u8], palette: &mut Palette) -> Vec<u8> {
    let mut changes = vec![TRANSPARENT; pixels.len()];
    for ((pixel, shown), change) in pixels.iter().zip(on_screen).zip(&mut changes) {
        let index = palette.index_of(pixel);
        if index != *shown {
            *shown = index;
            *change = index;
        }
    }
    changes
}

struct Palette {
    quantizer: NeuQuant,
    /// The nearest index for each colour, or [`TRANSPARENT`] until that has been searched for.
    nearest: Vec<u8>,
}

impl Palette {
    /// Chooses the colours from pictures that are spread evenly over `frames`.
    fn choose(images: &mut ReplayImages, frames: &Range<u32>) -> Result<Self> {
        let mut samples = Vec::new();
        for picture in 0..SAMPLED_PICTURES {
            let offset = frames.len() as u32 * picture / (SAMPLED_PICTURES - 1);
            let image = images.image(frames.start + offset)?;
            for (position, pixel) in pixels(&image.rgba).iter().enumerate() {
                let is_bright = pixel[..3].iter().any(|&channel| channel > BRIGHT_LEVEL);
                if is_bright || position % DARK_PIXEL_STEP == 0 {
                    samples.extend_from_slice(pixel);
                }
            }
        }
        Ok(Self {
            quantizer: NeuQuant::new(LEARNING_STEP, TRANSPARENT.into(), &samples),
            nearest: vec![TRANSPARENT; 1 << (3 * CHANNEL_BITS)],
        })
    }

    /// Red, green and blue for each index, with black for the transparent one.
    fn to_rgb(&self) -> Vec<u8> {
        let mut rgb = self.quantizer.color_map_rgb();
        rgb.extend([0; 3]);
        rgb
    }

    fn index_of(&mut self, pixel: &Rgba) -> u8 {
        let mut key = 0;
        for &channel in &pixel[..3] {
            key = (key << CHANNEL_BITS) | usize::from(channel >> (u8::BITS - CHANNEL_BITS));
        }
        let index = &mut self.nearest[key];
        if *index == TRANSPARENT {
            *index = self.quantizer.index_of(pixel) as u8;
        }
        *index
    }
}
