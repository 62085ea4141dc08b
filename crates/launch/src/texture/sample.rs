//! Filtered reads of a texture.

use super::{Compare, Filter, TexelType, Texture, Wrap, cube};
use crate::Dim;

/// Where and how to sample.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lookup {
    /// Normalised, but in texels for a rectangle and a direction for a cube. Spare components are ignored.
    pub coord: [f32; 3],
    /// The array element, already rounded; it is clamped to those that exist.
    pub layer: i32,
    /// The level of detail, bias included.
    pub lod: f32,
    /// In texels.
    pub offset: [i32; 3],
    /// What a shadow sampler compares each texel with.
    pub reference: Option<f32>,
}

/// A lookup resolved to one level.
struct Point {
    level: u32,
    /// In texels, with centres at halves. Only the first `axes` count.
    position: [f32; 3],
    axes: usize,
    face: usize,
}

/// Far enough for any real texture, and small enough that offsets cannot overflow.
const FARTHEST_TEXEL: f32 = (1 << 30) as f32;

impl Texture {
    pub const LOD_STEP: f32 = 1.0 / 256.0;

    pub fn sample(&self, lookup: &Lookup) -> [u32; 4] {
        if self.data.is_empty() {
            return [0; 4];
        }
        let lod = self.clamp_lod(lookup.lod);
        if self.is_unfiltered() {
            let point = self.locate(lookup, nearest_level(lod) as u32);
            return self.texel(lookup, &point, point.position.map(texel_index));
        }
        let finer = self.blend(lookup, lod as u32);
        if lod.fract() == 0.0 {
            return finer.map(f32::to_bits);
        }
        let coarser = self.blend(lookup, lod as u32 + 1);
        std::array::from_fn(|i| (finer[i] + (coarser[i] - finer[i]) * lod.fract()).to_bits())
    }

    /// One channel of the four texels that a linear filter would blend, counter-clockwise from the lower left.
    pub fn gather(&self, lookup: &Lookup, channel: usize) -> [u32; 4] {
        if self.data.is_empty() {
            return [0; 4];
        }
        let point = self.locate(lookup, 0);
        let [x, y, z] = point.position.map(|along| texel_index(along - 0.5));
        let channel = if lookup.reference.is_some() { 0 } else { channel % 4 };
        [(0, 1), (1, 1), (1, 0), (0, 0)]
            .map(|(dx, dy)| self.texel(lookup, &point, [x + dx, y + dy, z])[channel])
    }

    /// Visits the position and level of each texel that a sample or a gather reads. Says whether they are of two levels.
    pub fn visit_footprint(
        &self,
        lookup: &Lookup,
        is_gather: bool,
        mut visit: impl FnMut([i32; 3], u32),
    ) -> bool {
        let (lod, is_blended) = (self.clamp_lod(lookup.lod), is_gather || !self.is_unfiltered());
        let levels = if is_blended {
            lod as u32..=lod.ceil() as u32
        } else {
            nearest_level(lod) as u32..=nearest_level(lod) as u32
        };
        for level in levels.clone().filter(|_| !self.data.is_empty()) {
            let (point, size) = (self.locate(lookup, level), self.level_size(level).map(u32::cast_signed));
            let corner =
                point.position.map(|along| texel_index(if is_blended { along - 0.5 } else { along }));
            let layer = if self.array { lookup.layer.clamp(0, self.size[2] as i32) } else { 0 };
            for neighbour in 0..if is_blended { 1 << point.axes } else { 1 } {
                let mut position =
                    [0, 0, if self.dim == Dim::Cube { 6 * layer + point.face as i32 } else { layer }];
                for axis in 0..point.axes {
                    let along = corner[axis]
                        .saturating_add(lookup.offset[axis])
                        .saturating_add(neighbour >> axis & 1);
                    position[axis] = self.wrap.apply(along, size[axis]);
                }
                visit(position, level);
            }
        }
        levels.start() != levels.end()
    }

    /// The level of detail at `coord`, unclamped, from the coordinate's change per pixel in x and y.
    pub fn level_of_detail(&self, coord: [f32; 3], ddx: [f32; 3], ddy: [f32; 3]) -> f32 {
        let squared_texels = |step: [f32; 3]| -> f32 {
            let step = if self.dim == Dim::Cube { cube::slope_on_face(coord, step) } else { step };
            (0..self.axes()).map(|axis| step[axis] * self.texels_per_unit(0, axis)).map(|n| n * n).sum()
        };
        0.5 * libm::log2f(squared_texels(ddx).max(squared_texels(ddy)))
    }

    /// What a query of the level of detail gives, in steps of [`Self::LOD_STEP`]: the level that would be read, and
    /// `lod` itself. Both are finite.
    pub fn query_lod(&self, lod: f32) -> [i32; 2] {
        let clamped = self.clamp_lod(lod);
        let read = if self.is_unfiltered() { nearest_level(clamped) } else { clamped };
        [read, lod].map(|level| ((level / Self::LOD_STEP).round() as i16).into())
    }

    fn is_unfiltered(&self) -> bool {
        self.filter == Filter::Nearest || self.texel_type != TexelType::F32
    }

    /// A level of detail brought within the levels that exist.
    fn clamp_lod(&self, lod: f32) -> f32 {
        if lod > 0.0 { lod.min(self.level_count().saturating_sub(1) as f32) } else { 0.0 }
    }

    fn axes(&self) -> usize {
        if self.dim == Dim::Cube { 2 } else { self.dim.coordinates() }
    }

    pub(super) fn texels_per_unit(&self, level: u32, axis: usize) -> f32 {
        if self.dim == Dim::Rect { 1.0 } else { self.level_size(level)[axis] as f32 }
    }

    fn locate(&self, lookup: &Lookup, level: u32) -> Point {
        let (face, coord) = if self.dim == Dim::Cube {
            let face = cube::face_of(lookup.coord);
            let [s, t] = cube::project(face, lookup.coord).map(|along| along.clamp(0.0, 1f32.next_down()));
            (face, [s, t, 0.0])
        } else {
            (0, lookup.coord)
        };
        let position = std::array::from_fn(|axis| coord[axis] * self.texels_per_unit(level, axis));
        Point { level, position, axes: self.axes(), face }
    }

    /// The weighted sum of the 2, 4 or 8 texels around the lookup.
    fn blend(&self, lookup: &Lookup, level: u32) -> [f32; 4] {
        let point = self.locate(lookup, level);
        let corner = point.position.map(|along| along - 0.5);
        let mut sum = [0.0; 4];
        for neighbour in 0..1 << point.axes {
            let (mut index, mut weight) = (corner.map(texel_index), 1.0);
            for axis in 0..point.axes {
                let beyond = if corner[axis].is_finite() { corner[axis] - corner[axis].floor() } else { 0.0 };
                let is_far = neighbour >> axis & 1 == 1;
                index[axis] += i32::from(is_far);
                weight *= if is_far { beyond } else { 1.0 - beyond };
            }
            if weight != 0.0 {
                let texel = self.texel(lookup, &point, index);
                sum = std::array::from_fn(|i| sum[i] + weight * f32::from_bits(texel[i]));
            }
        }
        sum
    }

    /// One texel after offset, wrapping and the shadow test.
    fn texel(&self, lookup: &Lookup, point: &Point, index: [i32; 3]) -> [u32; 4] {
        let size = self.level_size(point.level).map(u32::cast_signed);
        let layer = if self.array { lookup.layer.min(self.layer_count() as i32 - 1).max(0) } else { 0 };
        if self.dim == Dim::Cube {
            return self.cube_texel(lookup, point, [index[0], index[1]], layer);
        }
        let mut position = [0, 0, layer];
        for axis in 0..point.axes {
            position[axis] = self.wrap.apply(index[axis].saturating_add(lookup.offset[axis]), size[axis]);
        }
        self.tested(lookup, position, point.level)
    }

    /// Filtering runs over a cube's edges; the texel missing at a corner is the mean of the three that meet there.
    fn cube_texel(&self, lookup: &Lookup, point: &Point, [x, y]: [i32; 2], layer: i32) -> [u32; 4] {
        let size = self.level_size(point.level)[0].cast_signed();
        let read = |texel| {
            let (face, [x, y]) = cube::across_edge(point.face, texel, size);
            self.tested(lookup, [x, y, layer * 6 + face as i32], point.level)
        };
        let [inner_x, inner_y] = [x, y].map(|i| i.clamp(0, size - 1));
        if inner_x == x || inner_y == y || self.texel_type != TexelType::F32 {
            return read([x, y]);
        }
        let meeting = [[inner_x, inner_y], [x, inner_y], [inner_x, y]].map(read);
        std::array::from_fn(|i| {
            (meeting.iter().map(|texel| f32::from_bits(texel[i])).sum::<f32>() / 3.0).to_bits()
        })
    }

    fn tested(&self, lookup: &Lookup, position: [i32; 3], level: u32) -> [u32; 4] {
        let texel = self.fetch(position, level, 0).unwrap_or_default();
        let Some(reference) = lookup.reference else { return texel };
        let passed = self.compare.unwrap_or(Compare::Lequal).holds(reference, f32::from_bits(texel[0]));
        [f32::from(passed), f32::from(passed), f32::from(passed), 1.0].map(f32::to_bits)
    }
}

fn nearest_level(lod: f32) -> f32 {
    (lod - 0.5).ceil()
}

fn texel_index(position: f32) -> i32 {
    position.floor().clamp(-FARTHEST_TEXEL, FARTHEST_TEXEL) as i32
}

impl Wrap {
    pub(super) fn apply(self, index: i32, size: i32) -> i32 {
        match self {
            Wrap::Repeat => index.rem_euclid(size),
            Wrap::Clamp => index.clamp(0, size - 1),
            Wrap::Mirror => {
                let folded = index.rem_euclid(2 * size);
                folded.min(2 * size - 1 - folded)
            }
        }
    }
}

impl Compare {
    fn holds(self, reference: f32, texel: f32) -> bool {
        match self {
            Compare::Never => false,
            Compare::Less => reference < texel,
            Compare::Equal => reference == texel,
            Compare::Lequal => reference <= texel,
            Compare::Greater => reference > texel,
            Compare::Notequal => reference != texel,
            Compare::Gequal => reference >= texel,
            Compare::Always => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A texture whose texels hold 0, 1, 2 and so on in every channel.
    fn counting(dim: Dim, size: [u32; 3], levels: u32, filter: Filter) -> Texture {
        let mut texture = Texture { dim, size, filter, levels: Some(levels), ..Texture::default() };
        texture.data =
            (0..texture.words_in_levels(levels)).map(|word| ((word / 4) as f32).to_bits()).collect();
        texture
    }

    fn at(coord: [f32; 3]) -> Lookup {
        Lookup { coord, ..Lookup::default() }
    }

    fn red(texture: &Texture, lookup: Lookup) -> f32 {
        f32::from_bits(texture.sample(&lookup)[0])
    }

    #[test]
    fn wrapping_and_offsets_pick_the_texel() {
        let mut texture = counting(Dim::D2, [4, 1, 1], 1, Filter::Nearest);
        let beyond = at([1.3, 0.0, 0.0]);
        assert_eq!(red(&texture, beyond), 1.0);
        assert_eq!(red(&texture, Lookup { offset: [-2, 0, 0], ..beyond }), 3.0);
        texture.wrap = Wrap::Clamp;
        assert_eq!(red(&texture, beyond), 3.0);
        texture.wrap = Wrap::Mirror;
        assert_eq!(red(&texture, beyond), 2.0);
    }

    #[test]
    fn linear_filtering_blends_texels_and_levels() {
        let texture = counting(Dim::D2, [2, 2, 1], 2, Filter::Linear);
        let middle = at([0.5, 0.5, 0.0]);
        assert_eq!(red(&texture, middle), 1.5);
        assert_eq!(red(&texture, Lookup { lod: 0.5, ..middle }), 2.75);
        assert_eq!(red(&texture, Lookup { lod: 9.0, ..middle }), 4.0);
        assert_eq!(red(&texture, Lookup { reference: Some(2.5), ..middle }), 0.25);
        assert_eq!(texture.gather(&middle, 1).map(f32::from_bits), [2.0, 3.0, 1.0, 0.0]);
        assert_eq!(texture.level_of_detail([0.0; 3], [2.0, 0.0, 0.0], [0.0, 0.5, 0.0]), 2.0);
    }

    #[test]
    fn a_cube_blends_across_its_edges_and_corners() {
        let texture = counting(Dim::Cube, [1, 1, 6], 1, Filter::Linear);
        assert_eq!(red(&texture, at([0.0, -3.0, 0.0])), 3.0);
        assert!((red(&texture, at([1.0, 0.0, 1.0])) - 2.0).abs() < 1e-5);
        assert!((red(&texture, at([-1.0, -1.0, -1.0])) - 3.0).abs() < 1e-5);
    }

    #[test]
    fn a_query_gives_a_whole_level_without_filtering_and_is_finite() {
        let [nearest, linear] =
            [Filter::Nearest, Filter::Linear].map(|filter| counting(Dim::D2, [8, 8, 1], 4, filter));
        assert_eq!(nearest.query_lod(1.25), [256, 320]);
        assert_eq!(linear.query_lod(1.25), [320, 320]);
        assert_eq!(linear.query_lod(f32::NEG_INFINITY), [0, -128 * 256]);
    }

    #[test]
    fn a_gradient_on_a_cube_is_a_derivative_however_long_it_is() {
        let cube = counting(Dim::Cube, [8, 8, 6], 4, Filter::Nearest);
        for (depth_slope, lod) in [(1.0, 1.0), (-1.0, 1.0), (4.0, 3.0)] {
            assert_eq!(cube.level_of_detail([0.5, 0.0, 1.0], [0.0, 0.0, depth_slope], [0.0; 3]), lod);
        }
    }

    #[test]
    fn coordinates_that_are_not_numbers_read_some_texel() {
        for dim in [Dim::D3, Dim::Cube] {
            let texture = counting(dim, [2, 2, 6], 1, Filter::Linear);
            let lookup =
                Lookup { lod: f32::NAN, offset: [i32::MAX; 3], ..at([f32::NAN, f32::INFINITY, -1e30]) };
            assert!((0.0..24.0).contains(&red(&texture, lookup)));
        }
    }
}
