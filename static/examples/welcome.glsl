// This runs once for every pixel.
void mainImage(out vec4 color, vec2 pixel) {
  float petals = 5.0;
  float rings = 14.0;

  vec2 p = 2.0 * pixel / iResolution.xy - 1.0;
  float ripple = sin(petals * atan(p.y, p.x));
  float t = length(p) * (rings + 2.0 * ripple);

  vec3 tint = vec3(0.0, 0.9, 1.7);
  color.rgb = 0.5 + 0.5 * cos(t - iTime + tint);
  color.a = 1.0;
}
