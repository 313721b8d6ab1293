//! Drawing with no window, for exports and tests. It uses the window's renderer, so that they show
//! just what a player sees.

use anyhow::{Context, Result, ensure};

use super::image::Image;
use super::renderer::Renderer;
use super::resources::writable_buffer;
use crate::picture::Picture;

const PIXEL_BYTES: u32 = 4;

/// A renderer that draws into memory.
pub struct Offscreen {
    pub renderer: Renderer,
    pub texture: wgpu::Texture,
    /// The CPU cannot read a texture, so each image is copied here first.
    readback: wgpu::Buffer,
}

impl Offscreen {
    pub fn new([width, height]: [u32; 2]) -> Result<Self> {
        ensure!(
            width > 0 && height > 0,
            "an image of {width}x{height} has no pixels"
        );
        let options = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let renderer = pollster::block_on(Renderer::new(&wgpu::Instance::new(options), None))?;
        let largest = renderer.device.limits().max_texture_dimension_2d;
        ensure!(
            width.max(height) <= largest,
            "this graphics adapter draws at most {largest} pixels a side"
        );

        let texture = renderer.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: renderer.format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let bytes = u64::from(padded_row_bytes(width)) * u64::from(height);
        let readback = writable_buffer(&renderer.device, bytes, wgpu::BufferUsages::MAP_READ);
        Ok(Self {
            renderer,
            texture,
            readback,
        })
    }

    pub fn size_px(&self) -> [u32; 2] {
        [self.texture.width(), self.texture.height()]
    }

    /// Draws the picture, and waits for its pixels.
    pub fn capture(&mut self, picture: Picture) -> Result<Image> {
        let target = self.texture.create_view(&Default::default());
        self.renderer.render(picture, &target);
        self.copy_to_readback();
        Ok(Image {
            size_px: self.size_px(),
            rgba: self.read_pixels()?,
        })
    }

    fn copy_to_readback(&self) {
        let destination = wgpu::TexelCopyBufferInfo {
            buffer: &self.readback,
            layout: wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(padded_row_bytes(self.texture.width())),
                ..Default::default()
            },
        };
        let mut encoder = self
            .renderer
            .device
            .create_command_encoder(&Default::default());
        let source = self.texture.as_image_copy();
        encoder.copy_texture_to_buffer(source, destination, self.texture.size());
        self.renderer.queue.submit([encoder.finish()]);
    }

    fn read_pixels(&self) -> Result<Vec<u8>> {
        // If this fails then so does `get_mapped_range`, but without the cause.
        self.readback.map_async(wgpu::MapMode::Read, .., |mapped| {
            if let Err(error) = mapped {
                tracing::error!("graphics: {error}");
            }
        });
        self.renderer
            .device
            .poll(wgpu::PollType::wait_indefinitely())
            .context("the graphics device stopped")?;
        let mapped = self
            .readback
            .get_mapped_range(..)
            .context("cannot read the image back")?;

        let width = self.texture.width();
        let mut rgba = Vec::with_capacity(mapped.len());
        for row in mapped.chunks(padded_row_bytes(width) as usize) {
            rgba.extend_from_slice(&row[..(PIXEL_BYTES * width) as usize]);
        }
        drop(mapped);
        self.readback.unmap();
        Ok(rgba)
    }
}

fn padded_row_bytes(width: u32) -> u32 {
    (PIXEL_BYTES * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

#[test]
fn an_image_with_no_pixels_is_refused() {
    let error = Offscreen::new([0, 720]).err().expect("it is refused");
    assert_eq!(error.to_string(), "an image of 0x720 has no pixels");
}
