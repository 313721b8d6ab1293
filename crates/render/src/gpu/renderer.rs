//! Opens the graphics device, and draws each picture in one pass: backdrop, shapes, then text.

use std::sync::Arc;

use anyhow::{Context, Result};
use egui_wgpu::ScreenDescriptor;
use wgpu::{BufferUsages, TextureFormat};

use super::resources::{Pipelines, ScreenUniform, writable_buffer};
use crate::picture::Picture;

const NO_ADAPTER: &str = "no graphics adapter was found: Twinwell draws with Vulkan, Metal, \
    DirectX 12 or OpenGL. Install your GPU's driver, or a software one (on Debian and Ubuntu, \
    mesa-vulkan-drivers)";

const FIRST_QUAD_BUFFER_BYTES: u64 = 64 * 1024;
/// The backdrop is one triangle that covers the screen.
const BACKDROP_VERTICES: u32 = 3;
const QUAD_VERTICES: u32 = 4;

/// Draws pictures into textures of one format.
pub struct Renderer {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub format: TextureFormat,
    pipelines: Pipelines,
    /// Grows to fit the largest picture so far.
    quad_buffer: wgpu::Buffer,
    egui: egui_wgpu::Renderer,
}

impl Renderer {
    /// A renderer for this surface or, with none, for images.
    pub async fn new(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self> {
        let adapter = find_adapter(instance, surface).await?;
        let (device, queue) = open_device(&adapter).await?;
        let format = match surface {
            Some(surface) => choose_format(&surface.get_capabilities(&adapter).formats)?,
            None => TextureFormat::Rgba8Unorm,
        };
        Ok(Self {
            pipelines: Pipelines::new(&device, format),
            quad_buffer: writable_buffer(&device, FIRST_QUAD_BUFFER_BYTES, BufferUsages::VERTEX),
            egui: egui_wgpu::Renderer::new(&device, format, Default::default()),
            adapter,
            device,
            queue,
            format,
        })
    }

    /// Every picture of an egui context must come here or to [`skip`](Self::skip), in order,
    /// since each carries the glyphs that are new.
    pub fn render(&mut self, mut picture: Picture, target: &wgpu::TextureView) {
        self.upload_textures(&mut picture);
        self.upload_screen(&picture);
        self.upload_quads(&picture);

        let screen = ScreenDescriptor {
            size_in_pixels: picture.size_px,
            pixels_per_point: picture.pixels_per_point,
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.egui.update_buffers(
            &self.device,
            &self.queue,
            &mut encoder,
            &picture.meshes,
            &screen,
        );
        self.record_pass(&mut encoder, &picture, &screen, target);
        self.queue.submit([encoder.finish()]);

        for id in &picture.textures.free {
            self.egui.free_texture(id);
        }
    }

    /// Takes a picture's new glyphs without drawing it.
    pub fn skip(&mut self, mut picture: Picture) {
        self.upload_textures(&mut picture);
        self.queue.submit([]);
    }

    fn upload_textures(&mut self, picture: &mut Picture) {
        for (id, deltas) in picture.textures.set.drain() {
            for delta in &deltas {
                self.egui
                    .update_texture(&self.device, &self.queue, id, delta);
            }
        }
    }

    fn upload_screen(&self, picture: &Picture) {
        let screen = ScreenUniform {
            size_px: picture.size_px.map(|pixels| pixels as f32),
            pixels_per_point: picture.pixels_per_point,
            seconds: picture.ripple_seconds,
        };
        self.queue
            .write_buffer(&self.pipelines.screen, 0, bytemuck::bytes_of(&screen));
    }

    fn upload_quads(&mut self, picture: &Picture) {
        let bytes: &[u8] = bytemuck::cast_slice(&picture.quads);
        let needed = bytes.len() as u64;
        if needed > self.quad_buffer.size() {
            self.quad_buffer = writable_buffer(&self.device, 2 * needed, BufferUsages::VERTEX);
        }
        self.queue.write_buffer(&self.quad_buffer, 0, bytes);
    }

    fn record_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        picture: &Picture,
        screen: &ScreenDescriptor,
        target: &wgpu::TextureView,
    ) {
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations::default(),
            })],
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
        pass.set_bind_group(0, &self.pipelines.bindings, &[]);

        pass.set_pipeline(&self.pipelines.backdrop);
        pass.draw(0..BACKDROP_VERTICES, 0..1);

        pass.set_pipeline(&self.pipelines.quads);
        pass.set_vertex_buffer(0, self.quad_buffer.slice(..));
        pass.draw(0..QUAD_VERTICES, 0..picture.quads.len() as u32);

        self.egui.render(&mut pass, &picture.meshes, screen);
    }
}

async fn find_adapter(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter> {
    let options = wgpu::RequestAdapterOptions {
        compatible_surface: surface,
        ..Default::default()
    };
    match instance.request_adapter(&options).await {
        Ok(adapter) => {
            tracing::debug!("drawing with {:?}", adapter.get_info());
            Ok(adapter)
        }
        Err(error) => {
            // wgpu's account of each backend is for the log, not for the player.
            tracing::debug!("no graphics adapter: {error}");
            anyhow::bail!(NO_ADAPTER)
        }
    }
}

/// Asks for no more than WebGL2 offers, so that what draws here also draws in every browser.
async fn open_device(adapter: &wgpu::Adapter) -> Result<(wgpu::Device, wgpu::Queue)> {
    let limits = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
    let descriptor = wgpu::DeviceDescriptor {
        required_limits: limits,
        ..Default::default()
    };
    let (device, queue) = adapter
        .request_device(&descriptor)
        .await
        .context("cannot open the graphics device")?;
    // The default handler panics, even when the cause is a lost device that can be replaced.
    device.on_uncaptured_error(Arc::new(|error| tracing::error!("graphics: {error}")));
    Ok((device, queue))
}

/// Our colours are already sRGB-encoded, so an sRGB format would encode them twice.
fn choose_format(offered: &[TextureFormat]) -> Result<TextureFormat> {
    let plain = offered.iter().find(|format| {
        matches!(
            format,
            TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm
        )
    });
    let format = plain.or(offered.first()).context(NO_ADAPTER)?;
    Ok(format.remove_srgb_suffix())
}
