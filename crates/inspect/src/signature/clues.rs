//! What the making and the uses of each value say of its type.
//!
//! NIR's values have no types, but most of its operations do. Scalars that are copies of each other are joined into
//! classes by union-find, and a class gathers the clues of all operations that make or read its members. Copies through
//! the shader's own memory are joined only afterwards, and count only where nothing nearer tells: all of shared memory
//! is taken as one cell, so such a class may well mix types.

use std::collections::BTreeMap;

use bitflags::bitflags;
use cranelift_entity::SecondaryMap;
use nir::{
    Alu, AluOp, AluType, BaseType, DerefKind, Family, Function, Index, InstKind, Intrinsic, IntrinsicOp,
    Role, Scalar, Tex, TexSrc, Value, VarId,
};

use super::sysvals;
use crate::WordType;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Clues: u8 {
        const FLOAT = 1;
        /// It is split into 16-bit floats, or put together from them.
        const HALVES = 1 << 1;
        const SIGNED = 1 << 2;
        const UNSIGNED = 1 << 3;
        /// Arithmetic that is the same with and without a sign.
        const INTEGER = 1 << 4;
        /// It is masked or tested for equality, as the bits of a float may be too.
        const BITS = 1 << 5;
        const BOOL = 1 << 6;
        /// It holds several small numbers, or half of a large one.
        const PARTS = 1 << 7;
    }
}

impl Clues {
    pub fn of(base: BaseType) -> Clues {
        match base {
            BaseType::Float => Clues::FLOAT,
            BaseType::Int => Clues::SIGNED,
            BaseType::Uint => Clues::UNSIGNED,
            BaseType::Bool => Clues::BOOL,
        }
    }

    /// What a type that is stated in a declaration or in an index says. One without a size was not stated.
    pub fn stated(ty: AluType) -> Clues {
        if ty.bits == 0 { Clues::empty() } else { Clues::of(ty.base) }
    }

    /// What these clues to a number of this size say of the word of memory that it lies in.
    pub fn in_memory(self, bits: u8) -> Clues {
        match bits {
            1 | 32 => self,
            16 if self.word_type() == WordType::Float => Clues::HALVES,
            16 if self.is_empty() => self,
            _ => Clues::PARTS,
        }
    }

    pub fn or(self, other: Clues) -> Clues {
        if self.is_empty() { other } else { self }
    }

    /// Clues that contradict each other leave the type unknown.
    pub fn word_type(self) -> WordType {
        let integers = Clues::SIGNED | Clues::UNSIGNED | Clues::INTEGER | Clues::BOOL;
        match self - Clues::BITS {
            _ if self.is_empty() => WordType::Unknown,
            Clues::FLOAT => WordType::Float,
            Clues::HALVES => WordType::Halves,
            Clues::BOOL => WordType::Bool,
            strong if !integers.contains(strong) => WordType::Unknown,
            strong => match strong & (Clues::SIGNED | Clues::UNSIGNED) {
                Clues::SIGNED => WordType::Int,
                Clues::UNSIGNED => WordType::Uint,
                _ => WordType::Integer,
            },
        }
    }
}

/// Memory that is the shader's own, where what is stored may be loaded again.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    Shared,
    Scratch,
    Variable(VarId),
    Register(Value),
    Preamble(i32),
    Const(i32),
}

pub struct ValueClues<'a> {
    func: &'a Function,
    /// The number of each value's first scalar. The other tables are by those numbers.
    first: SecondaryMap<Value, usize>,
    parents: Vec<usize>,
    /// Valid at the root of each class.
    gathered: Vec<Clues>,
    settled: Vec<Clues>,
}

impl<'a> ValueClues<'a> {
    pub fn of(func: &'a Function) -> Self {
        let (mut first, mut count) = (SecondaryMap::new(), 0);
        for value in func.values() {
            first[value] = count;
            count += usize::from(func.components(value));
        }
        let none = vec![Clues::empty(); count];
        let mut all =
            Self { func, first, parents: (0..count).collect(), gathered: none.clone(), settled: none };
        func.values().for_each(|value| all.join_copies(value));
        // What packs halves looks at how they were made, and what unpacks them at how they are used.
        func.values().for_each(|value| all.note_making(value));
        func.values().rev().for_each(|value| all.note_uses(value));
        all.settle();
        all.join_through_memory();
        all.settle();
        all
    }

    pub fn get(&self, scalar: Scalar) -> Clues {
        self.number(scalar).map(|number| self.settled[number]).unwrap_or_default()
    }

    fn settle(&mut self) {
        for number in 0..self.settled.len() {
            let root = self.root(number);
            self.settled[number] = self.settled[number].or(self.gathered[root]);
        }
    }

    /// `None` for a constant, since one 0 serves as a float here and as an index there.
    fn number(&self, scalar: Scalar) -> Option<usize> {
        let Scalar { value, component } = self.func.chase(scalar);
        let inst = &self.func[value];
        (!matches!(inst.kind, InstKind::Const(_) | InstKind::Undef) && component < inst.def.components)
            .then(|| self.first[value] + usize::from(component))
    }

    fn root(&mut self, mut number: usize) -> usize {
        while self.parents[number] != number {
            self.parents[number] = self.parents[self.parents[number]];
            number = self.parents[number];
        }
        number
    }

    fn class(&mut self, scalar: Scalar) -> Option<usize> {
        self.number(scalar).map(|number| self.root(number))
    }

    fn join(&mut self, one: Scalar, other: Scalar) {
        if let Some((one, other)) = self.class(one).zip(self.class(other)) {
            self.parents[other] = one;
            self.gathered[one] = self.gathered[one] | self.gathered[other];
        }
    }

    fn so_far(&mut self, scalar: Scalar) -> WordType {
        self.class(scalar).map(|class| self.gathered[class].word_type()).unwrap_or_default()
    }

    fn note(&mut self, scalar: Scalar, clues: Clues) {
        self.class(scalar).into_iter().for_each(|class| self.gathered[class] |= clues);
    }

    fn note_all(&mut self, value: Value, clues: Clues) {
        self.func.channels(value).for_each(|scalar| self.note(scalar, clues));
    }

    fn join_copies(&mut self, value: Value) {
        let func = self.func;
        for result in func.channels(value) {
            let mut copies = |source: Scalar| self.join(result, source);
            match &func[value].kind {
                InstKind::Alu(alu) if alu.op == AluOp::Bcsel => {
                    alu.srcs[1..].iter().for_each(|src| copies(src.channel(result.component)))
                }
                InstKind::Phi(phi) => {
                    phi.srcs.iter().for_each(|(_, src)| copies(src.channel(result.component)))
                }
                // What takes a value and gives one moves it between lanes, or combines it with its like.
                InstKind::Intrinsic(intrinsic) => {
                    let like = [Role::Value, Role::Data, Role::Compare].map(|role| intrinsic.src(role));
                    let like =
                        like.into_iter().flatten().filter(|&src| func[src].def.same_shape(func[value].def));
                    let is_conversion = intrinsic.op().has(Index::SrcType);
                    like.filter(|_| !is_conversion).for_each(|src| copies(src.channel(result.component)));
                }
                _ => {}
            }
        }
    }

    fn note_making(&mut self, value: Value) {
        use AluOp::*;
        let clues = match &self.func[value].kind {
            InstKind::Alu(alu) => match alu.op {
                PackHalf2x16 | PackHalf2x16Split | PackHalf2x16RtzSplit => Clues::HALVES,
                Pack32From2x16 | Pack32From2x16Split
                    if self.so_far(alu.srcs[0].channel(0)) == WordType::Float =>
                {
                    Clues::HALVES
                }
                Pack32From2x16 | Pack32From2x16Split | Pack32From4x8 | Pack32From4x8Split | PackUnorm2x16
                | PackUnorm4x8 | PackSnorm2x16 | PackSnorm4x8 | Unpack64To2x32 | Unpack64To2x32SplitX
                | Unpack64To2x32SplitY => Clues::PARTS,
                // These cut a 16-bit float out of a word as well as they narrow an integer.
                U2u16 | I2i16 | Unpack32To2x16 | Unpack32To2x16SplitX | Unpack32To2x16SplitY => Clues::BITS,
                Ushr if self.is_high_half(alu, 0) => Clues::BITS,
                // Mesa packs two halves by widening their bits, shifting one up and joining them.
                U2u32 if self.so_far(alu.srcs[0].channel(0)) == WordType::Float => Clues::HALVES,
                Ishl if self.is_high_half(alu, 0)
                    && self.so_far(alu.srcs[0].channel(0)) == WordType::Halves =>
                {
                    Clues::HALVES
                }
                Ior | ShlgIr3 if self.so_far(alu.srcs[0].channel(0)) == WordType::Halves => Clues::HALVES,
                op => port_clues(op, op.info().output.ty),
            },
            InstKind::Tex(tex) => Clues::stated(tex.dest_type),
            InstKind::Intrinsic(intrinsic) => made_by(intrinsic),
            _ => Clues::empty(),
        };
        self.note_all(value, clues);
    }

    fn is_high_half(&self, shift: &Alu, component: u8) -> bool {
        self.func.constant(shift.srcs[1].channel(component)) == Some(16)
    }

    fn note_uses(&mut self, value: Value) {
        match &self.func[value].kind {
            InstKind::Alu(alu) => self.note_operands(alu, value),
            InstKind::Tex(tex) => {
                tex.srcs.iter().for_each(|&(role, src)| self.note_all(src, tex_clues(tex, role)))
            }
            InstKind::Deref(deref) => {
                if let DerefKind::Array { index, .. } = deref.kind {
                    self.note_all(index, Clues::INTEGER);
                }
            }
            InstKind::Intrinsic(intrinsic) => {
                for (&src, source) in intrinsic.srcs.iter().zip(intrinsic.op().info().sources) {
                    self.note_all(src, source_clues(intrinsic, source.role));
                }
            }
            _ => {}
        }
    }

    fn note_operands(&mut self, alu: &Alu, value: Value) {
        use AluOp::*;
        for (position, (src, port)) in alu.srcs.iter().zip(alu.op.info().inputs).enumerate() {
            for component in 0..alu.src_components(position, self.func[value].def) {
                let result = self.so_far(value.channel(component));
                let clues = match alu.op {
                    UnpackHalf2x16 | UnpackHalf2x16SplitX | UnpackHalf2x16SplitY => Clues::HALVES,
                    U2u16 | I2i16 | Unpack32To2x16 | Unpack32To2x16SplitX | Unpack32To2x16SplitY
                        if result == WordType::Float =>
                    {
                        Clues::HALVES
                    }
                    Ushr if position == 0
                        && result == WordType::Halves
                        && self.is_high_half(alu, component) =>
                    {
                        Clues::HALVES
                    }
                    Unpack32To2x16 | Unpack32To2x16SplitX | Unpack32To2x16SplitY | Unpack32To4x8
                    | UnpackUnorm2x16 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackSnorm4x8
                    | Pack64From2x32 | Pack64From2x32Split => Clues::PARTS,
                    Pack32From2x16 | Pack32From2x16Split => Clues::empty(),
                    U2u32 if self.so_far(src.channel(component)) == WordType::Float => Clues::empty(),
                    // The distance of a shift.
                    Ishr | Ushr if position == 1 => Clues::INTEGER,
                    op => port_clues(op, port.ty),
                };
                self.note(src.channel(component), clues);
            }
        }
    }

    /// Also takes in the types that inputs and outputs state, which a linker may have made up.
    fn join_through_memory(&mut self) {
        let func = self.func;
        let mut cells = BTreeMap::new();
        for (value, access) in func.values().filter_map(|value| Some((value, func[value].as_intrinsic()?))) {
            let data = access.src(Role::Value).unwrap_or(value);
            if access.op().has(Index::Io) {
                self.note_all(data, stated_by(access));
            }
            for scalar in func.channels(data) {
                if let Some(cell) =
                    cell_of(func, access, scalar.component).filter(|_| self.number(scalar).is_some())
                {
                    let first = *cells.entry((cell, func.bit_size(data))).or_insert(scalar);
                    self.join(first, scalar);
                }
            }
        }
    }
}

/// The type that an access to an input or an output states.
pub fn stated_by(access: &Intrinsic) -> Clues {
    Clues::stated(if access.op().has(Index::SrcType) { access.src_type() } else { access.dest_type() })
}

fn cell_of(func: &Function, access: &Intrinsic, component: u8) -> Option<Cell> {
    use IntrinsicOp::*;
    let place = access.base().wrapping_add(component.into());
    Some(match access.op() {
        LoadShared | StoreShared | SharedAtomic | SharedAtomicSwap => Cell::Shared,
        LoadScratch | StoreScratch => Cell::Scratch,
        LoadDeref | StoreDeref => Cell::Variable(func.deref_variable(access.srcs[0])?),
        LoadPreamble | StorePreamble => Cell::Preamble(place),
        LoadConstIr3 | StoreConstIr3 => Cell::Const(place),
        _ => Cell::Register(access.src(Role::Reg)?),
    })
}

/// The table of operations gives every port a sign, also where that makes no difference.
fn port_clues(op: AluOp, port: AluType) -> Clues {
    use AluOp::*;
    match op {
        _ if op.is_vec() || op == Mov || op == Bcsel => Clues::empty(),
        _ if matches!(port.base, BaseType::Float | BaseType::Bool) => Clues::of(port.base),
        Iadd | Iadd3 | Isub | Ineg | Imul | Amul | Imad | Imul24 | Umul24 | UmulLow | Imad24Ir3 | Umad24
        | ImadshMix16 | Imul32x16 | Umul32x16 | UaddCarry | UsubBorrow | Ishl | ShlgIr3 | ShlmIr3 | B2i8
        | B2i16 | B2i32 | B2i64 | I2i8 | U2u8 | I2i16 | U2u16 | I2imp | BitCount | FindLsb | IcselEqz => {
            Clues::INTEGER
        }
        Iand | Ior | Ixor | Inot | Ieq | Ine | Bitz | Bitnz | AndgIr3 | BitfieldInsert | BitfieldSelect
        | Bfi | BallIequal2 | BallIequal3 | BallIequal4 | BanyInequal2 | BanyInequal3 | BanyInequal4 => {
            Clues::BITS
        }
        _ => Clues::of(port.base),
    }
}

fn made_by(intrinsic: &Intrinsic) -> Clues {
    use IntrinsicOp::*;
    let combined = |op: AluOp| port_clues(op, op.info().output.ty);
    match intrinsic.op() {
        LoadInterpolatedInput => Clues::FLOAT,
        op if op.has(Index::Io) => Clues::empty(),
        op if op.is(Family::DERIVATIVE) => Clues::FLOAT,
        op if op.has(Index::ReductionOp) => combined(intrinsic.reduction_op()),
        op if op.has(Index::AtomicOp) => intrinsic.atomic_op().alu_op().map(combined).unwrap_or_default(),
        op if op.has(Index::DestType) => Clues::stated(intrinsic.dest_type()),
        LoadLocalInvocationId
        | LoadLocalInvocationIndex
        | LoadGlobalInvocationId
        | LoadGlobalInvocationIndex
        | LoadWorkgroupId
        | LoadNumWorkgroups
        | LoadWorkgroupSize
        | LoadSubgroupId
        | LoadSubgroupInvocation
        | LoadSubgroupSize
        | LoadNumSubgroups
        | GetSsboSize
        | Ballot => Clues::UNSIGNED,
        op => match sysvals::read_by(op).map(|sysval| sysval.ty) {
            Some(WordType::Float) => Clues::FLOAT,
            Some(WordType::Int | WordType::Uint) => Clues::INTEGER,
            _ => Clues::empty(),
        },
    }
}

fn source_clues(intrinsic: &Intrinsic, role: Role) -> Clues {
    let op = intrinsic.op();
    match role {
        Role::Value if op.has(Index::SrcType) && !op.has(Index::Io) => Clues::stated(intrinsic.src_type()),
        Role::Offset if op == IntrinsicOp::LoadBarycentricAtOffset => Clues::FLOAT,
        Role::Address => Clues::PARTS,
        Role::Offset
        | Role::Element
        | Role::Index
        | Role::Invocation
        | Role::Delta
        | Role::Coord
        | Role::Vertex
        | Role::Sample
        | Role::Lod
        | Role::Buffer
        | Role::Image => Clues::INTEGER,
        _ => Clues::empty(),
    }
}

fn tex_clues(tex: &Tex, role: TexSrc) -> Clues {
    use TexSrc::*;
    match role {
        Coord | Lod if !tex.op.needs_sampler() => Clues::INTEGER,
        Coord | Lod | Projector | Comparator | Bias | MinLod | Ddx | Ddy => Clues::FLOAT,
        Offset => Clues::SIGNED,
        _ => Clues::INTEGER,
    }
}
