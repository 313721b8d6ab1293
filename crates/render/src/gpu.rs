use anyhow::{Context, Result};
use wgpu::{BufferUsages, TextureFormat};

use crate::{Picture, canvas::Quad};

const NO_ADAPTER: &str = "no graphics adapter was found: Twinwell draws with Vulkan, Metal, \
    DirectX 12 or OpenGL. Install your GPU's driver, or a software one (on Debian and Ubuntu, \
    mesa-vulkan-drivers)";

/// Draws pictures into textures of one format.
pub struct Renderer {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub format: TextureFormat,
    screen: wgpu::Buffer,
    bindings: wgpu::BindGroup,
    backdrop: wgpu::RenderPipeline,
    quads: wgpu::RenderPipeline,
    instances: wgpu::Buffer,
    text: egui_wgpu::Renderer,
}

impl Renderer {
    /// For this surface, or else for images.
    pub async fn new(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self> {
        let wanted = wgpu::RequestAdapterOptions {
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = instance
            .request_adapter(&wanted)
            .await
            .ok()
            .context(NO_ADAPTER)?;
        tracing::debug!("drawing with {:?}", adapter.get_info());
        let required_limits =
            wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let needs = wgpu::DeviceDescriptor {
            required_limits,
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&needs)
            .await
            .context("cannot open the graphics device")?;
        // The default handler panics, even when the cause is a lost device that can be replaced.
        device.on_uncaptured_error(std::sync::Arc::new(|error| {
            tracing::error!("graphics: {error}")
        }));

        // Our colours are already encoded, so an sRGB target would encode them twice.
        let offered = surface.map(|surface| surface.get_capabilities(&adapter).formats);
        let offered = offered.unwrap_or(vec![TextureFormat::Rgba8Unorm]);
        let plain = offered
            .iter()
            .find(|it| matches!(it, TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm));
        let format = plain
            .or(offered.first())
            .context(NO_ADAPTER)?
            .remove_srgb_suffix();

        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("screen"),
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            }],
        });
        let screen = buffer(&device, 16, BufferUsages::UNIFORM);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("screen"),
            layout: &layout,
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: screen.as_entire_binding(),
            }],
        });
        let instance_layout = wgpu::VertexBufferLayout {
            array_stride: size_of::<Quad>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Unorm8x4, 2 => Float32x3, 3 => Uint32],
        };
        Ok(Self {
            backdrop: pipeline(&device, &layout, format, twinwell_shaders::BACKDROP, None),
            quads: pipeline(
                &device,
                &layout,
                format,
                twinwell_shaders::QUADS,
                Some(instance_layout),
            ),
            instances: buffer(&device, 64 << 10, BufferUsages::VERTEX),
            text: egui_wgpu::Renderer::new(&device, format, Default::default()),
            adapter,
            device,
            queue,
            format,
            screen,
            bindings,
        })
    }

    /// Every picture of an egui context must come here or to [`skip`](Self::skip), in order,
    /// since each carries the glyphs that are new.
    pub fn render(&mut self, mut picture: Picture, target: &wgpu::TextureView) {
        self.update_textures(&mut picture);
        let [width, height] = picture.size_px.map(|pixels| pixels as f32);
        let screen = [width, height, picture.pixels_per_point, picture.seconds];
        self.queue
            .write_buffer(&self.screen, 0, bytemuck::cast_slice(&screen));
        let instances: &[u8] = bytemuck::cast_slice(&picture.quads);
        if instances.len() as u64 > self.instances.size() {
            self.instances = buffer(
                &self.device,
                2 * instances.len() as u64,
                BufferUsages::VERTEX,
            );
        }
        self.queue.write_buffer(&self.instances, 0, instances);

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: picture.size_px,
            pixels_per_point: picture.pixels_per_point,
        };
        self.text.update_buffers(
            &self.device,
            &self.queue,
            &mut encoder,
            &picture.meshes,
            &screen,
        );
        let attachment = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations::default(),
        };
        let pass = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&pass).forget_lifetime();
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_pipeline(&self.backdrop);
        pass.draw(0..3, 0..1);
        pass.set_pipeline(&self.quads);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        pass.draw(0..4, 0..picture.quads.len() as u32);
        self.text.render(&mut pass, &picture.meshes, &screen);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        picture
            .textures
            .free
            .iter()
            .for_each(|id| self.text.free_texture(id));
    }

    /// Takes a picture's new glyphs without drawing it.
    pub fn skip(&mut self, mut picture: Picture) {
        self.update_textures(&mut picture);
        self.queue.submit([]);
    }

    fn update_textures(&mut self, picture: &mut Picture) {
        for (id, deltas) in picture.textures.set.drain() {
            deltas.iter().for_each(|delta| {
                self.text
                    .update_texture(&self.device, &self.queue, id, delta)
            });
        }
    }
}

pub(crate) fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

fn pipeline(
    device: &wgpu::Device,
    bindings: &wgpu::BindGroupLayout,
    format: TextureFormat,
    source: &str,
    instances: Option<wgpu::VertexBufferLayout>,
) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source,
    });
    let layout = wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(bindings)],
        ..Default::default()
    };
    let blend = instances
        .is_some()
        .then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let buffers: Vec<_> = instances.into_iter().map(Some).collect();
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            buffers: &buffers,
            compilation_options: Default::default(),
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            targets: &[Some(wgpu::ColorTargetState {
                format,
                blend,
                write_mask: wgpu::ColorWrites::ALL,
            })],
            compilation_options: Default::default(),
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
