// What both shaders know about the target. It is put in front of each by `src/lib.rs`.
//
// Colours are sRGB-encoded throughout, as the text renderer's are.

struct Screen {
    size_px: vec2f,
    pixels_per_point: f32,
    // The backdrop's clock.
    seconds: f32,
}

@group(0) @binding(0) var<uniform> screen: Screen;
