//! Between directions and the faces of a cube.

/// For each face: the axis that it looks along, and those of its columns and rows, each with a sign.
const FACES: [[(usize, f32); 3]; 6] = [
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, -1.0), (2, 1.0), (1, -1.0)],
    [(1, 1.0), (0, 1.0), (2, 1.0)],
    [(1, -1.0), (0, 1.0), (2, -1.0)],
    [(2, 1.0), (0, 1.0), (1, -1.0)],
    [(2, -1.0), (0, -1.0), (1, -1.0)],
];

/// The face that a direction points at.
pub(super) fn face_of(direction: [f32; 3]) -> usize {
    let [x, y, z] = direction.map(f32::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    2 * axis + usize::from(direction[axis] < 0.0)
}

/// Where a direction meets the plane of a face; the face itself spans 0 to 1.
pub(super) fn project(face: usize, direction: [f32; 3]) -> [f32; 2] {
    let [depth, s, t] = FACES[face].map(|(axis, sign)| direction[axis] * sign);
    [s, t].map(|along| 0.5 * along / depth + 0.5)
}

/// The derivative of [`project`], by the quotient rule, where the direction changes at the rate `slope`.
pub(super) fn slope_on_face(direction: [f32; 3], slope: [f32; 3]) -> [f32; 3] {
    let axes = FACES[face_of(direction)];
    let [depth, s, t] = axes.map(|(axis, sign)| direction[axis] * sign);
    let [depth_slope, s_slope, t_slope] = axes.map(|(axis, sign)| slope[axis] * sign);
    let on_face = |along: f32, along_slope: f32| 0.5 * (along_slope - along / depth * depth_slope) / depth;
    [on_face(s, s_slope), on_face(t, t_slope), 0.0]
}

/// The face and texel that continue `face` at `texel`, which may lie over one of its edges.
pub(super) fn across_edge(face: usize, texel: [i32; 2], size: i32) -> (usize, [i32; 2]) {
    if texel.iter().all(|i| (0..size).contains(i)) {
        return (face, texel);
    }
    // Folding the overhang back along the face's own axis lands on the centre of the neighbour's texel.
    let [s, t] = texel.map(|i| (2.0 * i as f32 + 1.0) / size as f32 - 1.0);
    let overhang = s.abs().max(t.abs()) - 1.0;
    let mut direction = [0.0; 3];
    for ((axis, sign), length) in FACES[face].into_iter().zip([1.0 - overhang, s, t]) {
        direction[axis] = sign * length.clamp(-1.0, 1.0);
    }
    let neighbour = face_of(direction);
    (neighbour, project(neighbour, direction).map(|along| ((along * size as f32) as i32).clamp(0, size - 1)))
}
