//! The buffers and pipelines that our two shaders need, made once for each device.

use bytemuck::{Pod, Zeroable};
use wgpu::{BufferUsages, Device, TextureFormat};

use crate::quad::Quad;

/// The `Screen` of `shaders/screen.wgsl`, field for field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ScreenUniform {
    pub(super) size_px: [f32; 2],
    pub(super) pixels_per_point: f32,
    pub(super) seconds: f32,
}

pub(super) struct Pipelines {
    /// Holds one `ScreenUniform`.
    pub(super) screen: wgpu::Buffer,
    /// Gives `screen` to both shaders.
    pub(super) bindings: wgpu::BindGroup,
    pub(super) backdrop: wgpu::RenderPipeline,
    pub(super) quads: wgpu::RenderPipeline,
}

/// What differs between the two pipelines.
struct Shader<'a> {
    source: &'a str,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    blend: Option<wgpu::BlendState>,
}

impl Pipelines {
    pub(super) fn new(device: &Device, format: TextureFormat) -> Self {
        let layout = screen_layout(device);
        let screen_bytes = size_of::<ScreenUniform>() as u64;
        let screen = writable_buffer(device, screen_bytes, BufferUsages::UNIFORM);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("screen"),
            layout: &layout,
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: screen.as_entire_binding(),
            }],
        });

        let backdrop = Shader {
            source: twinwell_shaders::BACKDROP,
            buffers: &[],
            blend: None,
        };
        let quads = Shader {
            source: twinwell_shaders::QUADS,
            buffers: &[Some(Quad::LAYOUT)],
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        };
        Self {
            screen,
            bindings,
            backdrop: pipeline(device, &layout, format, backdrop),
            quads: pipeline(device, &layout, format, quads),
        }
    }
}

/// A buffer for `usage`, which can also be copied into.
pub(super) fn writable_buffer(device: &Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

fn screen_layout(device: &Device) -> wgpu::BindGroupLayout {
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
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
    })
}

fn pipeline(
    device: &Device,
    bindings: &wgpu::BindGroupLayout,
    format: TextureFormat,
    shader: Shader,
) -> wgpu::RenderPipeline {
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(shader.source.into()),
    });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(bindings)],
        ..Default::default()
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            buffers: shader.buffers,
            compilation_options: Default::default(),
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            targets: &[Some(wgpu::ColorTargetState {
                format,
                blend: shader.blend,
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
