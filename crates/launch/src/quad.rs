//! The 2x2 pixels that a fragment shader runs on together.

use crate::Inputs;

/// One pixel of a quad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fragment {
    pub frag_coord: [f32; 4],
    /// From the inputs' `frag_coord`, in pixels: the barycentric pair, and the argument of [`crate::Varying::at`].
    pub offset: [f32; 2],
    /// It runs only so that its neighbours have derivatives, and has no effect.
    pub helper: bool,
}

/// Bit 0 of a fiber's number is its column in the quad, and bit 1 its row.
const CORNERS: [(u8, u8); 4] = [(0, 0), (1, 0), (0, 1), (1, 1)];

impl Inputs {
    /// All that a run shades: the quad of the fragment at `frag_coord`, whose other three are helpers, and then
    /// [`Inputs::more_quads`].
    pub fn fragments(&self) -> Vec<Fragment> {
        let origin @ [x, y, ..] = self.sysvals.frag_coord();
        let [column, row] = [x, y].map(|along| (along.floor() as i32 & 1) as u8);
        let own = CORNERS.map(|(x, y)| Fragment {
            helper: (x, y) != (column, row),
            ..Fragment::at(origin, [f32::from(x) - f32::from(column), f32::from(y) - f32::from(row)])
        });
        [&own[..], &self.pixels(self.more_pixels())].concat()
    }

    /// The column and row of each pixel of [`Inputs::more_quads`].
    pub fn more_pixels(&self) -> impl Iterator<Item = (u32, u32)> {
        self.more_quads.iter().flat_map(|&[column, row]| {
            CORNERS.map(|(x, y)| (u32::from(column & !1) + u32::from(x), u32::from(row & !1) + u32::from(y)))
        })
    }

    /// Inputs whose one fragment is this pixel of the same picture.
    pub fn at_pixel(&self, column: u32, row: u32) -> Inputs {
        let fragment = self.pixels([(column, row)].into_iter())[0];
        let mut moved = Inputs { more_quads: Vec::new(), ..self.clone() };
        moved.sysvals.set("frag_coord", fragment.frag_coord.map(f32::to_bits));
        for varying in moved.varyings.values_mut() {
            varying.value.0 = std::array::from_fn(|component| varying.at(component, fragment.offset));
        }
        moved
    }

    /// The fragments at the centres of these columns and rows of the picture.
    pub fn pixels(&self, places: impl Iterator<Item = (u32, u32)>) -> Vec<Fragment> {
        let origin @ [x, y, ..] = self.sysvals.frag_coord();
        places
            .map(|(column, row)| Fragment::at(origin, [column as f32 + 0.5 - x, row as f32 + 0.5 - y]))
            .collect()
    }
}

impl Fragment {
    fn at([x, y, z, w]: [f32; 4], offset: [f32; 2]) -> Fragment {
        Fragment { frag_coord: [x + offset[0], y + offset[1], z, w], offset, helper: false }
    }
}
