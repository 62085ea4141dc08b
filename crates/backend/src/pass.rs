//! What a pass is called, and whether it may be left out.

#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// Shared links name the passes that they skip, so an optional pass keeps its name for good.
    pub name: &'static str,
    /// Whether the code is still right without it.
    pub optional: bool,
    pub doc: &'static str,
}

impl Pass {
    pub const fn required(name: &'static str, doc: &'static str) -> Pass {
        Pass { name, optional: false, doc }
    }

    pub const fn optional(name: &'static str, doc: &'static str) -> Pass {
        Pass { name, optional: true, doc }
    }
}
