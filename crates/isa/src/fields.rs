//! What an instruction holds besides its opcode, flags and operands.

use bitflags::bitflags;

/// An enum whose variants each have a spelling, and a number in the encoding.
pub(crate) trait Coded: Copy + Default + 'static {
    const ALL: &'static [Self];

    fn code(self) -> i64;

    fn spelling(self) -> &'static str;

    fn from_code(code: i64) -> Self {
        Self::ALL.iter().copied().find(|variant| variant.code() == code).unwrap_or_default()
    }
}

macro_rules! coded_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $code:literal $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$meta])* $variant,)*
        }

        impl $name {
            pub const fn name(self) -> &'static str {
                match self {
                    $($name::$variant => $text,)*
                }
            }

            pub fn from_name(name: &str) -> Option<$name> {
                Self::ALL.iter().copied().find(|variant| variant.name() == name)
            }
        }

        impl Coded for $name {
            const ALL: &'static [Self] = &[$($name::$variant,)*];

            fn code(self) -> i64 {
                match self {
                    $($name::$variant => $code,)*
                }
            }

            fn spelling(self) -> &'static str {
                self.name()
            }
        }
    };
}

coded_enum! {
    /// The type of a move, a texture result or a memory element.
    Type {
        F16 = 0 "f16",
        F32 = 1 "f32",
        U16 = 2 "u16",
        #[default]
        U32 = 3 "u32",
        S16 = 4 "s16",
        S32 = 5 "s32",
        U8 = 6 "u8",
        /// A byte in a full register.
        U8In32 = 7 "u8_32",
        /// Only for atomics, where it takes the place of `u8`.
        U64 = 8 "u64",
    }
}

impl Type {
    pub const fn bits(self) -> u32 {
        match self {
            Type::U8 | Type::U8In32 => 8,
            Type::F16 | Type::U16 | Type::S16 => 16,
            Type::F32 | Type::U32 | Type::S32 => 32,
            Type::U64 => 64,
        }
    }

    /// Whether values of this type live in half registers.
    pub const fn is_half(self) -> bool {
        matches!(self, Type::F16 | Type::U16 | Type::S16 | Type::U8)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Type::F16 | Type::F32)
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Type::S16 | Type::S32)
    }
}

coded_enum! {
    /// How `cov` rounds.
    Round {
        #[default]
        Zero = 0 "",
        Even = 1 "(even)",
        Up = 2 "(pos_infinity)",
        Down = 3 "(neg_infinity)",
    }
}

coded_enum! {
    /// What a comparison tests.
    Cond {
        #[default]
        Lt = 0 "lt",
        Le = 1 "le",
        Gt = 2 "gt",
        Ge = 3 "ge",
        Eq = 4 "eq",
        Ne = 5 "ne",
    }
}

coded_enum! {
    /// What an atomic does to memory. `Min` and `Max` take their signedness from the type.
    AtomicOp {
        #[default]
        Add = 0 "add",
        Sub = 1 "sub",
        Xchg = 2 "xchg",
        Inc = 3 "inc",
        Dec = 4 "dec",
        CmpXchg = 5 "cmpxchg",
        Min = 6 "min",
        Max = 7 "max",
        And = 8 "and",
        Or = 9 "or",
        Xor = 10 "xor",
    }
}

coded_enum! {
    /// Which fiber `shfl` reads: `id ^ k`, `id - k` or `id + k`; the rotating forms wrap around.
    Shuffle {
        #[default]
        Xor = 1 "xor",
        Up = 2 "up",
        Down = 3 "down",
        RotateUp = 6 "rup",
        RotateDown = 7 "rdown",
    }
}

coded_enum! {
    /// Where the index of a descriptor comes from.
    IndexMode {
        /// From the instruction.
        #[default]
        Imm = 0 "imm",
        /// From a register on which the active fibers agree.
        Uniform = 1 "uniform",
        NonUniform = 2 "nonuniform",
    }
}

bitflags! {
    /// The on/off options of an opcode, mostly spelt as suffixes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Options: u32 {
        /// cat5 `.3d`: three coordinates.
        const THREE_D = 1 << 0;
        /// cat5 `.a`: a layer follows the coordinates.
        const ARRAY = 1 << 1;
        /// cat5 `.o`: texel offsets lead the second source.
        const OFFSETS = 1 << 2;
        /// cat5 `.p`: a divisor ends the first source. Also marks the second of a `dsxpp.1` pair.
        const PROJECT = 1 << 3;
        /// cat5 `.s`: compares with a reference value.
        const SHADOW = 1 << 4;
        /// `isam.v`: consecutive elements of an SSBO.
        const VECTOR = 1 << 5;
        /// `isam.1d`. Mesa sets it on every `isam` that is not `.v`.
        const ONE_D = 1 << 6;
        /// `a1.x` holds descriptor bits (cat5), or is added to the const position (`stc`, `ldg.k`).
        const A1 = 1 << 7;
        /// cat6 `.typed`: converts by the image's format.
        const TYPED = 1 << 8;
        /// `ldc.u`: the destination is shared.
        const SCALAR = 1 << 9;
        /// `dp*acc.mixed`: the first source's bytes are signed.
        const MIXED = 1 << 10;
        /// `dp*acc.high`.
        const HIGH = 1 << 11;
        /// Barrier `.g`.
        const GLOBAL = 1 << 12;
        /// Barrier `.l`.
        const LOCAL = 1 << 13;
        /// Barrier `.r`.
        const READ = 1 << 14;
        /// Barrier `.w`.
        const WRITE = 1 << 15;
        /// `sleep.l`, and `.all` on the cache operations.
        const LONG = 1 << 16;
        /// cat5 `.clp`: the least level of detail ends the second source.
        const LOD_CLAMP = 1 << 17;
        /// `.rck`: gives a word that is 0 if the texels are resident, in place of the texels.
        const RESIDENCY = 1 << 18;
    }
}

/// The settings of an instruction. Each opcode's row says which it reads; the rest stay at their defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fields {
    /// cat1: the destination's type. cat5: the result's. cat6 and `alias`: the element's.
    pub ty: Type,
    /// cat1: the source's type.
    pub src_ty: Type,
    pub round: Round,
    pub cond: Cond,
    pub atomic: AtomicOp,
    pub shuffle: Shuffle,
    pub options: Options,
    /// Branches: the target, in instructions from this one.
    pub target: i32,
    /// The fixed part of an address.
    pub offset: i32,
    /// How many elements move; or a cluster size, or an alias table's length.
    pub count: u16,
    /// A position in the const file, in components.
    pub const_dst: u16,
    /// cat6: how many coordinates, 1 to 4.
    pub dims: u8,
    /// `ldg.a` and `stg.a` on a6xx: how far the index is shifted left before `offset` is added.
    pub shift: u8,
    /// cat5: bit `i` is set if component `i` is written, to the destination plus `i`.
    pub wrmask: u8,
    pub index_mode: IndexMode,
    /// The descriptor set of a bindless access.
    pub base: Option<u8>,
    /// cat5 with [`IndexMode::Imm`]: the texture's slot or entry.
    pub texture: u8,
    /// cat5 with [`IndexMode::Imm`]: the sampler's slot or entry.
    pub sampler: u8,
}

impl Fields {
    /// The fields of a `mov` or `cov`.
    pub fn convert(src_ty: Type, ty: Type) -> Fields {
        Fields { src_ty, ty, ..Fields::default() }
    }

    pub const fn has(&self, options: Options) -> bool {
        self.options.contains(options)
    }
}
