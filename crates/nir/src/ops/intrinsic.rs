//! Intrinsic instructions, what a row of their table holds, and the macro that turns rows into code.

use smallvec::SmallVec;

use super::{Access, Family, Index, IntrinsicOp};
use crate::{Def, Modes, Value};

const MAX_INDICES: usize = 9;

/// What an intrinsic defines.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dest {
    Nothing,
    /// A value of any number of components.
    Any,
    Components(u8),
}

/// How freely an intrinsic can be moved or dropped.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effect {
    /// Depends on its sources alone, so it can be moved, merged and dropped.
    Pure,
    /// Depends on memory that may change. It can be dropped.
    Reads,
    /// Depends on which invocations run it together. It can be dropped.
    Convergent,
    /// Must stay where it is.
    Writes,
}

/// Whether an intrinsic's result can differ within a wave.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Divergence {
    Uniform,
    Divergent,
    /// Only if a source does.
    Sources,
}

named_enum! {
    /// What a source is to its intrinsic.
    Role {
        Address "address", Ballot "ballot", Barycentric "barycentric", Buffer "buffer", Code "code",
        Compare "compare", Condition "condition", Coord "coord", Data "data",
        Default "default", Delta "delta", Deref "deref", Element "element",
        Exclusive "exclusive", From "from", Image "image", Inclusive "inclusive",
        Index "index", Invocation "invocation", Lod "lod", Mask "mask",
        Offset "offset", PrimitiveVertices "primitive_vertices", Reg "reg", Resource "resource",
        Sample "sample", Sampler "sampler", Step "step", Texture "texture",
        To "to", Value "value", Vertex "vertex", View "view", Vertices "vertices",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub role: Role,
    /// 0 stands for any number.
    pub components: u8,
}

/// One row of the intrinsic table.
pub struct IntrinsicInfo {
    pub name: &'static str,
    pub doc: &'static str,
    pub sources: &'static [Source],
    pub dest: Dest,
    /// In the order in which they are printed.
    pub indices: &'static [Index],
    pub effect: Effect,
    pub divergence: Divergence,
    pub families: Family,
    /// Where an instruction keeps each [`Index`]; past the end if it has none.
    pub(super) places: [u8; Index::ALL.len()],
}

pub(super) const fn places(indices: &[Index]) -> [u8; Index::ALL.len()] {
    assert!(indices.len() <= MAX_INDICES);
    let mut places = [u8::MAX; Index::ALL.len()];
    let mut place = 0;
    while place < indices.len() {
        places[indices[place] as usize] = place as u8;
        place += 1;
    }
    places
}

impl IntrinsicOp {
    pub fn name(self) -> &'static str {
        self.info().name
    }

    pub fn has(self, index: Index) -> bool {
        self.info().places[index as usize] != u8::MAX
    }

    /// For an operation with an [`Index::Io`]: whether it is about an input or an output.
    pub fn io_mode(self) -> Modes {
        if self.is(Family::INPUT) { Modes::SHADER_IN } else { Modes::SHADER_OUT }
    }

    /// Which source has this role.
    pub fn position(self, role: Role) -> Option<usize> {
        self.info().sources.iter().position(|source| source.role == role)
    }
}

/// An intrinsic with its sources and constant indices.
///
/// Each index has a getter and a setter: `base()`, `set_base(4)`, and `with_base(4)` for building. An index
/// that the operation lacks reads as zero, and ignores what is written to it.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Intrinsic {
    op: IntrinsicOp,
    pub srcs: SmallVec<[Value; 4]>,
    indices: [u32; MAX_INDICES],
}

impl Intrinsic {
    pub fn new(op: IntrinsicOp, srcs: &[Value]) -> Self {
        Self { op, srcs: SmallVec::from_slice(srcs), indices: [0; MAX_INDICES] }
    }

    #[inline]
    pub fn op(&self) -> IntrinsicOp {
        self.op
    }

    /// Another operation, with those of this one's indices that it has too.
    pub fn converted(&self, op: IntrinsicOp, srcs: &[Value]) -> Self {
        let mut new = Self::new(op, srcs);
        for &index in op.info().indices {
            new.set_word(index, self.word(index));
        }
        new
    }

    #[inline]
    pub(crate) fn word(&self, index: Index) -> u32 {
        self.indices.get(usize::from(self.op.info().places[index as usize])).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn set_word(&mut self, index: Index, word: u32) {
        if let Some(place) = self.indices.get_mut(usize::from(self.op.info().places[index as usize])) {
            *place = word;
        }
    }

    /// The source with this role.
    pub fn src(&self, role: Role) -> Option<Value> {
        self.op.position(role).map(|position| self.srcs[position])
    }

    /// A `decl_reg`; a `length` of 0 is for a register that is not an array.
    pub fn declare_register(def: Def, length: u32) -> Self {
        let declaration = Self::new(IntrinsicOp::DeclReg, &[]).with_num_components(def.components.into());
        declaration.with_bit_size(def.bit_size.into()).with_num_array_elems(length).with_divergent(1)
    }

    /// The shape of each element of the register that a `decl_reg` declares.
    pub fn register_def(&self) -> Def {
        Def::new(self.num_components() as u8, self.bit_size() as u8)
    }

    /// Whether it can be dropped when its result is unused.
    pub fn can_eliminate(&self) -> bool {
        self.op.info().effect != Effect::Writes && !self.access().contains(Access::VOLATILE)
    }

    /// Whether it gives the same result wherever it stands.
    pub fn can_reorder(&self) -> bool {
        match self.op.info().effect {
            Effect::Pure => true,
            Effect::Reads => self.access() & (Access::REORDERABLE | Access::VOLATILE) == Access::REORDERABLE,
            Effect::Convergent | Effect::Writes => false,
        }
    }
}

/// A row's `-> N` or `-> _`; or a source's `: N`, which is 1 when left out.
macro_rules! shape {
    (dest) => {
        Dest::Nothing
    };
    (dest _) => {
        Dest::Any
    };
    (dest $components:literal) => {
        Dest::Components($components)
    };
    (source) => {
        1
    };
    (source _) => {
        0
    };
    (source $components:literal) => {
        $components
    };
}
pub(super) use shape;

/// Turns rows, in groups that share an effect and a divergence, into [`IntrinsicOp`].
macro_rules! intrinsics {
    ($($effect:ident $divergence:ident {$(
        #[doc = $doc:literal]
        $op:ident $name:ident ($($source:ident $(: $width:tt)?),*) $(-> $dest:tt)?, [$($index:ident)*] $($family:ident)*;
    )+})+) => {
        /// An operation that is neither arithmetic nor a texture access.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum IntrinsicOp { $($(#[doc = $doc] $op,)+)+ }

        static TABLE: &[IntrinsicInfo] = &[$($(IntrinsicInfo {
            name: stringify!($name),
            doc: $doc.trim_ascii(),
            sources: &[$(Source { role: Role::$source, components: shape!(source $($width)?) }),*],
            dest: shape!(dest $($dest)?),
            indices: &[$(Index::$index),*],
            effect: Effect::$effect,
            divergence: Divergence::$divergence,
            families: Family::empty()$(.union(Family::$family))*,
            places: places(&[$(Index::$index),*]),
        },)+)+];

        impl IntrinsicOp {
            pub const ALL: &[Self] = &[$($(Self::$op,)+)+];

            #[inline]
            pub fn info(self) -> &'static IntrinsicInfo {
                &TABLE[self as usize]
            }

            pub fn from_name(name: &str) -> Option<Self> {
                static BY_NAME: std::sync::LazyLock<rustc_hash::FxHashMap<&str, IntrinsicOp>> =
                    std::sync::LazyLock::new(|| IntrinsicOp::ALL.iter().map(|&op| (op.name(), op)).collect());
                BY_NAME.get(name).copied()
            }
        }
    };
}
pub(super) use intrinsics;
