//! The word numbers of the values that the driver passes to each stage.

pub mod vertex {
    pub const DRAW_ID: u32 = 0;
    pub const BASE_VERTEX: u32 = 1;
    pub const BASE_INSTANCE: u32 = 2;
    /// 0 or all ones.
    pub const IS_INDEXED_DRAW: u32 = 4;
    /// Eight planes of four floats.
    pub const CLIP_PLANES: u32 = 5;
    pub const COUNT: u32 = 37;
}

pub mod compute {
    /// Three words, like the other ids and sizes.
    pub const NUM_WORKGROUPS: u32 = 0;
    pub const WORK_DIM: u32 = 3;
    pub const BASE_WORKGROUP: u32 = 4;
    pub const SUBGROUP_SIZE: u32 = 7;
    pub const WORKGROUP_SIZE: u32 = 8;
    pub const SUBGROUP_ID_SHIFT: u32 = 11;
    pub const WORKGROUP_ID: u32 = 12;
    pub const COUNT: u32 = 15;
}

pub mod fragment {
    pub const SUBGROUP_SIZE: u32 = 0;
    pub const INVOCATION_COUNT: u32 = 4;
    pub const ALPHA_TO_COVERAGE: u32 = 5;
    /// Two floats each, for the first view.
    pub const FRAG_SIZE: u32 = 8;
    pub const FRAG_OFFSET: u32 = 10;
    pub const GMEM_FRAG_SCALE: u32 = 12;
    pub const GMEM_FRAG_OFFSET: u32 = 14;
    /// The words from one view's parameters to the next's, as in Mesa 26.1.
    pub const VIEW_STRIDE: u32 = 8;
    pub const MOST_VIEWS: u32 = 16;
    pub const COUNT: u32 = FRAG_SIZE + MOST_VIEWS * VIEW_STRIDE;
}

pub mod tess_ctrl {
    /// Four floats.
    pub const DEFAULT_OUTER_LEVELS: u32 = 0;
    /// Two floats.
    pub const DEFAULT_INNER_LEVELS: u32 = 4;
    pub const COUNT: u32 = 6;
}

/// The words of the `primitive_param` region.
pub mod primitive {
    pub const PRIMITIVE_STRIDE: u32 = 0;
    pub const VERTEX_STRIDE: u32 = 1;
    pub const PATCH_STRIDE: u32 = 2;
    pub const INPUT_VERTICES: u32 = 3;
    /// A 64-bit pointer, like the next.
    pub const PATCH_BUFFER: u32 = 4;
    pub const FACTOR_BUFFER: u32 = 6;
    pub const COUNT: u32 = 8;
}
