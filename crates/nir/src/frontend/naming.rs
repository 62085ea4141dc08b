//! The names that a shader's source has for what a run reads and writes.

use launch::{NamedResource, NamedWords, Names, ResourceKind, ResourceName};

use super::{Bound, Placement};
use crate::*;

/// A block is listed up to this many fields, and a field only if it has at most so many numbers.
const MOST_FIELDS: usize = 4096;
const MOST_NUMBERS: u32 = 1 << 16;
/// Elements of an array of resources, and slots of an input or output.
const MOST_ELEMENTS: u32 = 64;

/// A number, vector or matrix in a block, or an array of them.
pub struct Field {
    pub bound: Bound,
    /// As GL spells it: `lights[1].colour`.
    pub path: String,
    pub scalar: AluType,
    /// The columns and rows of each element.
    pub shape: [u8; 2],
    /// The word of each number in its buffer. Matrices go by columns.
    pub words: Vec<u32>,
}

impl Field {
    /// Whether a shader that the front end has been over may load a word of it.
    pub fn is_read_by(&self, lowered: &Shader) -> bool {
        let func = lowered.entry();
        let may_read = |value: Value| {
            let load = func[value].as_intrinsic()?;
            let bound = match load.op() {
                IntrinsicOp::LoadPushConstant => Bound::PushConstants,
                IntrinsicOp::LoadUbo => Bound::Resource(ResourceKind::Ubo, func.resource_name(load.srcs[0])?),
                _ => return None,
            };
            let (start, bytes) = match func.constant_u32(load.src(Role::Offset)?) {
                Some(offset) => (offset, 4 * u32::from(func.components(value))),
                None => (load.range_base(), load.range()),
            };
            Some(bound == self.bound && self.words.iter().any(|word| (4 * word).wrapping_sub(start) < bytes))
        };
        func.values().any(|value| may_read(value) == Some(true))
    }

    /// Whether it is one of GL's uniforms outside any block.
    pub fn is_loose(&self) -> bool {
        self.bound == Bound::Resource(ResourceKind::Ubo, ResourceName::slot(0))
    }
}

impl Placement {
    /// What the uniform buffers and push constants hold, if the shader states their layouts. Only numbers of a word count.
    pub fn fields(&self, pasted: &Shader) -> Vec<Field> {
        let is_uniform =
            |bound| matches!(bound, Bound::PushConstants | Bound::Resource(ResourceKind::Ubo, _));
        let mut fields = Vec::new();
        for block in self
            .declarations(pasted)
            .iter()
            .filter(|block| pasted.info.states_layouts && is_uniform(block.bound))
        {
            let mut walk = Walk {
                types: &pasted.types,
                bound: block.bound,
                fields: &mut fields,
                steps_left: MOST_FIELDS,
            };
            walk.visit(block.ty, if block.is_whole { "" } else { &block.name }, block.offset);
        }
        fields
    }

    /// Empty unless the shader is as from a source language.
    pub fn names(&self, pasted: &Shader) -> Names {
        if pasted.info.form != InputForm::Source {
            return Names::default();
        }
        let loose = self.fields(pasted).into_iter().filter(Field::is_loose);
        Names {
            is_open: true,
            inputs: interface(pasted, Modes::SHADER_IN),
            outputs: interface(pasted, Modes::SHADER_OUT),
            uniforms: loose.map(|field| NamedWords { name: field.path, places: field.words }).collect(),
            uniform_defaults: Default::default(),
            resources: pasted
                .variables
                .iter()
                .flat_map(|(id, variable)| self.resources(pasted, id, variable))
                .collect(),
        }
    }

    fn resources(&self, pasted: &Shader, id: VarId, variable: &Variable) -> Vec<NamedResource> {
        let types = &pasted.types;
        let kind = match (variable.mode, types.opaque(variable.ty).map(|opaque| opaque.kind)) {
            (Modes::UBO, _) => ResourceKind::Ubo,
            (Modes::SSBO, _) => ResourceKind::Ssbo,
            (Modes::IMAGE | Modes::UNIFORM, Some(OpaqueKind::Image)) => ResourceKind::Image,
            (Modes::UNIFORM, Some(OpaqueKind::Combined | OpaqueKind::Texture)) => ResourceKind::Texture,
            _ => return Vec::new(),
        };
        let inner = types.without_arrays(variable.ty);
        let block = if let Type::Struct { name, .. } = &types[inner] { name } else { "" };
        let is_array = inner != variable.ty && (types.opaque(inner).is_some() || !block.is_empty());
        let own_name = |element: u32| match variable.set {
            // Under GL the default uniform block comes first.
            None if pasted.info.api == Api::Gl => Some(ResourceName::slot(
                variable.binding.checked_add(element + u32::from(kind == ResourceKind::Ubo))?,
            )),
            None => None,
            set => self.bindings.elements().find_map(|(own_kind, key, own_element, name)| {
                let is_same =
                    (own_kind, key.set, key.binding, own_element) == (kind, set, variable.binding, element);
                (is_same && key.variable.is_none_or(|own| own == id)).then_some(name)
            }),
        };
        let count = Some(types.array_size(variable.ty)).filter(|&count| count > 0).unwrap_or(MOST_ELEMENTS);
        let resource = |element: u32| {
            let names = [variable.plain_name(), block].into_iter().filter(|name| !name.is_empty());
            let indexed = names.clone().filter(|_| is_array).map(|name| format!("{name}[{element}]"));
            // As in GL, the name of an array stands for its first element too.
            let plain = names.filter(|_| element == 0).map(str::to_owned);
            Some(NamedResource {
                kind,
                names: indexed.chain(plain).collect(),
                own: own_name(element)?,
                binding: variable.binding,
                element: is_array.then_some(element),
            })
        };
        (0..if is_array { count.min(MOST_ELEMENTS) } else { 1 }).filter_map(resource).collect()
    }
}

struct Walk<'a> {
    types: &'a Types,
    bound: Bound,
    fields: &'a mut Vec<Field>,
    steps_left: usize,
}

impl Walk<'_> {
    /// `None` once the block has been listed for long enough.
    fn visit(&mut self, ty: TypeId, path: &str, start: u32) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let types = self.types;
        match (&types[ty], types.scalar(ty)) {
            (_, Some(scalar)) if matches!(scalar.bits, 1 | 32) && types.scalar_count(ty) <= MOST_NUMBERS => {
                let each = types.without_arrays(ty);
                let columns = types.slot_count(each);
                self.fields.push(Field {
                    bound: self.bound,
                    path: path.to_owned(),
                    scalar,
                    shape: [columns, types.scalar_count(each) / columns].map(|count| count as u8),
                    words: types.scalar_offsets(ty, start).into_iter().map(|byte| byte / 4).collect(),
                });
            }
            (&Type::Array { element, length, stride }, None) => {
                for index in 0..length {
                    self.visit(
                        element,
                        &format!("{path}[{index}]"),
                        start.checked_add(index.checked_mul(stride)?)?,
                    )?;
                }
            }
            _ => {
                for Member { name, ty, offset } in types.members(ty) {
                    let path = if path.is_empty() { name.to_string() } else { format!("{path}.{name}") };
                    self.visit(*ty, &path, start.checked_add((*offset)?)?)?;
                }
            }
        }
        Some(())
    }
}

/// A name for each vector and matrix among the inputs or outputs, and for each column of a matrix.
fn interface(shader: &Shader, mode: Modes) -> Vec<NamedWords<(Slot, u8)>> {
    let mut named = Vec::new();
    for (_, variable) in shader.variables_of(mode).filter(|(_, variable)| !variable.plain_name().is_empty()) {
        let vertices =
            shader.types.elements(variable.ty).filter(|_| variable.is_per_vertex(shader.info.stage));
        let ty = vertices.map_or(variable.ty, |(each, _)| each);
        let Some(first) = variable.slot().filter(|_| shader.types.slot_count(ty) <= MOST_ELEMENTS) else {
            continue;
        };
        if variable.is(Qualifiers::COMPACT) {
            let place = |word: u32| Some((first.offset(word / 4)?, word as u8 % 4));
            let words = (0..shader.types.scalar_count(ty)).map(|index| index + u32::from(variable.component));
            named.extend(words.enumerate().map(|(index, word)| NamedWords {
                name: format!("{}[{index}]", variable.plain_name()),
                places: Vec::from_iter(place(word)),
            }));
        } else {
            let mut slots = (0..).map_while(|count| first.offset(count));
            name_slots(&shader.types, ty, variable.plain_name(), variable.component, &mut slots, &mut named);
        }
    }
    named
}

fn name_slots(
    types: &Types,
    ty: TypeId,
    name: &str,
    component: u8,
    slots: &mut dyn Iterator<Item = Slot>,
    named: &mut Vec<NamedWords<(Slot, u8)>>,
) {
    let first = named.len();
    if let Some((def, slot)) = types.def(ty).and_then(|def| Some((def, slots.next()?))) {
        let places = (component..(component + def.components).min(4)).map(|component| (slot, component));
        named.push(NamedWords { name: name.to_owned(), places: places.collect() });
    }
    if let Some((element, length)) = types.elements(ty) {
        (0..length.min(MOST_ELEMENTS)).take_while(|_| types.slot_count(element) > 0).for_each(|index| {
            name_slots(types, element, &format!("{name}[{index}]"), component, slots, named)
        });
    }
    if matches!(types[ty], Type::Matrix { .. }) {
        let places = named[first..].iter().flat_map(|column| column.places.clone()).collect();
        named.push(NamedWords { name: name.to_owned(), places });
    }
    for member in types.members(ty) {
        name_slots(types, member.ty, &format!("{name}.{}", member.name), 0, slots, named);
    }
}

impl Shader {
    /// What the source calls the place that a deref points to, such as `light.colour[2]`. `None` for a compiler's temporary.
    pub fn place_name(&self, func: &Function, deref: Value) -> Option<String> {
        const GLSLANG_TEMPORARIES: [&str; 2] = ["param", "indexable"];
        let step = func[deref].as_deref()?;
        let whole = step.parent().and_then(|parent| func[parent].as_deref()).map(|parent| parent.ty);
        Some(match step.kind {
            DerefKind::Var(id) => {
                let variable = &self.variables[id];
                let is_hidden =
                    variable.name.starts_with('.') || GLSLANG_TEMPORARIES.contains(&variable.plain_name());
                (!is_hidden).then(|| variable.plain_name().to_owned())?
            }
            DerefKind::Cast { parent, .. } => {
                let parameter = func.intrinsic_of(parent, IntrinsicOp::LoadParam);
                parameter
                    .and_then(|it| func.param_names.get(it.param_idx() as usize))
                    .map_or(String::new(), |name| name.to_string())
            }
            DerefKind::Struct { parent, member } => {
                let path = self.place_name(func, parent)?;
                format!(
                    "{path}{}{}",
                    if path.is_empty() { "" } else { "." },
                    self.types.members(whole?)[member as usize].name
                )
            }
            DerefKind::Array { parent, index } => {
                match (self.place_name(func, parent)?, func.constant(index)) {
                    (path, Some(index @ 0..4)) if self.types.def(whole?).is_some() => {
                        format!("{path}.{}", &"xyzw"[index as usize..][..1])
                    }
                    (path, Some(index)) => format!("{path}[{index}]"),
                    (path, None) => format!("{path}[…]"),
                }
            }
            _ => return None,
        })
    }
}
