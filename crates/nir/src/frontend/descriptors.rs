//! Gives Vulkan's bindings entries in descriptor sets. The pipeline layout is not printed, so the numbers
//! are our own, and aliases lead from them to a run's inputs.

use launch::{Alias, Descriptor, Inputs, ResourceKind, ResourceName};

use super::{Prepared, add_scaled};
use crate::diagnostic::quote;
use crate::*;

/// The length taken for an array of descriptors that has none, and the most that is made known to a run.
const ASSUMED_ELEMENTS: u32 = 16;
const MAX_ELEMENTS: u32 = 256;

const KINDS: [ResourceKind; 4] =
    [ResourceKind::Ubo, ResourceKind::Ssbo, ResourceKind::Texture, ResourceKind::Image];
const NOTHING: ResourceName = ResourceName::slot(u32::MAX);

/// A binding of the API.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Key {
    /// `None` for a sampler.
    pub kind: Option<ResourceKind>,
    /// Mesa does not print a variable's.
    pub set: Option<u32>,
    pub binding: u32,
    /// Tells apart the variables that may be in different sets.
    pub variable: Option<VarId>,
}

/// An element takes two entries where it may have a sampler, or a second view for 8-bit access.
pub(crate) fn stride(kind: Option<ResourceKind>) -> u32 {
    if matches!(kind, Some(ResourceKind::Texture | ResourceKind::Ssbo)) { 2 } else { 1 }
}

#[derive(Clone, Debug)]
struct Binding {
    key: Key,
    /// The first element of the binding that this stands for. One past the assumed length gets entries of its own.
    start: u32,
    elements: u32,
    first: ResourceName,
    /// Where it is indexed at run time, if some elements may have no entry.
    overrun_at: Option<Origin>,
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
        let length = if elements == 0 { ASSUMED_ELEMENTS } else { elements.min(MAX_ELEMENTS) };
        let whole = self.find_or_add(key, 0, length);
        let beyond = b.constant_u32(element).filter(|&element| element >= self.0[whole].elements);
        if length != elements && b.constant(element).is_none() {
            self.0[whole].overrun_at.get_or_insert(b.origin);
        }
        let place = beyond.map_or(whole, |element| self.find_or_add(key, element, 1));
        let first = self.0[place].first;
        let start = b.imm_u32(first.index + extra);
        let index = if beyond.is_some() { start } else { add_scaled(b, start, element, stride(key.kind)) };
        b.intrinsic(
            Intrinsic::new(IntrinsicOp::BindlessResourceIr3, &[index]).with_desc_set(first.set.unwrap_or(0)),
            Def::WORD,
        )
    }

    /// Our name for an element of the first binding that is `wanted`.
    pub(crate) fn find(&self, wanted: impl Fn(Key) -> bool, element: u32) -> Option<ResourceName> {
        let candidates = || self.0.iter().filter(|binding| wanted(binding.key));
        // An index that was not constant runs on past the assumed length, as it does in the lowered shader.
        let binding =
            candidates().find(|binding| binding.start == element).or_else(|| candidates().next())?;
        let distance = element.wrapping_sub(binding.start).wrapping_mul(stride(binding.key.kind));
        Some(ResourceName { index: binding.first.index.wrapping_add(distance), ..binding.first })
    }

    fn find_or_add(&mut self, key: Key, start: u32, elements: u32) -> usize {
        if let Some(place) = self.0.iter().position(|binding| (binding.key, binding.start) == (key, start)) {
            return place;
        }
        let set = key.set.unwrap_or(0);
        let previous = self.0.iter().rfind(|binding| binding.first.set == Some(set));
        let index = previous.map_or(0, |last| last.first.index + last.elements * stride(last.key.kind));
        let first = ResourceName::bindless(set, index);
        self.0.push(Binding { key, start, elements, first, overrun_at: None });
        self.0.len() - 1
    }

    /// How many variables of the same kind and binding are declared before this one. They must be in other sets.
    fn namesakes_before(&self, key: Key) -> usize {
        let is_earlier = |other: &Key| {
            (other.kind, other.set, other.binding) == (key.kind, None, key.binding)
                && other.variable < key.variable
        };
        self.0
            .iter()
            .filter(|binding| key.set.is_none() && binding.start == 0 && is_earlier(&binding.key))
            .count()
    }

    /// The variables whose set a run has to guess.
    pub(super) fn ambiguous(&self) -> impl Iterator<Item = VarId> {
        let keys = self.0.iter().map(|binding| binding.key);
        keys.filter(|&key| key.kind.is_some() && self.namesakes_before(key) > 0)
            .filter_map(|key| key.variable)
    }

    /// The resource of the inputs that has this binding. Variables that share one take its sets in rising order.
    fn given(&self, inputs: &Inputs, kind: ResourceKind, key: Key, element: u32) -> Option<ResourceName> {
        let matches = |given: &Descriptor| {
            given.binding == Some(key.binding)
                && given.element.unwrap_or(0) == element
                && (key.set.is_none() || given.name.set.or(Some(0)) == key.set)
        };
        let mut names: Vec<_> = inputs.descriptors(kind).filter(matches).map(|given| given.name).collect();
        names.sort_by_key(|name| name.set);
        names.get(self.namesakes_before(key)).or(names.last()).copied()
    }

    /// Each element of each binding: its kind, the API's binding and element, and our name for it.
    pub(super) fn elements(&self) -> impl Iterator<Item = (ResourceKind, Key, u32, ResourceName)> {
        self.0.iter().flat_map(|&Binding { key, start, elements, first, .. }| {
            let name =
                move |element| ResourceName { index: first.index + element * stride(key.kind), ..first };
            (0..elements).filter_map(move |element| Some((key.kind?, key, start + element, name(element))))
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
            let target =
                self.given(inputs, kind, key, element).or_else(|| guesses.into_iter().find(is_given));
            // What is missing must not be mistaken for another resource that happens to have our number.
            let target = target.unwrap_or(ResourceName::slot(index));
            let entries =
                (0..stride(key.kind)).map(|extra| ResourceName { index: name.index + extra, ..name });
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

pub(crate) fn buffer_kind(intrinsic: &Intrinsic) -> (ResourceKind, Modes) {
    match intrinsic.desc_type() {
        DescriptorType::Ssbo | DescriptorType::SsboDynamic => (ResourceKind::Ssbo, Modes::SSBO),
        _ => (ResourceKind::Ubo, Modes::UBO),
    }
}

/// A handle, with an offset of 0 in its last component.
fn buffer_pointer(b: &mut Builder, handle: Value, def: Def) -> Value {
    let zero = b.imm_u32(0);
    b.vec_with(def.components, |_, i| if i > 0 && i + 1 == def.components { zero } else { handle })
}

/// Makes each buffer's descriptor a handle.
pub fn lower(shader: &mut Shader, prepared: &mut Prepared) {
    let Shader { variables, types, functions, entry_point, .. } = shader;
    functions[*entry_point].rewrite(|b, value| {
        let Some(intrinsic) = b[value].as_intrinsic().cloned() else { return Rewrite::Keep };
        let def = b[value].def;
        match intrinsic.op() {
            IntrinsicOp::VulkanResourceIndex if def.bit_size == 32 => {
                let (kind, mode) = buffer_kind(&intrinsic);
                let declared = variables
                    .values()
                    .filter(|variable| variable.mode == mode && variable.is_bound_at(&intrinsic));
                let elements = declared.map(|variable| types.array_size(variable.ty)).max().unwrap_or(0);
                let key = Key {
                    kind: Some(kind),
                    set: Some(intrinsic.desc_set()),
                    binding: intrinsic.binding(),
                    variable: None,
                };
                let handle = prepared.placement.bindings.handle(b, key, elements, intrinsic.srcs[0], 0);
                Rewrite::Replace(buffer_pointer(b, handle, def))
            }
            IntrinsicOp::VulkanResourceReindex if def.bit_size == 32 => {
                let first =
                    b.intrinsic_of(b.chase(intrinsic.srcs[0]).value, IntrinsicOp::BindlessResourceIr3);
                let Some(mut moved) = first.cloned() else { return Rewrite::Keep };
                let stride = stride(Some(buffer_kind(&intrinsic).0));
                moved.srcs[0] = add_scaled(b, moved.srcs[0], intrinsic.srcs[1], stride);
                let handle = b.intrinsic(moved, Def::WORD);
                Rewrite::Replace(buffer_pointer(b, handle, def))
            }
            IntrinsicOp::LoadVulkanDescriptor if b[intrinsic.srcs[0]].def.same_shape(def) => {
                Rewrite::Replace(intrinsic.srcs[0])
            }
            op => match op.position(Role::Buffer).filter(|&i| b.components(intrinsic.srcs[i]) > 1) {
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

pub fn note_assumptions(shader: &Shader, prepared: &mut Prepared) {
    for Binding { key, elements, overrun_at, .. } in prepared.placement.bindings.0.clone() {
        let message = format!("the index into binding {} is assumed to stay below {elements}", key.binding);
        overrun_at.into_iter().for_each(|origin| prepared.assume(origin, message.clone()));
    }
    for id in Vec::from_iter(prepared.placement.bindings.ambiguous()) {
        let Variable { name, binding, origin, .. } = &*shader.variables[id];
        let message = format!(
            "{} shares binding {binding} with an earlier variable, and sets are not printed: it is assumed to be \
             in a later set. If it is not, swap their declarations",
            quote(name)
        );
        prepared.assume(*origin, message);
    }
}
