//! A shape as the GPU reads it. Every shape is a rectangle that `shaders/quads.wgsl` shades, so
//! one draw call covers them all.

use bytemuck::{Pod, Zeroable};
use egui::{Color32, Rect};

/// How a rectangle is shaded. Lengths are in points.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// Filled, and turned clockwise about its centre.
    Panel {
        radius: f32,
        radians: f32,
    },
    Outline {
        radius: f32,
        width: f32,
    },
    /// `mark` picks the pattern on its face; 0 is none.
    Block {
        radius: f32,
        mark: u8,
    },
    Glow {
        reach: f32,
    },
    Fade,
    Grid {
        step: f32,
    },
}

/// These have the same numbers in the shader.
mod kind {
    pub(super) const PANEL: u32 = 0;
    pub(super) const BLOCK: u32 = 1;
    pub(super) const GLOW: u32 = 2;
    pub(super) const FADE: u32 = 3;
    pub(super) const GRID: u32 = 4;
}

/// The shader's `Quad`, field for field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quad {
    center: [f32; 2],
    half_size: [f32; 2],
    color: [u8; 4],
    radius: f32,
    /// An outline's width, a block's mark, a glow's reach or a grid's step.
    parameter: f32,
    radians: f32,
    kind: u32,
}

impl Quad {
    pub(crate) const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x2,
            1 => Float32x2,
            2 => Unorm8x4,
            3 => Float32,
            4 => Float32,
            5 => Float32,
            6 => Uint32,
        ],
    };

    #[inline]
    pub(crate) fn new(shape: Shape, rect: Rect, color: Color32) -> Self {
        let panel = Self {
            center: rect.center().into(),
            half_size: (rect.size() / 2.0).into(),
            color: color.to_srgba_unmultiplied(),
            radius: 0.0,
            parameter: 0.0,
            radians: 0.0,
            kind: kind::PANEL,
        };
        match shape {
            Shape::Panel { radius, radians } => Self {
                radius,
                radians,
                ..panel
            },
            Shape::Outline { radius, width } => Self {
                radius,
                parameter: width,
                ..panel
            },
            Shape::Block { radius, mark } => Self {
                kind: kind::BLOCK,
                radius,
                parameter: mark.into(),
                ..panel
            },
            Shape::Glow { reach } => Self {
                kind: kind::GLOW,
                radius: reach,
                parameter: reach,
                ..panel
            },
            Shape::Fade => Self {
                kind: kind::FADE,
                ..panel
            },
            Shape::Grid { step } => Self {
                kind: kind::GRID,
                parameter: step,
                ..panel
            },
        }
    }
}
