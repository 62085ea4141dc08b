// This runs once for every pixel.
void mainImage(out vec4 color, vec2 xy) {
  float petals = 5.0;
  float rings = 14.0;

  vec2 p = 2.0 * xy / iResolution.xy - 1.0;
  float angle = petals * atan(p.y, p.x);
  float bend = rings + 2.0 * sin(angle);
  float t = length(p) * bend - iTime;

  vec3 tint = vec3(0.0, 0.9, 1.7);
  color.rgb = 0.5 + 0.5 * cos(t + tint);
  color.a = 1.0;
}
