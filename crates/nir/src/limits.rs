//! The largest inputs that are taken. Anything larger is refused by name.

/// Bytes in a paste.
pub const PASTE_BYTES: usize = 64 << 20;
/// Lines in a paste.
pub const PASTE_LINES: usize = 4_000_000;
/// Instructions and declarations in a shader, as pasted and after inlining and unrolling.
pub const INSTRUCTIONS: usize = 200_000;
/// Levels of ifs and loops, and of derefs.
pub const NESTING: usize = 256;
/// Levels of arrays and structures.
pub const TYPE_NESTING: usize = 32;
/// Scalars in one variable or register array.
pub const ARRAY_SCALARS: u32 = 1 << 24;
/// Invocations in a workgroup.
pub const WORKGROUP_INVOCATIONS: u32 = 2048;
/// Bytes of shared memory, of scratch memory and of constant data, each.
pub const MEMORY_BYTES: u32 = 1 << 20;
/// Lines in a header.
pub const HEADER_LINES: usize = 256;
/// Errors or warnings reported for one shader.
pub const DIAGNOSTICS: usize = 20;
/// Dumps in a paste.
pub const DUMPS: usize = 100_000;
