//! Instructions, and the values that they define.

use std::sync::Arc;

use bitflags::bitflags;
use cranelift_entity::entity_impl;
use smallvec::SmallVec;

use super::{AluSrc, BlockId, FuncId, Modes, Origin, Stamp, TypeId, VarId};
use crate::ops::{AluOp, Intrinsic, Tex, named_enum};

/// Names an instruction of a function, and the value that it defines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "%");

/// The shape of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Def {
    pub components: u8,
    pub bit_size: u8,
    /// Whether it can differ within a wave. Only the divergence analysis makes this dependable.
    pub divergent: bool,
}

impl Def {
    /// For an instruction that defines nothing.
    pub const NONE: Self = Self::new(0, 0);
    pub const BOOL: Self = Self::new(1, 1);
    pub const WORD: Self = Self::new(1, 32);

    pub const fn new(components: u8, bit_size: u8) -> Self {
        Self { components, bit_size, divergent: true }
    }

    pub fn exists(self) -> bool {
        self.components != 0
    }

    pub fn same_shape(self, other: Self) -> bool {
        (self.components, self.bit_size) == (other.components, other.bit_size)
    }

    /// A write mask of every component.
    pub fn full_mask(self) -> u32 {
        (1 << self.components) - 1
    }
}

impl std::fmt::Display for Def {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.components {
            1 => write!(f, "{}", self.bit_size),
            components => write!(f, "{}x{components}", self.bit_size),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub kind: InstKind,
    pub def: Def,
    pub origin: Origin,
    pub stamp: Stamp,
}

/// The raw bits of each component of a constant; see [`crate::number`].
pub type Constant = SmallVec<[u64; 4]>;

#[derive(Clone, Debug)]
pub enum InstKind {
    Alu(Alu),
    Const(Constant),
    Undef,
    Intrinsic(Intrinsic),
    Tex(Box<Tex>),
    Deref(Deref),
    Phi(Phi),
    Jump(Jump),
    Call(Call),
    Unknown(Box<Unknown>),
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct AluFlags: u8 {
        /// No rewrite may change the result.
        const EXACT = 1;
        const NO_SIGNED_WRAP = 2;
        const NO_UNSIGNED_WRAP = 4;
        const PRESERVE_SIGNED_ZERO = 8;
        const PRESERVE_INF = 16;
        const PRESERVE_NAN = 32;
        /// The flags that forbid rewrites, which whatever replaces the instruction inherits.
        const FLOAT_CONTROLS = 1 | 8 | 16 | 32;
    }
}

#[derive(Clone, Debug)]
pub struct Alu {
    pub op: AluOp,
    pub flags: AluFlags,
    pub srcs: SmallVec<[AluSrc; 4]>,
}

impl Alu {
    /// An instruction that reads its sources without swizzles.
    pub fn new(op: AluOp, srcs: &[Value]) -> Self {
        Self { op, flags: AluFlags::empty(), srcs: srcs.iter().copied().map(AluSrc::whole).collect() }
    }

    pub fn is_exact(&self) -> bool {
        self.flags.contains(AluFlags::EXACT)
    }

    /// How many components source `index` supplies when the result is `def`.
    #[inline]
    pub fn src_components(&self, index: usize, def: Def) -> u8 {
        match self.op.info().inputs[index].components {
            0 => def.components,
            fixed => fixed,
        }
    }

    /// The sources that are read as floats.
    pub fn float_sources(&self) -> impl Iterator<Item = Value> {
        let inputs = self.srcs.iter().zip(self.op.info().inputs);
        inputs.filter(|(_, input)| input.ty.base == crate::BaseType::Float).map(|(src, _)| src.value)
    }
}

/// A pointer to a variable, or to a part of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Deref {
    pub kind: DerefKind,
    pub modes: Modes,
    /// The type pointed to.
    pub ty: TypeId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum DerefKind {
    Var(VarId),
    Array {
        parent: Value,
        index: Value,
    },
    /// Every element, in a `copy_deref`.
    Wildcard {
        parent: Value,
    },
    /// Steps the pointer itself by whole elements.
    PtrAsArray {
        parent: Value,
        index: Value,
    },
    Struct {
        parent: Value,
        member: u32,
    },
    Cast {
        parent: Value,
        stride: u32,
        align_mul: u32,
        align_offset: u32,
    },
}

impl Deref {
    pub fn parent(&self) -> Option<Value> {
        match self.kind {
            DerefKind::Var(_) => None,
            DerefKind::Array { parent, .. }
            | DerefKind::Wildcard { parent }
            | DerefKind::PtrAsArray { parent, .. }
            | DerefKind::Struct { parent, .. }
            | DerefKind::Cast { parent, .. } => Some(parent),
        }
    }
}

/// Picks a value by the block that control came from.
#[derive(Clone, Debug, Default)]
pub struct Phi {
    pub srcs: SmallVec<[(BlockId, Value); 4]>,
}

impl Phi {
    pub fn src(&self, predecessor: BlockId) -> Option<Value> {
        self.srcs.iter().find(|src| src.0 == predecessor).map(|src| src.1)
    }
}

named_enum! {
    /// Ends a block, and leaves for somewhere other than the next node.
    Jump { Break "break", Continue "continue", Return "return", Halt "halt" }
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: FuncId,
    pub args: Vec<Value>,
}

/// An operation that no table has. It prints as it was read, but cannot run.
#[derive(Clone, Debug)]
pub struct Unknown {
    /// With its `@`, if it is an intrinsic.
    pub name: Arc<str>,
    pub srcs: Vec<Value>,
    /// The text before, between and after the sources.
    pub text: Vec<String>,
}

/// Calls `$visit` on each source of `$kind`, borrowed as the last arguments say.
macro_rules! visit_sources {
    ($kind:expr, $visit:ident, $iter:ident, $($borrow:tt)+) => {
        match $kind {
            InstKind::Alu(alu) => alu.srcs.$iter().for_each(|src| $visit($($borrow)+ src.value)),
            InstKind::Intrinsic(intrinsic) => intrinsic.srcs.$iter().for_each($visit),
            InstKind::Tex(tex) => tex.srcs.$iter().for_each(|src| $visit($($borrow)+ src.1)),
            InstKind::Phi(phi) => phi.srcs.$iter().for_each(|src| $visit($($borrow)+ src.1)),
            InstKind::Call(call) => call.args.$iter().for_each($visit),
            InstKind::Unknown(unknown) => unknown.srcs.$iter().for_each($visit),
            InstKind::Deref(deref) => match $($borrow)+ deref.kind {
                DerefKind::Var(_) => {}
                DerefKind::Array { parent, index } | DerefKind::PtrAsArray { parent, index } => {
                    $visit(parent);
                    $visit(index);
                }
                DerefKind::Wildcard { parent } | DerefKind::Struct { parent, .. } | DerefKind::Cast { parent, .. } => {
                    $visit(parent)
                }
            },
            InstKind::Const(_) | InstKind::Undef | InstKind::Jump(_) => {}
        }
    };
}

/// Accessors for one kind of instruction.
macro_rules! accessors {
    ($($variant:ident $ty:ty, $get:ident, $get_mut:ident;)+) => {$(
        #[inline]
        pub fn $get(&self) -> Option<&$ty> {
            if let InstKind::$variant(inner) = &self.kind { Some(inner) } else { None }
        }

        #[inline]
        pub fn $get_mut(&mut self) -> Option<&mut $ty> {
            if let InstKind::$variant(inner) = &mut self.kind { Some(inner) } else { None }
        }
    )+};
}

impl Inst {
    pub fn new(kind: InstKind, def: Def, origin: Origin) -> Inst {
        Inst { kind, def, origin, stamp: Stamp::default() }
    }

    accessors! {
        Alu Alu, as_alu, as_alu_mut;
        Const Constant, as_const, as_const_mut;
        Intrinsic Intrinsic, as_intrinsic, as_intrinsic_mut;
        Tex Tex, as_tex, as_tex_mut;
        Deref Deref, as_deref, as_deref_mut;
        Phi Phi, as_phi, as_phi_mut;
    }

    #[inline]
    pub fn is_phi(&self) -> bool {
        matches!(self.kind, InstKind::Phi(_))
    }

    #[inline]
    pub fn for_each_src(&self, mut visit: impl FnMut(Value)) {
        let mut visit = |value: &Value| visit(*value);
        visit_sources!(&self.kind, visit, iter, &);
    }

    #[inline]
    pub fn for_each_src_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        visit_sources!(&mut self.kind, visit, iter_mut, &mut);
    }

    /// Whether it can be dropped when its value is unused.
    #[inline]
    pub fn can_eliminate(&self) -> bool {
        match &self.kind {
            InstKind::Intrinsic(intrinsic) => intrinsic.can_eliminate(),
            InstKind::Jump(_) | InstKind::Call(_) | InstKind::Unknown(_) => false,
            _ => true,
        }
    }

    /// The name of its operation.
    pub fn name(&self) -> &str {
        match &self.kind {
            InstKind::Alu(alu) => alu.op.name(),
            InstKind::Const(_) => "load_const",
            InstKind::Undef => "undefined",
            InstKind::Intrinsic(intrinsic) => intrinsic.op().name(),
            InstKind::Tex(tex) => tex.op.name(),
            InstKind::Deref(deref) => match deref.kind {
                DerefKind::Var(_) => "deref_var",
                DerefKind::Array { .. } => "deref_array",
                DerefKind::Wildcard { .. } => "deref_array_wildcard",
                DerefKind::PtrAsArray { .. } => "deref_ptr_as_array",
                DerefKind::Struct { .. } => "deref_struct",
                DerefKind::Cast { .. } => "deref_cast",
            },
            InstKind::Phi(_) => "phi",
            InstKind::Jump(jump) => jump.name(),
            InstKind::Call(_) => "call",
            InstKind::Unknown(unknown) => &unknown.name,
        }
    }
}
