//! Questions about values.

use cranelift_entity::SecondaryMap;
use launch::ResourceName;
use smallvec::SmallVec;

use super::{Alu, Constant, Def, DerefKind, Function, InstKind, Node, Scalar, Value, VarId, visit_nodes};
use crate::number;
use crate::ops::{AluOp, BaseType, Intrinsic, IntrinsicOp, Lanes};

impl Function {
    #[inline]
    pub fn components(&self, value: Value) -> u8 {
        self[value].def.components
    }

    #[inline]
    pub fn bit_size(&self, value: Value) -> u8 {
        self[value].def.bit_size
    }

    /// Every component of a value.
    pub fn channels(&self, value: Value) -> impl Iterator<Item = Scalar> + use<> {
        (0..self.components(value)).map(move |component| value.channel(component))
    }

    /// Follows `mov` and `vecN` back to where a component is made.
    #[inline]
    pub fn chase(&self, scalar: impl Into<Scalar>) -> Scalar {
        let mut scalar = scalar.into();
        loop {
            scalar = match &self[scalar.value].kind {
                InstKind::Alu(alu) if alu.op == AluOp::Mov => alu.srcs[0].channel(scalar.component),
                InstKind::Alu(alu) if alu.op.is_vec() => alu.srcs[usize::from(scalar.component)].channel(0),
                _ => return scalar,
            };
        }
    }

    /// The raw bits of a component, if it is constant. A value stands for its first component.
    #[inline]
    pub fn constant(&self, scalar: impl Into<Scalar>) -> Option<u64> {
        let scalar = self.chase(scalar);
        self[scalar.value].as_const().map(|raw| raw[usize::from(scalar.component)])
    }

    pub fn constant_u32(&self, scalar: impl Into<Scalar>) -> Option<u32> {
        self.constant(scalar).map(|raw| raw as u32)
    }

    pub fn constant_int(&self, scalar: impl Into<Scalar>) -> Option<i64> {
        let scalar = scalar.into();
        self.constant(scalar).map(|raw| number::to_int(raw, self.bit_size(scalar.value)))
    }

    /// The `N` operands of a component, if the per-component operation `op` makes it.
    pub fn operands_of<const N: usize>(&self, scalar: impl Into<Scalar>, op: AluOp) -> Option<[Scalar; N]> {
        let scalar = self.chase(scalar);
        let alu: &Alu = self[scalar.value].as_alu().filter(|alu| alu.op == op && alu.srcs.len() == N)?;
        Some(std::array::from_fn(|i| self.chase(alu.srcs[i].channel(scalar.component))))
    }

    /// The intrinsic that defines a value, if it is an `op`.
    pub fn intrinsic_of(&self, value: Value, op: IntrinsicOp) -> Option<&Intrinsic> {
        self[value].as_intrinsic().filter(|intrinsic| intrinsic.op() == op)
    }

    /// Quicker than a sweep, though it may see an instruction that has been removed.
    pub fn may_have_alu(&self, wanted: impl Fn(AluOp, super::Def) -> bool) -> bool {
        self.insts.values().any(|inst| inst.as_alu().is_some_and(|alu| wanted(alu.op, inst.def)))
    }

    pub fn has_intrinsic(&self, op: IntrinsicOp) -> bool {
        self.values().any(|value| self.intrinsic_of(value, op).is_some())
    }

    /// The resource that a handle or a slot's number names. Where that is picked at run time, the constant part.
    pub fn resource_name(&self, handle: Value) -> Option<ResourceName> {
        let bindless = self.intrinsic_of(self.chase(handle).value, IntrinsicOp::BindlessResourceIr3);
        let index = bindless.map_or(handle, |bindless| bindless.srcs[0]);
        let addend = || {
            self.operands_of::<2>(index, AluOp::Iadd)?
                .into_iter()
                .find_map(|operand| self.constant_u32(operand))
        };
        let index = self.constant_u32(index).or_else(addend).or(bindless.map(|_| 0))?;
        Some(ResourceName { set: bindless.map(Intrinsic::desc_set), index })
    }

    /// The chain of derefs that ends in `deref`, from its variable or cast on.
    pub fn deref_path(&self, deref: Value) -> Vec<Value> {
        let parent = |&value: &Value| match self[value].as_deref()? {
            deref if matches!(deref.kind, DerefKind::Cast { .. }) => None,
            deref => deref.parent(),
        };
        let mut path: Vec<_> = std::iter::successors(Some(deref), parent).collect();
        path.reverse();
        path
    }

    /// The variable that a deref points into, unless a cast hides it.
    pub fn deref_variable(&self, mut deref: Value) -> Option<VarId> {
        loop {
            let step = self[deref].as_deref()?;
            match step.kind {
                DerefKind::Var(variable) => return Some(variable),
                DerefKind::Cast { .. } => return None,
                _ => deref = step.parent()?,
            }
        }
    }

    /// For each value, a bit for each component that an instruction reads.
    pub fn read_masks(&self) -> SecondaryMap<Value, u16> {
        let mut masks = SecondaryMap::new();
        masks.resize(self.insts.len());
        for inst in self.values().map(|value| &self[value]) {
            let Some(alu) = inst.as_alu() else {
                inst.for_each_src(|src| masks[src] = self[src].def.full_mask() as u16);
                continue;
            };
            for (i, src) in alu.srcs.iter().enumerate() {
                src.swizzle
                    .iter(alu.src_components(i, inst.def))
                    .for_each(|read| masks[src.value] |= 1 << read);
            }
        }
        masks
    }

    /// What an ALU instruction gives, if `read` knows each scalar that it reads.
    pub(crate) fn evaluate(
        &self,
        alu: &Alu,
        def: Def,
        read: impl Fn(Scalar) -> Option<u64>,
    ) -> Option<Constant> {
        let mut sources = SmallVec::<[Constant; 4]>::new();
        for (i, src) in alu.srcs.iter().enumerate() {
            sources.push(
                (0..alu.src_components(i, def)).map(|at| read(src.channel(at))).collect::<Option<_>>()?,
            );
        }
        let lanes =
            sources.iter().zip(&alu.srcs).map(|(raw, src)| Lanes { raw, bits: self.bit_size(src.value) });
        let mut result = Constant::from_elem(0, def.components.into());
        alu.op.evaluate_under(
            self.float_controls,
            &lanes.collect::<SmallVec<[_; 4]>>(),
            &mut result,
            def.bit_size,
        );
        Some(result)
    }

    /// Whether a scalar is already what `fcanonicalize` would make of it. All float arithmetic flushes.
    pub(crate) fn is_canonical(&self, scalar: Scalar) -> bool {
        let inst = &self[self.chase(scalar).value];
        !self.float_controls.of(inst.def.bit_size).flushes_denormals
            || inst.as_alu().is_some_and(|alu| alu.op.info().output.ty.base == BaseType::Float)
    }

    /// How many sources and conditions name each value.
    pub fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = SecondaryMap::new();
        counts.resize(self.insts.len());
        visit_nodes(&self.body, &mut |node| match node {
            Node::Block(block) => {
                self[*block].insts.iter().for_each(|&value| self[value].for_each_src(|src| counts[src] += 1));
            }
            Node::If(branch) => counts[branch.condition] += 1,
            Node::Loop(_) => {}
        });
        counts
    }
}
