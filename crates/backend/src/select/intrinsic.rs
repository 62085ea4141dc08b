//! Sends each intrinsic to the part of the selector that knows it.

use isa::{Fields, Opcode};
use nir::{Def, Family, ImageNaming, Intrinsic, IntrinsicOp as Op};
use smallvec::smallvec;

use super::{Selector, Vector};
use crate::error::{Error, Result};
use crate::ir::{self, Effect, Inst, Memory, Src};

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, value: nir::Value, intrinsic: &Intrinsic, def: Def) -> Result<Vector> {
        if let Some(results) = self.system_value(intrinsic, def)? {
            return Ok(results);
        }
        if let Some(access) =
            intrinsic.op().image_access().filter(|access| access.naming != ImageNaming::Deref)
        {
            return self.image_access(access.op, intrinsic, def);
        }
        let nothing = |()| Vector::new();
        match intrinsic.op() {
            Op::LoadInput | Op::LoadInterpolatedInput => self.load_input(intrinsic, def),
            Op::StoreOutput => self.store_output(intrinsic).map(nothing),
            Op::LoadConstIr3 => self.load_const(intrinsic, def),
            Op::LoadUboVec4 => self.load_ubo_vec4(intrinsic, def),
            Op::LoadUbo => self.load_ubo_by_pointer(intrinsic, def),
            Op::StoreConstIr3
            | Op::CopyUboToUniformIr3
            | Op::CopyPushConstToUniformIr3
            | Op::CopyGlobalToUniformIr3
            | Op::PreambleEndIr3 => self.write_consts(intrinsic).map(nothing),
            // The users of a handle look through it for the set.
            Op::BindlessResourceIr3 => Ok(smallvec![self.src(intrinsic.srcs[0])]),
            Op::LoadSsboIr3
            | Op::StoreSsboIr3
            | Op::SsboAtomicIr3
            | Op::SsboAtomicSwapIr3
            | Op::GetSsboSize => self.buffer_access(intrinsic, def),
            Op::LoadShared
            | Op::LoadSharedIr3
            | Op::LoadScratch
            | Op::StoreShared
            | Op::StoreSharedIr3
            | Op::StoreScratch
            | Op::SharedAtomic
            | Op::SharedAtomicSwap => self.local_access(intrinsic, def),
            Op::LoadGlobalIr3 | Op::StoreGlobalIr3 | Op::GlobalAtomicIr3 | Op::GlobalAtomicSwapIr3 => {
                self.global_access(intrinsic, def)
            }
            Op::LoadReg | Op::LoadRegIndirect | Op::StoreReg | Op::StoreRegIndirect => {
                self.register_access(intrinsic)
            }
            Op::Barrier => {
                self.barrier(intrinsic);
                Ok(Vector::new())
            }
            op if op.is(Family::KILL) => {
                self.kill(intrinsic);
                Ok(Vector::new())
            }
            // Warming the descriptor cache changes no result.
            Op::DeclReg
            | Op::Nop
            | Op::Use
            | Op::PrefetchSamIr3
            | Op::PrefetchTexIr3
            | Op::PrefetchUboIr3 => Ok(Vector::new()),
            Op::PreambleStartIr3 | Op::Elect | Op::ElectAnyIr3 | Op::VoteAny | Op::VoteAll
                if self.is_branched_on(value) =>
            {
                Ok(Vector::new())
            }
            op => self.subgroup_operation(intrinsic, def)?.ok_or_else(|| {
                Error::unsupported(format_args!("@{} in a {} shader", op.name(), self.target.stage))
            }),
        }
    }

    fn kill(&mut self, intrinsic: &Intrinsic) {
        let predicate = match intrinsic.srcs.first() {
            Some(&condition) => self.predicate(condition.into()),
            None => self.predicate_of(Src::word(1)),
        };
        let op = if matches!(intrinsic.op(), Op::Demote | Op::DemoteIf) {
            ir::Op::Demote
        } else {
            ir::Op::Machine(Opcode::Kill)
        };
        self.push(
            Inst::new(op, Fields::default(), self.origin)
                .reading(predicate)
                .with_effect(Effect::writes(Memory::FIBERS)),
        );
    }

    /// For what reads its quad's registers. Killed fibers stay as helpers, unless something makes them leave.
    pub(super) fn quad_effect(&self) -> Effect {
        if self.flow.has_loop || self.func.ends_terminated_fibers {
            Effect::reads(Memory::FIBERS)
        } else {
            Effect::NONE
        }
    }
}
