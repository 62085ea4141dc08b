//! Gives Vulkan's bindings entries in descriptor sets. The pipeline layout is not printed, so the numbers
//! are our own, and aliases lead from them to a run's inputs.

use launch::{Alias, Inputs, ResourceKind, ResourceName};

use super::{Prepared, add_scaled};
use crate::*;

/// The length taken for an array of descriptors that has none, and the most that is made known to a run.
const ASSUMED_ELEMENTS: u32 = 16;
const MAX_ELEMENTS: u32 = 256;

const KINDS: [ResourceKind; 4] =
    [ResourceKind::Ubo, ResourceKind::Ssbo, ResourceKind::Texture, ResourceKind::Image];
const NOTHING: ResourceName = ResourceName::slot(u32::MAX);

/// A binding of the API.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct Key {
    /// `None` for a sampler.
    pub kind: Option<ResourceKind>,
    /// Variables do not print theirs.
    pub set: Option<u32>,
    pub binding: u32,
    /// Tells apart the variables that may be in different sets.
    pub variable: Option<VarId>,
}

impl Key {
    /// An element takes two entries where it may have a sampler, or a second view for 8-bit access.
    fn stride(self) -> u32 {
        if matches!(self.kind, Some(ResourceKind::Texture | ResourceKind::Ssbo)) { 2 } else { 1 }
    }
}

#[derive(Clone, Debug)]
struct Binding {
    key: Key,
    elements: u32,
    first: ResourceName,
}

/// Where each binding of a front-end shader went.
#[derive(Clone, Debug, Default)]
pub struct Bindings(Vec<Binding>);

impl Bindings {
    /// The handle of entry `extra` of an element. `elements` is 0 if it is not known.
    pub(super) fn handle(
        &mut self,
        b: &mut Builder,
        key: Key,
        elements: u32,
        element: Value,
        extra: u32,
    ) -> Value {
        let first =
            self.0.iter().find(|binding| binding.key == key).map(|binding| binding.first).unwrap_or_else(
                || {
                    let set = key.set.unwrap_or(0);
                    let previous = self.0.iter().rfind(|binding| binding.first.set == Some(set));
                    let first = ResourceName::bindless(
                        set,
                        previous.map_or(0, |last| last.first.index + last.elements * last.key.stride()),
                    );
                    self.0.push(Binding {
                        key,
                        elements: if elements == 0 { ASSUMED_ELEMENTS } else { elements.min(MAX_ELEMENTS) },
                        first,
                    });
                    first
                },
            );
        let start = b.imm_u32(first.index + extra);
        let index = add_scaled(b, start, element, key.stride());
        b.intrinsic(
            Intrinsic::new(IntrinsicOp::BindlessResourceIr3, &[index]).with_desc_set(first.set.unwrap_or(0)),
            Def::WORD,
        )
    }

    /// Each element of each binding: its kind, the API's binding and element, and our name for it.
    fn elements(&self) -> impl Iterator<Item = (ResourceKind, Key, u32, ResourceName)> {
        self.0.iter().flat_map(|&Binding { key, elements, first }| {
            let name = move |element| ResourceName { index: first.index + element * key.stride(), ..first };
            (0..elements).filter_map(move |element| Some((key.kind?, key, element, name(element))))
        })
    }

    /// Makes `aliases`, which end in the prepared shader's names, end in the inputs' names, and adds the rest.
    ///
    /// A resource of the inputs is found by its `binding`; failing that, by our name; or else by taking the
    /// binding for its index.
    pub fn redirect(&self, aliases: &mut Vec<Alias>, inputs: &Inputs) {
        let mut own = Vec::new();
        for (kind, key, element, name) in self.elements() {
            let index = key.binding.saturating_add(element);
            let guesses =
                [name, ResourceName::slot(index), ResourceName::bindless(key.set.unwrap_or(0), index)];
            let is_given = |guess: &ResourceName| {
                inputs.descriptors(kind).any(|given| given.binding.is_none() && given.name == *guess)
            };
            let target = inputs
                .name_of_binding(kind, key.set, key.binding, element)
                .or_else(|| guesses.into_iter().find(is_given));
            // What is missing must not be mistaken for another resource that happens to have our number.
            let target = target.unwrap_or(ResourceName::slot(index));
            let entries = (0..key.stride()).map(|extra| ResourceName { index: name.index + extra, ..name });
            // An entry holds one descriptor, which hides any of the inputs' that has its number.
            let alias = |name, asked| Alias {
                kind: asked,
                name,
                target_kind: asked,
                target: if asked == kind { target } else { NOTHING },
            };
            own.extend(entries.flat_map(|name| KINDS.map(|asked| alias(name, asked))));
        }
        for alias in aliases.iter_mut() {
            if let Some(next) =
                own.iter().find(|next| (next.kind, next.name) == (alias.target_kind, alias.target))
            {
                alias.target = next.target;
            }
        }
        aliases.extend(own);
    }
}

/// Makes each buffer's descriptor a handle, with an offset of 0 in its last component.
pub fn lower(shader: &mut Shader, prepared: &mut Prepared) {
    let Shader { variables, types, functions, entry_point, .. } = shader;
    functions[*entry_point].rewrite(|b, value| {
        let Some(intrinsic) = b[value].as_intrinsic().cloned() else { return Rewrite::Keep };
        let def = b[value].def;
        match intrinsic.op() {
            IntrinsicOp::VulkanResourceIndex if def.bit_size == 32 => {
                let is_ssbo =
                    matches!(intrinsic.desc_type(), DescriptorType::Ssbo | DescriptorType::SsboDynamic);
                let (kind, mode) =
                    if is_ssbo { (ResourceKind::Ssbo, Modes::SSBO) } else { (ResourceKind::Ubo, Modes::UBO) };
                let declared = variables
                    .values()
                    .filter(|variable| variable.mode == mode && variable.binding == intrinsic.binding());
                let elements = declared.map(|variable| types.array_size(variable.ty)).max().unwrap_or(0);
                let key = Key {
                    kind: Some(kind),
                    set: Some(intrinsic.desc_set()),
                    binding: intrinsic.binding(),
                    variable: None,
                };
                let (handle, zero) =
                    (prepared.bindings.handle(b, key, elements, intrinsic.srcs[0], 0), b.imm_u32(0));
                Rewrite::Replace(b.vec_with(def.components, |_, i| {
                    if i > 0 && i + 1 == def.components { zero } else { handle }
                }))
            }
            IntrinsicOp::LoadVulkanDescriptor if b[intrinsic.srcs[0]].def.same_shape(def) => {
                Rewrite::Replace(intrinsic.srcs[0])
            }
            op => match op.source_named("buffer").filter(|&i| b.components(intrinsic.srcs[i]) > 1) {
                Some(i) => {
                    let mut access = intrinsic;
                    access.srcs[i] = b.value(access.srcs[i].channel(0));
                    b[value].kind = InstKind::Intrinsic(access);
                    Rewrite::Changed
                }
                None => Rewrite::Keep,
            },
        }
    });
}
