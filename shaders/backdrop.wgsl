// The backdrop: dark water, with ripples that spread from two points at the bottom of the screen.
//
// Lengths are in screen heights, from the screen's middle, with y down.

const DEEP = vec3f(0.020, 0.035, 0.070);
const SHALLOW = vec3f(0.040, 0.085, 0.140);

const LEFT_SOURCE = vec2f(-0.52, 0.50);
const LEFT_COLOR = vec3f(1.35, 0.55, 0.20);
const RIGHT_SOURCE = vec2f(0.52, 0.50);
const RIGHT_COLOR = vec3f(0.22, 0.80, 0.90);
const LIGHT_GAIN = 1.25;

// How many rings lie within one screen height of their source.
const RINGS = 11.0;
// Its inverse is `RIPPLE_SECONDS` in the renderer's `picture.rs`.
const RIPPLES_PER_SECOND = 0.125;
// How fast the light dies away from its source.
const FALLOFF = 9.0;
const TROUGH_LIGHT = 0.11;
const CREST_LIGHT = 0.07;

// The steps of the R2 sequence, which spreads noise evenly over the pixels.
const DITHER_STEPS = vec2f(0.7548777, 0.5698403);

// One triangle that covers the screen.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// How much of a source's light there is at this offset from it.
fn ripples(offset: vec2f) -> f32 {
    let radius = length(offset);
    // The square root sets the rings further apart as they spread.
    let phase = fract(sqrt(radius) * RINGS - screen.seconds * RIPPLES_PER_SECOND);
    let wave = abs(phase - 0.5) * 2.0;
    // Powers of the wave leave only a thin crest.
    let crest = wave * wave * wave * wave;
    let reach = 1.0 / (1.0 + FALLOFF * radius * radius);
    return reach * (TROUGH_LIGHT + CREST_LIGHT * crest * crest);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = (pixel.xy - screen.size_px / 2.0) / screen.size_px.y;
    let water = mix(SHALLOW, DEEP, pixel.y / screen.size_px.y);
    let left = LEFT_COLOR * ripples(at - LEFT_SOURCE) * LIGHT_GAIN;
    let right = RIGHT_COLOR * ripples(at - RIGHT_SOURCE) * LIGHT_GAIN;
    let color = water + (left + right);

    // A gradient this gentle would show bands, so add up to half a level of noise.
    let dither = fract(dot(pixel.xy, DITHER_STEPS)) - 0.5;
    return vec4f(color + dither / 255.0, 1.0);
}
