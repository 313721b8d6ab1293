// Every shape but text. Each is one instance of a rectangle, and each of its pixels is shaded from
// its signed distance to a rounded box: negative inside, and positive outside.

// The kinds of shape. They have the same numbers in the renderer's `quad.rs`.
const PANEL = 0u;
const BLOCK = 1u;
const GLOW = 2u;
const FADE = 3u;
const GRID = 4u;

// The mark on each piece's blocks, in the order of `Piece`.
const NO_MARK = 0u;
const BAR = 1u;
const RING = 2u;
const PLUS = 3u;
const SLASH = 4u;
const CROSS = 5u;
const DOT = 6u;

const WHITE = vec3f(1.0);

// As shares of half a block's size.
const RIM_WIDTH = 0.11;
const HOLLOW_HALF_SIZE = 0.50;
const HOLLOW_RADIUS = 0.22;

// As a share of the grid's step.
const GRID_DOT_RADIUS = 0.045;
const GRID_LINE_HALF_WIDTH_PX = 0.4;
const GRID_LINE_OPACITY = 0.22;
// Nothing is drawn this near to the grid's edge.
const GRID_MARGIN_PX = 2.0;

// Lengths are in points.
struct Quad {
    @location(0) center: vec2f,
    @location(1) half_size: vec2f,
    @location(2) color: vec4f,
    @location(3) radius: f32,
    // An outline's width, a block's mark, a glow's reach or a grid's step.
    @location(4) parameter: f32,
    @location(5) radians: f32,
    @location(6) kind: u32,
}

// Lengths are in pixels.
struct Fragment {
    @builtin(position) position: vec4f,
    // From the shape's centre, along its own axes.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) @interpolate(flat, either) half_size: vec2f,
    @location(3) @interpolate(flat, either) radius: f32,
    @location(4) @interpolate(flat, either) parameter: f32,
    @location(5) @interpolate(flat, either) kind: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Quad) -> Fragment {
    let scale = screen.pixels_per_point;
    let half_size = quad.half_size * scale;
    let radius = min(quad.radius * scale, min(half_size.x, half_size.y));
    // Every parameter is a length, but for a block's mark.
    let parameter = quad.parameter * select(scale, 1.0, quad.kind == BLOCK);

    // The rectangle is a pixel larger than its shape for a soft edge, and more for a glow.
    let margin = 1.0 + select(0.0, parameter, quad.kind == GLOW);
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let offset = corner * (half_size + margin);

    let x_axis = vec2f(cos(quad.radians), sin(quad.radians));
    let y_axis = vec2f(-x_axis.y, x_axis.x);
    let pixel = quad.center * scale + offset.x * x_axis + offset.y * y_axis;
    let clip = pixel / screen.size_px * 2.0 - 1.0;
    let position = vec4f(clip.x, -clip.y, 0.0, 1.0);
    return Fragment(position, offset, quad.color, half_size, radius, parameter, quad.kind);
}

fn box_distance(offset: vec2f, half_size: vec2f, radius: f32) -> f32 {
    let corner = abs(offset) - half_size + radius;
    return length(max(corner, vec2f(0.0))) + min(max(corner.x, corner.y), 0.0) - radius;
}

// How much of a pixel a shape covers, at this signed distance from the shape's edge.
fn coverage(distance_px: f32) -> f32 {
    return saturate(0.5 - distance_px);
}

// The signed distance to a mark, which tells the pieces apart without colour. `at` runs from -1 to
// 1 across the block. A `max` cuts one shape to the bounds of another.
fn mark_distance(at: vec2f, mark: u32) -> f32 {
    let far = abs(at);
    let square = max(far.x, far.y);
    switch mark {
        case BAR: { return max(far.y - 0.15, far.x - 0.58); }
        case RING: { return abs(length(at) - 0.42) - 0.12; }
        case PLUS: { return max(min(far.x, far.y) - 0.13, square - 0.58); }
        case SLASH: { return max(abs(at.x + at.y) * 0.7 - 0.14, square - 0.52); }
        case CROSS: { return max(abs(far.x - far.y) * 0.7 - 0.12, square - 0.48); }
        case DOT: { return length(at) - 0.34; }
        // A triangle.
        default: { return max(far.x * 0.87 - at.y * 0.5 - 0.24, at.y - 0.40); }
    }
}

// A glazed tile, lit from above. It has a raised rim, and a mark or a hollow in its middle.
fn block(color: vec3f, offset: vec2f, half_size: f32, edge_px: f32, mark: u32) -> vec3f {
    let at = offset / half_size;
    let face = color * (0.93 - 0.13 * at.y);

    // The rim catches the light at its top left.
    let rim_light = saturate(0.45 - 0.62 * at.y - 0.16 * at.x);
    let rim_color = mix(color * 0.62, mix(color, WHITE, 0.55), rim_light);
    let rim = coverage(-edge_px - max(1.0, half_size * RIM_WIDTH));
    let tile = mix(face, rim_color, rim);

    if mark != NO_MARK {
        let mark_color = color * 0.16;
        return mix(tile, mark_color, coverage(mark_distance(at, mark) * half_size));
    }

    // The hollow catches it at its bottom.
    let hollow_light = saturate(0.45 + at.y);
    let hollow_color = mix(color * 0.74, mix(color, WHITE, 0.22), hollow_light);
    let hollow_size = vec2f(half_size * HOLLOW_HALF_SIZE);
    let hollow = coverage(box_distance(offset, hollow_size, half_size * HOLLOW_RADIUS));
    return mix(tile, hollow_color, hollow * 0.85);
}

// A dot at each corner of a cell, and a faint line between columns.
fn grid_opacity(from_corner: vec2f, step_px: f32, edge_px: f32) -> f32 {
    let to_line = abs(fract(from_corner / step_px + 0.5) - 0.5) * step_px;
    let dots = coverage(length(to_line) - max(1.0, step_px * GRID_DOT_RADIUS));
    let lines = GRID_LINE_OPACITY * coverage(to_line.x - GRID_LINE_HALF_WIDTH_PX);
    return max(dots, lines) * coverage(edge_px + GRID_MARGIN_PX);
}

// Returns a colour that is premultiplied by its alpha.
@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let edge_px = box_distance(in.offset, in.half_size, in.radius);
    var color = in.color.rgb;
    var alpha = in.color.a * coverage(edge_px);
    switch in.kind {
        case BLOCK: {
            color = block(color, in.offset, in.half_size.x, edge_px, u32(in.parameter));
        }
        case GLOW: {
            // With no alpha it hides nothing, so that light adds up.
            let near = 1.0 - saturate(edge_px / in.parameter);
            return vec4f(color * in.color.a * near * near * near, 0.0);
        }
        case FADE: {
            let down = saturate(0.5 + 0.5 * in.offset.y / in.half_size.y);
            alpha *= down * down;
        }
        case GRID: {
            alpha *= grid_opacity(in.offset + in.half_size, in.parameter, edge_px);
        }
        default: {
            // A panel with a parameter is an outline of that width, and at least a pixel.
            let outline = coverage(-edge_px - max(in.parameter, 1.0));
            alpha *= select(1.0, outline, in.parameter > 0.0);
        }
    }
    return vec4f(color * alpha, alpha);
}
