// Dark water, with ripples that spread from two wells and cross between them.

const DEEP = vec3f(0.020, 0.035, 0.070);
const SHALLOW = vec3f(0.040, 0.085, 0.140);
const WARM = vec3f(1.35, 0.55, 0.20);
const COOL = vec3f(0.22, 0.80, 0.90);

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn ripples(offset: vec2f) -> f32 {
    let radius = length(offset);
    let phase = abs(fract(sqrt(radius) * 11.0 - screen.seconds * 0.125) - 0.5) * 2.0;
    let crest = phase * phase * phase * phase;
    let reach = 1.0 / (1.0 + 9.0 * radius * radius);
    return reach * (0.11 + 0.07 * crest * crest);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = (pixel.xy - screen.size_px / 2.0) / screen.size_px.y;
    var color = mix(SHALLOW, DEEP, pixel.y / screen.size_px.y);
    color += WARM * ripples(at - vec2f(-0.52, 0.50)) * 1.25 + COOL * ripples(at - vec2f(0.52, 0.50)) * 1.25;
    // Breaks up the bands of so gentle a gradient.
    let dither = fract(dot(pixel.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return vec4f(color + dither / 255.0, 1.0);
}
