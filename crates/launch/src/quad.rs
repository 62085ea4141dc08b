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

impl Inputs {
    /// The quad of a run: the fragment at `frag_coord` and three helpers. Bit 0 of the index is x, bit 1 is y.
    pub fn quad(&self) -> [Fragment; 4] {
        let origin @ [x, y, ..] = self.sysvals.frag_coord();
        let [column, row] = [x, y].map(|along| along.floor() as i32 & 1);
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| Fragment {
            helper: (x, y) != (column, row),
            ..Fragment::at(origin, [(x - column) as f32, (y - row) as f32])
        })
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
