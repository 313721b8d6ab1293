// Shared by every shader. Colours are sRGB-encoded throughout, as the text renderer's are.

struct Screen {
    size_px: vec2f,
    pixels_per_point: f32,
    seconds: f32,
}

@group(0) @binding(0) var<uniform> screen: Screen;
