// Shadertoy code, as it is. Drag in the picture to move the centre.
vec3 palette(float t) {
    return 0.5 + 0.5 * cos(6.2832 * (t + vec3(0.0, 0.33, 0.67)));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 centre = iMouse.x > 0.0 ? iMouse.xy : 0.5 * iResolution.xy;
    vec2 p = (fragCoord - centre) / iResolution.y;
    float wave = sin(14.0 * length(p) - 2.0 * iTime);
    wave += sin(7.0 * p.x + iTime) * cos(5.0 * p.y);
    fragColor = vec4(palette(0.25 * wave + 0.1 * iTime), 1.0);
}
