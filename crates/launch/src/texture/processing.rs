//! The filters of `VK_QCOM_image_processing`, on level 0 of a 2D texture.

use super::Texture;

/// The extension's largest side of a block, a box or a table of weights, as Turnip reports it.
const LARGEST_SIDE: u32 = 64;

type Texel = [f32; 4];

/// How block matching counts the difference between two texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    Absolute,
    Squared,
}

/// The two halves of a word, low one first.
pub fn unpack_pair(word: u32) -> [u32; 2] {
    [word & 0xffff, word >> 16]
}

fn sum(terms: impl Iterator<Item = Texel>) -> [u32; 4] {
    terms.fold([0.0; 4], |total: Texel, term| std::array::from_fn(|i| total[i] + term[i])).map(f32::to_bits)
}

/// The columns and rows of a rectangle, row after row.
fn grid([width, height]: [u32; 2]) -> impl Iterator<Item = [i32; 2]> {
    (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| [x, y]))
}

impl Texture {
    /// The hardware counts the sides of a box in this many steps to a texel.
    pub const BOX_STEPS: f32 = 64.0;

    fn wrapped(&self, origin: [i32; 2], step: [i32; 2]) -> Texel {
        let [x, y] = [0, 1].map(|axis| {
            self.wrap.apply(origin[axis].saturating_add(step[axis]), self.size[axis].max(1) as i32)
        });
        self.fetch([x, y, 0], 0, 0).unwrap_or_default().map(f32::from_bits)
    }

    fn in_texels(&self, coord: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| coord[axis] * self.texels_per_unit(0, axis))
    }

    /// The mean over a box around `coord`, in which each texel counts as far as the box covers it.
    pub fn box_filter(&self, coord: [f32; 2], steps: [u32; 2]) -> [u32; 4] {
        let size = steps.map(|steps| (steps as f32 / Texture::BOX_STEPS).clamp(1.0, LARGEST_SIDE as f32));
        let centre = self.in_texels(coord);
        let low = [0, 1].map(|axis| centre[axis] - size[axis] / 2.0);
        let share = |axis: usize, step: i32| {
            let start = low[axis].floor() - low[axis] + step as f32;
            ((start + 1.0).min(size[axis]) - start.max(0.0)).max(0.0) / size[axis]
        };
        let origin = low.map(|along| along.floor() as i32);
        let covered = grid(size.map(|side| side.ceil() as u32 + 1));
        sum(covered.map(|step| {
            self.wrapped(origin, step).map(|channel| channel * share(0, step[0]) * share(1, step[1]))
        }))
    }

    /// Sums the texels around `coord`, each times the first channel of its weight. The inputs do not describe a view of
    /// weights, so it is taken to have one phase, the size of its texture, and its centre in the middle.
    pub fn weighted_sample(&self, coord: [f32; 2], weights: &Texture) -> [u32; 4] {
        let size = [0, 1].map(|axis| weights.size[axis].min(LARGEST_SIDE));
        let centre = self.in_texels(coord);
        let origin = [0, 1].map(|axis| (centre[axis].floor() as i32).saturating_sub(size[axis] as i32 / 2));
        sum(grid(size)
            .map(|step| self.wrapped(origin, step).map(|channel| channel * weights.wrapped([0, 0], step)[0])))
    }

    /// How far the block at `at` is from the one at `their_place` in `reference`, in each channel.
    pub fn match_block(
        &self,
        at: [i32; 2],
        reference: &Texture,
        their_place: [u32; 2],
        size: [u32; 2],
        distance: Distance,
    ) -> [u32; 4] {
        let term = |step| {
            let (own, theirs) =
                (self.wrapped(at, step), reference.wrapped(their_place.map(u32::cast_signed), step));
            std::array::from_fn(|i| match distance {
                Distance::Absolute => (own[i] - theirs[i]).abs(),
                Distance::Squared => (own[i] - theirs[i]) * (own[i] - theirs[i]),
            })
        };
        sum(grid(size.map(|side| side.min(LARGEST_SIDE))).map(term))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(reds: &[f32]) -> Texture {
        let data = reds.iter().flat_map(|red| [red.to_bits(), 0, 0, 0]).collect();
        Texture { size: [reds.len() as u32, 1, 1], data, ..Texture::default() }
    }

    #[test]
    fn the_filters_give_what_is_worked_out_by_hand() {
        let (texture, red) = (row(&[1.0, 2.0, 4.0, 8.0]), |texel: [u32; 4]| f32::from_bits(texel[0]));
        // Two texels wide around the middle of the second: half of 1, all of 2, and half of 4.
        assert_eq!(red(texture.box_filter([0.375, 0.5], [128, 64])), 2.25);
        assert_eq!(red(texture.weighted_sample([0.625, 0.5], &row(&[1.0, 10.0, 100.0]))), 842.0);
        let matched =
            |distance| red(texture.match_block([2, 0], &row(&[0.0, 5.0, 5.0]), [1, 0], [2, 1], distance));
        assert_eq!([Distance::Absolute, Distance::Squared].map(matched), [4.0, 10.0]);
    }
}
