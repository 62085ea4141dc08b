//! Finds what each scalar is used as, by following its uses back to it.

use bitflags::bitflags;
use cranelift_entity::SecondaryMap;

use crate::*;

bitflags! {
    #[derive(Clone, Copy, PartialEq, Debug, Default)]
    pub struct Usage: u16 {
        const FLOAT = 1;
        const INTEGER = 1 << 1;
        /// Fields are cut out of it.
        const BITS = 1 << 2;
        /// It holds half floats.
        const HALVES = 1 << 3;
        /// It goes into an address or picks a resource.
        const INDEX = 1 << 4;
        /// It decides when a loop ends.
        const LOOP_BOUND = 1 << 5;
        /// It is tested for order against an invocation's number.
        const INVOCATION_BOUND = 1 << 6;
        /// It is 0 or all ones.
        const BOOLEAN = 1 << 7;
        /// It is a global address of 64 bits, or one half of one.
        const POINTER = 1 << 8;
        const POINTER_LOW = 1 << 9;
        const POINTER_HIGH = 1 << 10;
    }
}

impl Usage {
    pub fn is_float(self) -> bool {
        self.contains(Self::FLOAT)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self.contains(Self::INTEGER)
    }

    pub fn is_invocation_bound(self) -> bool {
        self.is_integer()
            && self & (Self::INVOCATION_BOUND | Self::INDEX | Self::LOOP_BOUND) == Self::INVOCATION_BOUND
    }

    fn of(ty: AluType, bits: u8) -> Self {
        match ty.base {
            BaseType::Float if bits == 16 => Self::FLOAT | Self::HALVES,
            BaseType::Float => Self::FLOAT,
            _ => Self::INTEGER,
        }
    }
}

pub struct Usages<'a> {
    func: &'a Function,
    all: SecondaryMap<Value, [Usage; MAX_COMPONENTS]>,
    /// The values that come from an invocation's number.
    is_numbered: SecondaryMap<Value, bool>,
    /// How anything that is read back from shared or private memory is used.
    reloaded: Usage,
}

impl<'a> Usages<'a> {
    pub fn new(func: &'a Function) -> Self {
        let mut usages = Self {
            func,
            all: SecondaryMap::new(),
            is_numbered: SecondaryMap::new(),
            reloaded: Usage::empty(),
        };
        for value in func.values() {
            let mut is_numbered = func.intrinsic_of(value, IntrinsicOp::LoadLocalInvocationId).is_some();
            func[value]
                .for_each_src(|src| is_numbered |= usages.is_numbered[src] && func[value].as_alu().is_some());
            usages.is_numbered[value] = is_numbered;
        }
        visit_nodes(&func.body, &mut |node| match node {
            Node::If(branch)
                if [&branch.then_body, &branch.else_body]
                    .iter()
                    .any(|arm| func.jump(Node::last_block(arm)) == Some(Jump::Break)) =>
            {
                usages.add_all(branch.condition, Usage::LOOP_BOUND);
            }
            _ => {}
        });
        // The second sweep carries uses round loops and through memory.
        for _ in 0..2 {
            func.values().rev().for_each(|value| usages.spread(value));
        }
        usages
    }

    pub fn get(&self, scalar: Scalar) -> Usage {
        self.all[scalar.value][usize::from(scalar.component)]
    }

    fn add(&mut self, scalar: Scalar, usage: Usage) {
        self.all[scalar.value][usize::from(scalar.component)] |= usage;
    }

    fn add_all(&mut self, value: Value, usage: Usage) {
        self.func.channels(value).for_each(|scalar| self.add(scalar, usage));
    }

    /// `parts` are a pointer, or its two halves.
    fn add_pointer(&mut self, parts: &[Scalar]) {
        let usages: &[_] =
            if parts.len() == 1 { &[Usage::POINTER] } else { &[Usage::POINTER_LOW, Usage::POINTER_HIGH] };
        parts.iter().zip(usages).for_each(|(&part, &usage)| self.add(part, usage));
    }

    /// Follows a pointer back through sums, and through its being split and joined.
    fn spread_pointer(&mut self, alu: &Alu, result: Scalar) {
        use AluOp::*;
        let own = self.get(result) & (Usage::POINTER | Usage::POINTER_LOW | Usage::POINTER_HIGH);
        let source = |i: usize| alu.srcs[i].channel(result.component);
        match alu.op {
            _ if own.is_empty() => {}
            Iadd => [0, 1].into_iter().for_each(|i| self.add(source(i), own)),
            Isub => self.add(source(0), own),
            Pack64From2x32Split => self.add_pointer(&[source(0), source(1)]),
            Pack64From2x32 => self.add_pointer(&[alu.srcs[0].channel(0), alu.srcs[0].channel(1)]),
            Unpack64To2x32SplitY => self.add_pointer(&[source(0)]),
            Unpack64To2x32 => self.add_pointer(&[alu.srcs[0].channel(0)]),
            _ => {}
        }
    }

    fn spread(&mut self, value: Value) {
        let func = self.func;
        let index = Usage::INTEGER | Usage::INDEX;
        match &func[value].kind {
            InstKind::Alu(alu) => func.channels(value).for_each(|result| self.spread_alu(alu, result)),
            InstKind::Phi(phi) => {
                for (&(_, src), result) in
                    phi.srcs.iter().flat_map(|src| func.channels(value).map(move |result| (src, result)))
                {
                    self.add(src.channel(result.component), self.get(result));
                }
            }
            InstKind::Deref(_) => func[value].for_each_src(|src| self.add_all(src, index)),
            InstKind::Tex(tex) => {
                for &(role, src) in &tex.srcs {
                    use TexSrc::*;
                    let is_index = !tex.op.needs_sampler()
                        || matches!(role, Offset | TextureOffset | SamplerOffset | RefCoord | BlockSize)
                        || role == Coord && tex.op.matches_blocks() && !tex.flags.contains(TexFlags::PACKED);
                    self.add_all(src, if is_index { index } else { Usage::FLOAT });
                }
            }
            InstKind::Intrinsic(intrinsic) => {
                use IntrinsicOp::*;
                let op = intrinsic.op();
                if matches!(op, LoadShared | LoadScratch | LoadDeref | LoadReg | LoadRegIndirect) {
                    self.reloaded |= self.get(value.into());
                }
                for (&src, &Source { role, .. }) in intrinsic.srcs.iter().zip(op.info().sources) {
                    let usage = match role {
                        Role::Value if op.has(Index::SrcType) => Usage::of(intrinsic.src_type(), 32),
                        Role::Value if op.has(Index::ReductionOp) => {
                            Usage::of(intrinsic.reduction_op().info().output.ty, 32)
                        }
                        Role::Value
                            if matches!(
                                op,
                                StoreShared | StoreScratch | StoreDeref | StoreReg | StoreRegIndirect
                            ) =>
                        {
                            self.reloaded
                        }
                        Role::Value => self.get(value.into()),
                        Role::Data | Role::Compare => Usage::INTEGER,
                        _ => index,
                    };
                    self.add_all(src, usage);
                    if role == Role::Address {
                        self.add_pointer(&Vec::from_iter(func.channels(src)));
                    }
                }
            }
            _ => {}
        }
    }

    fn spread_alu(&mut self, alu: &Alu, result: Scalar) {
        use AluOp::*;
        let own = self.get(result);
        if alu.op.is_vec() {
            return self.add(alu.srcs[usize::from(result.component)].channel(0), own);
        }
        self.spread_pointer(alu, result);
        let steers = own & (Usage::INDEX | Usage::LOOP_BOUND);
        for (i, (src, input)) in
            alu.srcs.iter().zip(alu.op.info().inputs).enumerate().filter(|_| alu.op.is_per_component())
        {
            let usage = match alu.op {
                Mov | Bcsel => own,
                B2b1 => Usage::INTEGER | Usage::BOOLEAN,
                U2u16 | Ushr if i == 0 && own.contains(Usage::HALVES) => Usage::HALVES,
                Iand | Ushr | Ishr if i == 0 => Usage::INTEGER | Usage::BITS | (steers - Usage::INDEX),
                Ilt | Ige | Ult | Uge if self.is_numbered[alu.srcs[1 - i].value] => {
                    Usage::INTEGER | Usage::INVOCATION_BOUND | steers
                }
                _ if input.ty.base == BaseType::Float => Usage::of(input.ty, self.func.bit_size(src.value)),
                _ => Usage::INTEGER | steers,
            };
            self.add(src.channel(result.component), usage);
        }
    }
}
