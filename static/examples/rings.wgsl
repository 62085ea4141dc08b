override rings: f32 = 6.0;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@group(0) @binding(0) var<uniform> tint: vec4f;

// One triangle that covers the picture.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> Varyings {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Varyings(vec4f(uv * 2.0 - 1.0, 0.0, 1.0), uv);
}

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    let radius = length(in.uv - 0.5);
    let band = smoothstep(0.3, 0.7, abs(fract(radius * rings) * 2.0 - 1.0));
    return vec4f(mix(vec3f(in.uv, 0.5), tint.rgb, band), 1.0);
}
