use anyhow::{Context, Result, ensure};

use crate::{Picture, Renderer, gpu::buffer};

/// The window's renderer, drawing into memory.
pub struct Offscreen {
    pub renderer: Renderer,
    pub texture: wgpu::Texture,
    readback: wgpu::Buffer,
}

/// Opaque pixels, four bytes each, from the top left.
pub struct Image {
    pub size_px: [u32; 2],
    pub rgba: Vec<u8>,
}

impl Offscreen {
    pub fn new([width, height]: [u32; 2]) -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let renderer = pollster::block_on(Renderer::new(&instance, None))?;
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
        let readback = buffer(&renderer.device, bytes, wgpu::BufferUsages::MAP_READ);
        Ok(Self {
            renderer,
            texture,
            readback,
        })
    }

    pub fn size_px(&self) -> [u32; 2] {
        [self.texture.width(), self.texture.height()]
    }

    pub fn capture(&mut self, picture: Picture) -> Result<Image> {
        self.renderer
            .render(picture, &self.texture.create_view(&Default::default()));
        let (width, Renderer { device, queue, .. }) = (self.texture.width(), &self.renderer);
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(padded_row_bytes(width)),
            ..Default::default()
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let into = wgpu::TexelCopyBufferInfo {
            buffer: &self.readback,
            layout,
        };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), into, self.texture.size());
        queue.submit([encoder.finish()]);

        self.readback.map_async(wgpu::MapMode::Read, .., |_| {});
        device
            .poll(wgpu::PollType::wait_indefinitely())
            .context("the graphics device stopped")?;
        let mut rgba = Vec::new();
        let mapped = self
            .readback
            .get_mapped_range(..)
            .context("cannot read the image back")?;
        for row in mapped.chunks(padded_row_bytes(width) as usize) {
            rgba.extend_from_slice(&row[..4 * width as usize]);
        }
        drop(mapped);
        self.readback.unmap();
        Ok(Image {
            size_px: self.size_px(),
            rgba,
        })
    }
}

fn padded_row_bytes(width: u32) -> u32 {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Image {
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size_px[0], self.size_px[1]);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.rgba)?;
        writer.finish()?;
        Ok(file)
    }
}
