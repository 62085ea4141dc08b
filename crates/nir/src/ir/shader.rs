//! A whole shader: its header, variables and functions.

use std::ops::Range;
use std::sync::Arc;

use bitflags::bitflags;
use cranelift_entity::{PrimaryMap, entity_impl};
use launch::{Slot, Stage};

use rustc_hash::FxHashSet;

use super::{Deref, DerefKind, Function, InstKind, Opaque, OpaqueKind, Origin, ShaderInfo, TypeId, Types};
use crate::ops::{Access, ImageFormat, InterpMode, IntrinsicOp};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FuncId(u32);
entity_impl!(FuncId, "function");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(u32);
entity_impl!(VarId, "variable");

pub type Variables = PrimaryMap<VarId, Arc<Variable>>;

#[derive(Clone, Debug)]
pub struct Shader {
    pub info: ShaderInfo,
    /// Both global and local ones. Clones of the shader share each until it is changed.
    pub variables: Variables,
    pub types: Types,
    pub functions: PrimaryMap<FuncId, Function>,
    pub entry_point: FuncId,
}

impl Shader {
    /// A shader with an empty `main`.
    pub fn new(stage: Stage) -> Self {
        let mut functions = PrimaryMap::new();
        let entry_point = functions.push(Function::new("main"));
        let (variables, types) = Default::default();
        Self { info: ShaderInfo::new(stage), variables, types, functions, entry_point }
    }

    pub fn entry(&self) -> &Function {
        &self.functions[self.entry_point]
    }

    pub fn entry_mut(&mut self) -> &mut Function {
        &mut self.functions[self.entry_point]
    }

    /// Drops the other functions, of which the entry point must call none. Their variables become its own.
    pub fn keep_only_entry_point(&mut self) {
        if self.functions.len() > 1 {
            let entry = std::mem::replace(self.entry_mut(), Function::new(""));
            self.functions.clear();
            self.entry_point = self.functions.push(entry);
            for variable in self.variables.values_mut().filter(|variable| variable.owner.is_some()) {
                Arc::make_mut(variable).owner = Some(self.entry_point);
            }
        }
    }

    /// The UBOs from this number on are free for the driver's own use.
    pub fn first_spare_ubo(&self) -> u32 {
        let func = self.entry();
        let loads = func.values().filter_map(|value| func.intrinsic_of(value, IntrinsicOp::LoadUbo));
        // Where the header does not count them, a computed index may name any of GL's slots.
        const LAST_GL_UBO: u32 = 15;
        let is_open = |index| {
            self.info.declared.ubos == 0
                && func.intrinsic_of(index, IntrinsicOp::BindlessResourceIr3).is_none()
        };
        let last = |index| func.constant_u32(index).or_else(|| is_open(index).then_some(LAST_GL_UBO));
        let read = loads.filter_map(|load| last(load.srcs[0]));
        read.map(|ubo| ubo.saturating_add(1)).fold(self.info.declared.ubos.max(1), u32::max)
    }

    /// The long arrays of numbers that keep their initialiser, as they are only ever read. They stay data, where other
    /// initialisers become stores.
    pub(crate) fn lookup_tables(&self) -> FxHashSet<VarId> {
        /// Shorter ones are worth their stores, through which constant indices fold.
        const LEAST_SCALARS: usize = 1024;
        let is_long_array = |variable: &Variable| {
            matches!(&variable.initializer, Some(Initializer::Scalars(scalars)) if scalars.len() >= LEAST_SCALARS)
                && (Modes::TEMPORARY | Modes::CONSTANT).contains(variable.mode)
                && self.types.scalar(variable.ty).is_some()
        };
        let mut tables: FxHashSet<_> =
            self.variables.keys().filter(|&id| is_long_array(&self.variables[id])).collect();
        if tables.is_empty() {
            return tables;
        }
        for func in self.functions.values() {
            let mut disqualify = |src| _ = func.deref_variable(src).map(|id| tables.remove(&id));
            for value in func.values() {
                match &func[value].kind {
                    InstKind::Deref(Deref { kind: DerefKind::Array { .. }, .. }) => {}
                    InstKind::Intrinsic(load) if load.op() == IntrinsicOp::LoadDeref => {}
                    InstKind::Intrinsic(copy) if copy.op() == IntrinsicOp::CopyDeref => {
                        disqualify(copy.srcs[0])
                    }
                    _ => func[value].for_each_src(&mut disqualify),
                }
            }
        }
        tables
    }

    pub fn declared_textures(&self) -> DeclaredTextures {
        let textures = self.variables_of(Modes::UNIFORM).filter_map(|(_, variable)| {
            let opaque = self.types.opaque(variable.ty)?;
            let end = variable.binding.saturating_add(self.types.slot_count(variable.ty));
            matches!(opaque.kind, OpaqueKind::Combined | OpaqueKind::Texture)
                .then(|| TextureSlots { slots: variable.binding..end, opaque: opaque.clone() })
        });
        let mut textures: Vec<_> = textures.collect();
        textures.sort_by_cached_key(|texture| texture.slots.start);
        // Where declarations overlap, the one that starts first keeps its slots.
        let mut taken = 0;
        textures.retain_mut(|texture| {
            texture.slots.start = texture.slots.start.max(taken);
            taken = taken.max(texture.slots.end);
            !texture.slots.is_empty()
        });
        DeclaredTextures(textures)
    }

    /// The variables of any of these modes.
    pub fn variables_of(&self, modes: Modes) -> impl Iterator<Item = (VarId, &Variable)> {
        self.variables
            .iter()
            .map(|(id, variable)| (id, &**variable))
            .filter(move |entry| modes.intersects(entry.1.mode))
    }
}

/// The types that the variables give to the textures in plain slots.
pub struct DeclaredTextures(Vec<TextureSlots>);

struct TextureSlots {
    slots: Range<u32>,
    opaque: Opaque,
}

impl DeclaredTextures {
    pub fn get(&self, slot: u32) -> Option<&Opaque> {
        let texture = self.0.get(self.0.partition_point(|texture| texture.slots.end <= slot))?;
        texture.slots.contains(&slot).then_some(&texture.opaque)
    }
}

bitflags! {
    /// Kinds of storage.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Modes: u32 {
        const SYSTEM = 1;
        const UNIFORM = 1 << 1;
        const SHADER_IN = 1 << 2;
        const SHADER_OUT = 1 << 3;
        const IMAGE = 1 << 4;
        const UBO = 1 << 5;
        const PUSH_CONST = 1 << 6;
        const SSBO = 1 << 7;
        const CONSTANT = 1 << 8;
        const TASK_PAYLOAD = 1 << 9;
        const SHADER_TEMP = 1 << 10;
        const FUNCTION_TEMP = 1 << 11;
        const SHARED = 1 << 12;
        const GLOBAL = 1 << 13;
    }
}

bitflags! {
    /// What a declaration says of a variable besides its mode, access and interpolation. In printing order.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Qualifiers: u16 {
        const BINDLESS = 1;
        const CENTROID = 1 << 1;
        const SAMPLE = 1 << 2;
        const PATCH = 1 << 3;
        const INVARIANT = 1 << 4;
        const PER_VIEW = 1 << 5;
        const PER_PRIMITIVE = 1 << 6;
        const PER_VERTEX = 1 << 7;
        const RAY_QUERY = 1 << 8;
        const FB_FETCH_OUTPUT = 1 << 9;
        const HIGHP = 1 << 10;
        const MEDIUMP = 1 << 11;
        const LOWP = 1 << 12;
        /// An array of scalars that are packed four to a slot.
        const COMPACT = 1 << 13;
    }
}

impl Qualifiers {
    pub const PRECISION: Self = Self::HIGHP.union(Self::MEDIUMP).union(Self::LOWP);
}

impl Modes {
    /// Variables that one invocation has to itself.
    pub const TEMPORARY: Self = Self::SHADER_TEMP.union(Self::FUNCTION_TEMP);
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Location {
    None,
    Slot(Slot),
    /// The API's location of a uniform.
    Number(u32),
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Initializer {
    Zero,
    /// The raw bits of each scalar, in the order of elements, columns and components.
    Scalars(Vec<u64>),
    /// As it was printed, where the text does not say enough to read it.
    Text(String),
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Unique within the shader.
    pub name: String,
    pub mode: Modes,
    pub ty: TypeId,
    /// The function that it is local to.
    pub owner: Option<FuncId>,
    pub qualifiers: Qualifiers,
    pub interpolation: InterpMode,
    pub access: Access,
    pub format: ImageFormat,
    pub location: Location,
    /// The first component within the slot.
    pub component: u8,
    pub driver_location: u32,
    pub binding: u32,
    /// The descriptor set, which Mesa does not print.
    pub set: Option<u32>,
    pub initializer: Option<Initializer>,
    pub origin: Origin,
}

impl Variable {
    pub fn new(name: impl Into<String>, mode: Modes, ty: TypeId) -> Self {
        Self {
            name: name.into(),
            mode,
            ty,
            owner: None,
            qualifiers: Qualifiers::empty(),
            interpolation: InterpMode::None,
            access: Access::empty(),
            format: ImageFormat::NONE,
            location: Location::None,
            component: 0,
            driver_location: 0,
            binding: 0,
            set: None,
            initializer: None,
            origin: Origin::default(),
        }
    }

    pub fn is(&self, qualifier: Qualifiers) -> bool {
        self.qualifiers.contains(qualifier)
    }

    pub fn slot(&self) -> Option<Slot> {
        if let Location::Slot(slot) = self.location { Some(slot) } else { None }
    }

    /// Whether its outermost array counts vertices.
    pub fn is_per_vertex(&self, stage: Stage) -> bool {
        let has_vertices = match self.mode {
            Modes::SHADER_IN => matches!(stage, Stage::TessCtrl | Stage::TessEval | Stage::Geometry),
            Modes::SHADER_OUT => stage == Stage::TessCtrl,
            _ => false,
        };
        has_vertices && !self.is(Qualifiers::PATCH) && self.slot() != Some(Slot::PRIMITIVE_ID)
    }

    /// The system value that it stands for, if it is one.
    pub fn system_value(&self, stage: Stage) -> Option<Slot> {
        match (stage, self.mode, self.slot()?) {
            (_, Modes::SYSTEM, slot) => Some(slot),
            (Stage::Fragment, Modes::SHADER_IN, Slot::POS) => Some(Slot::SV_FRAG_COORD),
            (Stage::Fragment, Modes::SHADER_IN, Slot::FACE) => Some(Slot::SV_FRONT_FACE),
            (Stage::Geometry, Modes::SHADER_IN, Slot::PRIMITIVE_ID) => Some(Slot::SV_PRIMITIVE_ID),
            _ => None,
        }
    }
}
