//! Atomics, barriers, and the other instructions that act on the invocation as a whole.

use launch::Stage;
use nir::{Access, AtomicOp, Def, Intrinsic, IntrinsicOp, MemorySemantics, Modes, Scope, Value};
use spv::{MemorySemantics as Semantics, Op};

use super::{Body, Object, Translated};
use crate::instruction::{Id, Instruction};
use crate::{Result, malformed};

const STORAGE: [(Semantics, Modes); 6] = [
    (Semantics::UNIFORM_MEMORY, Modes::SSBO.union(Modes::GLOBAL)),
    (Semantics::WORKGROUP_MEMORY, Modes::SHARED),
    (Semantics::CROSS_WORKGROUP_MEMORY, Modes::GLOBAL),
    (Semantics::ATOMIC_COUNTER_MEMORY, Modes::SSBO),
    (Semantics::IMAGE_MEMORY, Modes::IMAGE),
    (Semantics::OUTPUT_MEMORY, Modes::SHADER_OUT),
];

fn atomic_op(op: Op) -> Option<AtomicOp> {
    Some(match op {
        Op::AtomicExchange => AtomicOp::Xchg,
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => AtomicOp::Cmpxchg,
        Op::AtomicIAdd | Op::AtomicISub | Op::AtomicIIncrement | Op::AtomicIDecrement => AtomicOp::Iadd,
        Op::AtomicSMin => AtomicOp::Imin,
        Op::AtomicUMin => AtomicOp::Umin,
        Op::AtomicSMax => AtomicOp::Imax,
        Op::AtomicUMax => AtomicOp::Umax,
        Op::AtomicAnd => AtomicOp::Iand,
        Op::AtomicOr => AtomicOp::Ior,
        Op::AtomicXor => AtomicOp::Ixor,
        Op::AtomicFAddEXT => AtomicOp::Fadd,
        Op::AtomicFMinEXT => AtomicOp::Fmin,
        Op::AtomicFMaxEXT => AtomicOp::Fmax,
        _ => return None,
    })
}

impl Body<'_, '_, '_, '_> {
    pub(super) fn synchronisation(&mut self, instruction: &Instruction) -> Translated {
        match instruction.op {
            op if atomic_op(op).is_some() || matches!(op, Op::AtomicLoad | Op::AtomicStore) => {
                let [_pointer, scope, semantics] = instruction.operands()?;
                self.barrier(None, scope, semantics, MemorySemantics::REL)?;
                let object = self.atomic(instruction)?;
                self.barrier(None, scope, semantics, MemorySemantics::ACQ)?;
                return Ok(Some(object));
            }
            Op::ControlBarrier => {
                let [execution, scope, semantics] = instruction.operands()?;
                self.barrier(Some(execution), scope, semantics, MemorySemantics::all())?
            }
            Op::MemoryBarrier => {
                let [scope, semantics] = instruction.operands()?;
                self.barrier(None, scope, semantics, MemorySemantics::all())?
            }
            Op::EmitVertex | Op::EmitStreamVertex => {
                self.stream_effect(IntrinsicOp::EmitVertex, instruction)?
            }
            Op::EndPrimitive | Op::EndStreamPrimitive => {
                self.stream_effect(IntrinsicOp::EndPrimitive, instruction)?
            }
            Op::DemoteToHelperInvocation => self.fragment_effect(IntrinsicOp::Demote)?,
            Op::IsHelperInvocationEXT => {
                return Ok(Some(Object::Vector(self.b.load(
                    IntrinsicOp::IsHelperInvocation,
                    &[],
                    Def::BOOL,
                ))));
            }
            Op::ReadClockKHR => {
                let (def, _) = self.reader.vector_type(instruction.ty)?;
                return Ok(Some(Object::Vector(self.b.load(IntrinsicOp::ShaderClock, &[], def))));
            }
            _ => return Ok(None),
        }
        Ok(Some(Object::nothing()))
    }

    fn stream_effect(&mut self, op: IntrinsicOp, instruction: &Instruction) -> Result {
        if self.reader.shader.info.stage != Stage::Geometry {
            return Err(malformed("only a geometry shader emits vertices"));
        }
        let stream = instruction.words.first().map_or(Ok(0), |&id| self.reader.integer(id))?;
        self.b.effect(Intrinsic::new(op, &[]).with_stream_id(stream));
        Ok(())
    }

    fn atomic(&mut self, instruction: &Instruction) -> Result<Object> {
        let ([place, _scope, _semantics], rest) = instruction.split()?;
        if let Object::Texel(texel) = self.object(place)? {
            let (op, data) = self.atomic_operands(instruction, rest)?;
            let form = if op == AtomicOp::Cmpxchg {
                IntrinsicOp::ImageDerefAtomicSwap
            } else {
                IntrinsicOp::ImageDerefAtomic
            };
            let sources = [&[texel.coordinates, texel.sample], &data[..]].concat();
            let atomic = self.image_intrinsic(form, &texel.image, &sources)?.with_atomic_op(op);
            return Ok(Object::Vector(self.b.intrinsic(atomic, Def::new(1, self.b.bit_size(data[0])))));
        }
        let mut pointer = self.pointer(place)?;
        if matches!(instruction.op, Op::AtomicLoad | Op::AtomicStore) {
            pointer.access |= Access::COHERENT | Access::VOLATILE;
            let Some(&stored) = rest.first() else { return self.load(&pointer) };
            return self
                .object(stored)
                .and_then(|object| self.store(&pointer, &object))
                .map(|()| Object::nothing());
        }
        let (op, data) = self.atomic_operands(instruction, rest)?;
        let form =
            if op == AtomicOp::Cmpxchg { IntrinsicOp::DerefAtomicSwap } else { IntrinsicOp::DerefAtomic };
        let atomic = Intrinsic::new(form, &[&[self.deref(&pointer)?], &data[..]].concat());
        let def = self.def(pointer.ty)?;
        Ok(Object::Vector(self.b.intrinsic(atomic.with_atomic_op(op).with_access(pointer.access), def)))
    }

    /// The value to compare with, if there is one, and the data. A texel is loaded by adding 0, and stored by an exchange.
    fn atomic_operands(&mut self, instruction: &Instruction, rest: &[Id]) -> Result<(AtomicOp, Vec<Value>)> {
        let addend = match instruction.op {
            Op::AtomicLoad => Some(0),
            Op::AtomicIIncrement => Some(1),
            Op::AtomicIDecrement => Some(-1),
            _ => None,
        };
        if let Some(addend) = addend {
            let (def, _) = self.reader.vector_type(instruction.ty)?;
            return Ok((AtomicOp::Iadd, vec![self.b.imm_int(addend, def.bit_size)]));
        }
        let op = atomic_op(instruction.op).unwrap_or(AtomicOp::Xchg);
        let data = match (op, rest) {
            (AtomicOp::Cmpxchg, &[_semantics, data, expected]) => {
                vec![self.numbers(expected, 1)?, self.numbers(data, 1)?]
            }
            (AtomicOp::Cmpxchg, _) | (_, []) => return Err(instruction.too_short()),
            (_, [data, ..]) if instruction.op == Op::AtomicISub => {
                vec![self.numbers(*data, 1).map(|it| self.b.ineg(it))?]
            }
            (_, [data, ..]) => vec![self.numbers(*data, 1)?],
        };
        Ok((op, data))
    }

    /// Of the order that the semantics ask for, only the `wanted` part is enforced here.
    fn barrier(
        &mut self,
        execution: Option<Id>,
        scope: Id,
        semantics: Id,
        wanted: MemorySemantics,
    ) -> Result {
        let stated = Semantics::from_bits_truncate(self.reader.integer(semantics)?);
        let both = Semantics::ACQUIRE_RELEASE | Semantics::SEQUENTIALLY_CONSISTENT;
        let mut order = MemorySemantics::empty();
        order.set(MemorySemantics::ACQ, stated.intersects(Semantics::ACQUIRE | both));
        order.set(MemorySemantics::REL, stated.intersects(Semantics::RELEASE | both));
        let mut modes: Modes = STORAGE.iter().filter(|row| stated.contains(row.0)).map(|row| row.1).collect();
        let (execution, mut scope) =
            (execution.map_or(Ok(Scope::None), |id| self.scope(id))?, self.scope(scope)?);
        // A control shader's barrier also orders its outputs, without saying so.
        if execution != Scope::None && self.reader.shader.info.stage == Stage::TessCtrl {
            (order, scope) = (MemorySemantics::ACQ | MemorySemantics::REL, Scope::Workgroup);
            modes |= Modes::SHADER_OUT;
        }
        let barrier = Intrinsic::new(IntrinsicOp::Barrier, &[]).with_execution_scope(execution);
        if order.intersects(wanted) && !modes.is_empty() {
            self.b.effect(
                barrier
                    .with_memory_scope(scope)
                    .with_memory_semantics(order & wanted)
                    .with_memory_modes(modes),
            );
        } else if execution != Scope::None {
            self.b.effect(barrier);
        }
        Ok(())
    }

    fn scope(&self, id: Id) -> Result<Scope> {
        Ok(match spv::Scope::from_u32(self.reader.integer(id)?) {
            Some(spv::Scope::Invocation) => Scope::Invocation,
            Some(spv::Scope::Subgroup) => Scope::Subgroup,
            Some(spv::Scope::Workgroup) => Scope::Workgroup,
            Some(spv::Scope::QueueFamily) => Scope::QueueFamily,
            _ => Scope::Device,
        })
    }
}
