// Every shape but text: one instance each, shaded from its distance to a rounded box.

const PANEL = 0u;
const BLOCK = 1u;
const GLOW = 2u;
const FADE = 3u;
const GRID = 4u;

struct Quad {
    // Centre and half size, in points.
    @location(0) bounds: vec4f,
    @location(1) color: vec4f,
    // Corner radius, a value that depends on the kind, and the angle.
    @location(2) shape: vec3f,
    @location(3) kind: u32,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
    // Half size, corner radius and the kind's value, in pixels.
    @location(2) @interpolate(flat, either) shape: vec4f,
    @location(3) @interpolate(flat, either) kind: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Quad) -> Fragment {
    let scale = screen.pixels_per_point;
    let half_size = quad.bounds.zw * scale;
    let value = quad.shape.y * select(scale, 1.0, quad.kind == BLOCK);
    let margin = 1.0 + select(0.0, value, quad.kind == GLOW);
    let offset = (vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0) * (half_size + margin);
    let turn = vec2f(cos(quad.shape.z), sin(quad.shape.z));
    let pixel = quad.bounds.xy * scale + offset.x * turn + offset.y * vec2f(-turn.y, turn.x);
    let clip = pixel / screen.size_px * 2.0 - 1.0;
    let radius = min(quad.shape.x * scale, min(half_size.x, half_size.y));
    return Fragment(vec4f(clip.x, -clip.y, 0.0, 1.0), offset, quad.color, vec4f(half_size, radius, value), quad.kind);
}

fn box_distance(offset: vec2f, half_size: vec2f, radius: f32) -> f32 {
    let corner = abs(offset) - half_size + radius;
    return length(max(corner, vec2f(0.0))) + min(max(corner.x, corner.y), 0.0) - radius;
}

fn cover(distance_px: f32) -> f32 {
    return saturate(0.5 - distance_px);
}

// One mark for each piece, for players who cannot tell the colours apart. `at` runs from -1 to 1.
fn mark_distance(at: vec2f, mark: u32) -> f32 {
    let far = abs(at);
    let square = max(far.x, far.y);
    switch mark {
        case 1u: { return max(far.y - 0.15, far.x - 0.58); }
        case 2u: { return abs(length(at) - 0.42) - 0.12; }
        case 3u: { return max(min(far.x, far.y) - 0.13, square - 0.58); }
        case 4u: { return max(abs(at.x + at.y) * 0.7 - 0.14, square - 0.52); }
        case 5u: { return max(abs(far.x - far.y) * 0.7 - 0.12, square - 0.48); }
        case 6u: { return length(at) - 0.34; }
        default: { return max(far.x * 0.87 - at.y * 0.5 - 0.24, at.y - 0.40); }
    }
}

// A glazed tile: lit from above, with a bright rim and a sunken pool in its middle.
fn block(color: vec3f, offset: vec2f, half_size: f32, edge_px: f32, mark: u32) -> vec3f {
    let at = offset / half_size;
    var shade = color * (0.93 - 0.13 * at.y);
    let rim = cover(-edge_px - max(1.0, half_size * 0.11));
    shade = mix(shade, mix(color * 0.62, mix(color, vec3f(1.0), 0.55), saturate(0.45 - 0.62 * at.y - 0.16 * at.x)), rim);
    if mark > 0u {
        return mix(shade, color * 0.16, cover(mark_distance(at, mark) * half_size));
    }
    let pool = cover(box_distance(offset, vec2f(half_size * 0.50), half_size * 0.22));
    return mix(shade, mix(color * 0.74, mix(color, vec3f(1.0), 0.22), saturate(0.45 + at.y)), pool * 0.85);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let half_size = in.shape.xy;
    let value = in.shape.w;
    let edge_px = box_distance(in.offset, half_size, in.shape.z);
    var color = in.color.rgb;
    var alpha = in.color.a * cover(edge_px);
    switch in.kind {
        case BLOCK: {
            color = block(color, in.offset, half_size.x, edge_px, u32(value));
        }
        case GLOW: {
            // No alpha, so that light adds up.
            let near = 1.0 - saturate(edge_px / value);
            return vec4f(color * in.color.a * near * near * near, 0.0);
        }
        case FADE: {
            let down = saturate(0.5 + 0.5 * in.offset.y / half_size.y);
            alpha *= down * down;
        }
        case GRID: {
            let to_line = abs(fract((in.offset + half_size) / value + 0.5) - 0.5) * value;
            let dot_px = length(to_line) - max(1.0, value * 0.045);
            alpha *= max(cover(dot_px), 0.22 * cover(to_line.x - 0.4)) * cover(edge_px + 2.0);
        }
        default: {
            // A panel with a value is an outline of that width.
            alpha *= select(1.0, cover(-edge_px - max(value, 1.0)), value > 0.0);
        }
    }
    return vec4f(color * alpha, alpha);
}
