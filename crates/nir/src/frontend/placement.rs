//! Where the front end has put what the text gives no place.

use launch::ResourceName;
use rustc_hash::FxHashMap;

use super::Bindings;
use crate::*;

/// The interpreter takes these choices over when it runs a shader from before they were made, as they are part of
/// the shader's interface: inputs that suit the lowered shader then suit the pasted one too.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub bindings: Bindings,
    /// In bytes, for shared variables and for the uniforms outside any block.
    pub(crate) offsets: FxHashMap<VarId, u32>,
    pub(crate) shared_size: u32,
    /// The shader's types, with the members of structures that only copies gave away.
    pub(crate) types: Option<Types>,
}

impl Placement {
    /// An element of a texture or image variable. Only GL's variables have locations, and only Vulkan's are bindless.
    pub(crate) fn descriptor(&self, id: VarId, variable: &Variable, element: u32) -> Option<ResourceName> {
        match variable.location {
            Location::None => self.bindings.find(|key| key.variable == Some(id), element),
            _ => Some(ResourceName::slot(variable.binding.wrapping_add(element))),
        }
    }
}
