//! What a shader's declarations call its resources, and the numbers in them.

use launch::{ResourceKind, ResourceName};

use super::Placement;
use super::descriptors::buffer_kind;
use crate::layout::{Layouts, Rules, scalar_bytes};
use crate::*;

/// Of an array of textures or images, no more elements than this are named.
const MOST_ELEMENTS: u32 = 64;

/// Something that is bound to a shader.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Bound {
    PushConstants,
    /// By the name that it has once the front end has run.
    Resource(ResourceKind, ResourceName),
}

/// A block, a texture, an image, or a uniform outside any block.
#[derive(Clone, PartialEq, Debug)]
pub struct Declaration {
    pub bound: Bound,
    pub name: String,
    /// Otherwise it is one of several variables in its buffer.
    pub is_whole: bool,
    pub(super) ty: TypeId,
    /// In bytes.
    pub(super) offset: u32,
}

/// Finds what lies at a byte of a declaration.
pub struct Members<'a> {
    types: &'a Types,
    layouts: Layouts<'a>,
}

impl Variable {
    /// Whether a `vulkan_resource_index` can mean it.
    pub(super) fn is_bound_at(&self, index: &Intrinsic) -> bool {
        self.binding == index.binding() && self.set.is_none_or(|set| set == index.desc_set())
    }

    /// Its name without the marks that only make it unique, which may leave nothing.
    pub fn plain_name(&self) -> &str {
        self.name.split(['#', '@']).next().unwrap_or_default().trim_start_matches('.')
    }
}

impl Placement {
    /// `pasted` is the shader from before the front end. A buffer is listed only if derefs lead into it: what a lowered
    /// shader still declares says nothing of where the members lie.
    pub fn declarations(&self, pasted: &Shader) -> Vec<Declaration> {
        let mut found = Vec::from_iter(self.textures(pasted));
        for func in pasted.functions.values() {
            for deref in func.values().filter_map(|value| func[value].as_deref()) {
                let block = match deref.kind {
                    DerefKind::Var(id) => self.variable(pasted, id),
                    DerefKind::Cast { parent, .. } => self.vulkan_block(pasted, func, parent, deref.ty),
                    _ => None,
                };
                found.extend(block.filter(|block| !found.contains(block)));
            }
        }
        found
    }

    /// The types that the [`declarations`](Self::declarations) are of.
    pub fn types<'a>(&'a self, pasted: &'a Shader) -> &'a Types {
        self.types.as_ref().unwrap_or(&pasted.types)
    }

    fn textures<'a>(&'a self, pasted: &'a Shader) -> impl Iterator<Item = Declaration> + 'a {
        pasted.variables_of(Modes::UNIFORM | Modes::IMAGE).flat_map(move |(id, variable)| {
            let count = pasted.types.array_size(variable.ty).clamp(1, MOST_ELEMENTS);
            (0..count).filter_map(move |element| {
                let kind = match pasted.types.opaque(variable.ty)?.kind {
                    OpaqueKind::Combined | OpaqueKind::Texture => ResourceKind::Texture,
                    OpaqueKind::Image => ResourceKind::Image,
                    OpaqueKind::Sampler => return None,
                };
                let index = if count > 1 { format!("[{element}]") } else { String::new() };
                let bound = Bound::Resource(kind, self.descriptor(id, variable, element)?);
                let name = format!("{}{index}", variable.plain_name());
                Some(Declaration { bound, name, is_whole: true, ty: variable.ty, offset: 0 })
            })
        })
    }

    fn variable(&self, pasted: &Shader, id: VarId) -> Option<Declaration> {
        let (variable, types) = (&pasted.variables[id], &pasted.types);
        let slot = |kind, index| Bound::Resource(kind, ResourceName::slot(index));
        let (bound, offset) = match variable.mode {
            Modes::PUSH_CONST => (Bound::PushConstants, 0),
            Modes::SSBO => (slot(ResourceKind::Ssbo, variable.binding), 0),
            // Under GL the default uniform block comes first.
            Modes::UBO => (slot(ResourceKind::Ubo, variable.binding.saturating_add(1)), 0),
            Modes::UNIFORM if types.opaque(variable.ty).is_none() => {
                (slot(ResourceKind::Ubo, 0), *self.offsets.get(&id)?)
            }
            _ => return None,
        };
        let element = types.without_arrays(variable.ty);
        // A reader of GLSL gathers the loose uniforms in one variable, which has no name.
        let is_block = variable.mode != Modes::UNIFORM || variable.plain_name().is_empty();
        let is_whole = is_block && matches!(types[element], Type::Struct { .. });
        let ty = if is_whole { element } else { variable.ty };
        Some(Declaration { bound, name: block_name(types, Some(variable), ty), is_whole, ty, offset })
    }

    /// The block that a descriptor is cast to.
    fn vulkan_block(&self, pasted: &Shader, func: &Function, cast: Value, ty: TypeId) -> Option<Declaration> {
        let load = func.intrinsic_of(func.chase(cast).value, IntrinsicOp::LoadVulkanDescriptor)?;
        let index = func.intrinsic_of(func.chase(load.srcs[0]).value, IntrinsicOp::VulkanResourceIndex)?;
        let (kind, mode) = buffer_kind(index);
        let wanted = (Some(kind), Some(index.desc_set()), index.binding());
        let element = func.constant_u32(index.srcs[0]).unwrap_or(0);
        let resource = self.bindings.find(|key| (key.kind, key.set, key.binding) == wanted, element)?;
        let variable = pasted
            .variables_of(mode)
            .map(|(_, variable)| variable)
            .find(|variable| variable.is_bound_at(index) && pasted.types.without_arrays(variable.ty) == ty);
        let name = block_name(&pasted.types, variable, ty);
        Some(Declaration { bound: Bound::Resource(kind, resource), name, is_whole: true, ty, offset: 0 })
    }
}

/// A block without an instance name goes by the name of its type.
fn block_name(types: &Types, variable: Option<&Variable>, ty: TypeId) -> String {
    match (variable.map_or("", Variable::plain_name), &types[ty]) {
        ("", Type::Struct { name, .. }) => name.to_string(),
        (name, _) => name.to_owned(),
    }
}

impl<'a> Members<'a> {
    pub fn new(types: &'a Types) -> Self {
        Members { types, layouts: Layouts::new(types) }
    }

    /// The path to the number at a byte of the buffer, such as `lights[2].colour.x`, and its type.
    pub fn at(&mut self, declaration: &Declaration, byte: u32) -> Option<(String, AluType)> {
        let is_ubo = matches!(declaration.bound, Bound::Resource(ResourceKind::Ubo, _));
        let rules = if is_ubo { Rules::Std140 } else { Rules::Std430 };
        let mut path = if declaration.is_whole { String::new() } else { declaration.name.clone() };
        let (mut ty, mut byte) = (declaration.ty, byte.checked_sub(declaration.offset)?);
        loop {
            match self.types[ty] {
                Type::Vector { scalar, components } => {
                    let component = byte.checked_div(scalar_bytes(scalar.bits))?;
                    match "xyzw".chars().nth(component as usize) {
                        _ if component >= components.into() => return None,
                        _ if components == 1 => {}
                        Some(letter) => path.extend(['.', letter]),
                        None => path += &format!("[{component}]"),
                    }
                    return Some((path, scalar));
                }
                Type::Matrix { column, columns, row_major, .. } => {
                    let stride = self.layouts.stride(rules, ty).max(1);
                    let bytes = scalar_bytes(self.types.scalar(column)?.bits).max(1);
                    let (major, minor) = (byte / stride, byte % stride / bytes);
                    let (index, row) = if row_major { (minor, major) } else { (major, minor) };
                    (index < columns.into()).then_some(())?;
                    path += &format!("[{index}]");
                    (ty, byte) = (column, row.saturating_mul(bytes));
                }
                Type::Array { element, length, .. } => {
                    let stride = self.layouts.stride(rules, ty).max(1);
                    (length == 0 || byte / stride < length).then_some(())?;
                    path += &format!("[{}]", byte / stride);
                    (ty, byte) = (element, byte % stride);
                }
                Type::Struct { .. } => {
                    let placed = self.layouts.member_offsets(rules, ty).iter().zip(self.types.members(ty));
                    let (offset, member) =
                        placed.filter(|&(&offset, _)| offset <= byte).max_by_key(|&(&offset, _)| offset)?;
                    path.extend([if path.is_empty() { "" } else { "." }, &member.name]);
                    (ty, byte) = (member.ty, byte - offset);
                }
                Type::Opaque(_) => return None,
            }
        }
    }
}
