//! `emit_vertex` and `end_primitive`, for hardware that has neither.
//!
//! A geometry shader runs in one fiber for each vertex that it may emit. Each fiber counts the emits, keeps the
//! outputs of the one with its own number, and terminates at the end if there was none.

use launch::Slot;
use launch::linkage::HeaderField;
use nir::{BaseType, Builder, Def, Function, Intrinsic, IntrinsicOp as Op, Rewrite, Value};

use super::shadow_register::ShadowRegister;
use super::{link, outputs};
use crate::lower::consts::preamble;

/// The flag of a vertex that starts a strip. The bits below it hold the stream.
const STRIP_START: u32 = 4;

/// Without an emit there are only side effects, which one fiber is enough for.
pub fn run_once(func: &mut Function) {
    preamble::guard_main(func, |b| {
        let own_number = link::header_field(b, Op::LoadGsHeaderIr3, HeaderField::EMITTED_VERTEX);
        b.ieq_imm(own_number, 0)
    });
}

pub struct Emitter {
    own_number: Value,
    count: ShadowRegister,
    /// The flags that the next vertex will have.
    flags: ShadowRegister,
    /// What this fiber's own emit saw.
    kept_flags: ShadowRegister,
    kept_outputs: Vec<ShadowRegister>,
}

impl Emitter {
    pub fn new(b: &mut Builder, outputs: &[ShadowRegister]) -> Emitter {
        let kept_outputs =
            outputs.iter().map(|output| ShadowRegister::declare(b, output.slots, output.def)).collect();
        let own_number = link::header_field(b, Op::LoadGsHeaderIr3, HeaderField::EMITTED_VERTEX);
        let [count, flags, kept_flags] = [0, STRIP_START, 0].map(|initial| {
            let register = ShadowRegister::declare(b, 1, Def::WORD);
            let initial = b.imm_u32(initial);
            register.store(b, 0, initial);
            register
        });
        Emitter { own_number, count, flags, kept_flags, kept_outputs }
    }

    pub fn emit(&self, b: &mut Builder, stream: u32, outputs: &[ShadowRegister]) -> Rewrite {
        let count = self.count.load(b, 0);
        let is_own = b.ieq(count, self.own_number);
        b.if_then(is_own, |b| {
            for (output, kept) in outputs.iter().zip(&self.kept_outputs) {
                for slot in 0..output.slots {
                    let value = output.load(b, slot);
                    kept.store(b, slot, value);
                }
            }
            let flags = self.flags.load(b, 0);
            let flags = b.ior_imm(flags, stream.into());
            self.kept_flags.store(b, 0, flags);
        });
        let next = b.iadd_imm(count, 1);
        let none = b.imm_u32(0);
        self.count.store(b, 0, next);
        self.flags.store(b, 0, none);
        Rewrite::Remove
    }

    pub fn start_strip(&self, b: &mut Builder) -> Rewrite {
        let start = b.imm_u32(STRIP_START);
        self.flags.store(b, 0, start);
        Rewrite::Remove
    }

    /// Returns the registers that hold this fiber's vertex.
    pub fn finish(self, b: &mut Builder) -> Vec<ShadowRegister> {
        let count = self.count.load(b, 0);
        let had_no_turn = b.uge(self.own_number, count);
        b.effect(Intrinsic::new(Op::TerminateIf, &[had_no_turn]));
        let flags = self.kept_flags.load(b, 0);
        outputs::store_output(b, Slot::GS_VERTEX_FLAGS, flags, BaseType::Uint);
        self.kept_outputs
    }
}
