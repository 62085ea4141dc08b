//! Which invocation of a workgroup each fiber runs.

/// The order in which a workgroup's invocations fill its waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FiberOrder {
    /// By local index.
    #[default]
    Linear,
    /// Tile after tile along x, and within a tile quad after quad, so that four neighbouring fibers are a square.
    Tiled { width: u32, height: u32 },
}

impl FiberOrder {
    /// The order for derivatives over squares. A workgroup with an odd side has none.
    pub fn in_quads([width, height, _]: [u32; 3]) -> Self {
        let tile_side = |side: u32| [4, 2].into_iter().find(|&tile| side.is_multiple_of(tile));
        tile_side(width)
            .zip(tile_side(height))
            .map_or(Self::Linear, |(width, height)| Self::Tiled { width, height })
    }

    /// The local id of the workgroup's fiber with this number.
    pub fn local_id(self, size: [u32; 3], fiber: u32) -> [u32; 3] {
        let [columns, rows, _] = size.map(|side| side.max(1));
        let (in_layer, z) = (fiber % (columns * rows), fiber / (columns * rows));
        let Self::Tiled { width, height } = self else { return [in_layer % columns, in_layer / columns, z] };
        let tile = in_layer / (width * height);
        let quad = in_layer % (width * height) / 4;
        let x = tile % (columns / width) * width + quad % (width / 2) * 2 + fiber % 2;
        let y = tile / (columns / width) * height + quad / (width / 2) * 2 + fiber / 2 % 2;
        [x, y, z]
    }
}
