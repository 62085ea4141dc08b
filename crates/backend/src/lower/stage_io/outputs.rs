//! Outputs are registers that the hardware reads at the end, so each must have one final value there.

use launch::{Slot, Stage};
use nir::{
    AluType, BaseType, Builder, Cursor, Def, Function, Intrinsic, IntrinsicOp as Op, IoFlags, IoSemantics,
    Node, Rewrite, Value, passes,
};

use super::geometry::{self, Emitter};
use super::shadow_register::ShadowRegister;
use crate::abi::slot_count;
use crate::error::{Error, Result};
use crate::lower::{Lowering, intrinsics, may_use, rewrite_intrinsics};

/// Neighbouring output slots that an indexed store may reach, or else a single slot.
struct OutputRange {
    /// A store to the first slot, to copy the settings from.
    first_store: Intrinsic,
    slots: u32,
    bit_size: u8,
    /// The components that some store writes.
    mask: u32,
}

/// Leaves one direct store of each output, which every fiber passes, and no load of one.
///
/// Where that does not hold already, the outputs are shadowed by registers, which SSA construction then removes.
pub fn gather(cx: &mut Lowering) -> Result<()> {
    let stage = cx.target.stage;
    let is_chained = cx.target.chained_to().is_some();
    let func = cx.func();
    keep_own_view(func);
    if stage == Stage::Geometry {
        // Mesa 25.0 prints the flags under the name of the slot whose number they borrow.
        relabel(func, |io| {
            (Some(io.location) == Slot::PATCH0.offset(1))
                .then_some(IoSemantics { location: Slot::GS_VERTEX_FLAGS, ..io })
        });
    }
    let reads_framebuffer =
        |load: &Intrinsic| load.op() == Op::LoadOutput && load.io().flags.contains(IoFlags::FBFETCH);
    if may_use(func, |op| op == Op::LoadOutput)
        && let Some((value, _)) = intrinsics(func).find(|entry| reads_framebuffer(entry.1))
    {
        let message =
            "a framebuffer read must be `txf_ms_fb` or a subpass image; paste the dump that ir3 was given";
        return Err(Error::new(message).at(func[value].origin));
    }
    let has_emit =
        intrinsics(func).any(|(_, emit)| matches!(emit.op(), Op::EmitVertex | Op::EmitVertexWithCounter));
    // A geometry shader that reads its header has had its emits lowered already.
    let emits = has_emit || stage == Stage::Geometry && !may_use(func, |op| op == Op::LoadGsHeaderIr3);
    if emits && !has_emit {
        geometry::run_once(func);
    }
    if stage == Stage::TessCtrl
        || !emits && (is_chained || are_final(func)) && !may_use(func, |op| op == Op::LoadOutput)
    {
        return Ok(());
    }
    let ranges = output_ranges(func);
    let (registers, emitter) = func.build(Cursor::Start, |b| {
        let declare =
            |range: &OutputRange| ShadowRegister::declare(b, range.slots, Def::new(4, range.bit_size));
        let registers: Vec<_> = ranges.iter().map(declare).collect();
        let emitter = emits.then(|| Emitter::new(b, &registers));
        (registers, emitter)
    });
    let is_handled = |op| {
        matches!(
            op,
            Op::StoreOutput
                | Op::LoadOutput
                | Op::EmitVertex
                | Op::EmitVertexWithCounter
                | Op::EndPrimitive
                | Op::EndPrimitiveWithCounter
        )
    };
    rewrite_intrinsics(func, is_handled, |b, value, intrinsic| match (intrinsic.op(), &emitter) {
        (Op::StoreOutput | Op::LoadOutput, _) => redirect(b, value, &intrinsic, &ranges, &registers),
        (Op::EmitVertex | Op::EmitVertexWithCounter, Some(emitter)) => {
            emitter.emit(b, intrinsic.stream_id(), &registers)
        }
        (_, Some(emitter)) => emitter.start_strip(b),
        _ => Rewrite::Remove,
    });
    func.build(Cursor::End, |b| {
        let last = emitter.map_or(registers, |emitter| emitter.finish(b));
        ranges.iter().zip(last).for_each(|(range, register)| range.store_from(b, register));
    });
    // As values they can be spilled, which registers cannot.
    passes::promote_registers(func);
    Ok(())
}

/// The shader runs once for each view, so a store for another view is that run's business.
fn keep_own_view(func: &mut Function) {
    rewrite_intrinsics(
        func,
        |op| op == Op::StorePerViewOutput,
        |b, _, store| {
            let (value, view, offset) = (store.srcs[0], store.srcs[1], store.srcs[2]);
            let own_view = b.load(Op::LoadViewIndex, &[], b[view].def);
            let is_own = b.ieq(view, own_view);
            b.if_then(is_own, |b| _ = b.effect(store.converted(Op::StoreOutput, &[value, offset])));
            Rewrite::Remove
        },
    );
}

/// Whether every store is direct and passed by every fiber.
fn are_final(func: &Function) -> bool {
    let is_store = |value: &Value| func.intrinsic_of(*value, Op::StoreOutput).is_some();
    let top_level =
        func.body.iter().filter_map(Node::as_block).flat_map(|block| func[block].insts.iter().copied());
    let direct = top_level.filter(is_store).filter(|&store| {
        func[store].as_intrinsic().is_some_and(|store| func.constant(store.srcs[1]).is_some())
    });
    direct.count() == func.values().filter(is_store).count()
}

fn output_ranges(func: &Function) -> Vec<OutputRange> {
    let mut stores: Vec<&Intrinsic> =
        intrinsics(func).map(|entry| entry.1).filter(|store| store.op() == Op::StoreOutput).collect();
    stores.sort_by_key(|store| (store.io().flags.contains(IoFlags::DUALSRC), store.io().location));
    let mut ranges: Vec<OutputRange> = Vec::new();
    for store in stores {
        let mask = store.write_mask().checked_shl(store.component()).unwrap_or(0) & 0xf;
        let slots =
            func.constant_u32(store.srcs[1]).map_or(slot_count(store.io()), |offset| offset.min(31) + 1);
        if let Some(range) = ranges.last_mut()
            && let Some(position) = range.position_of(store)
        {
            range.slots = range.slots.max(position + slots);
            range.mask |= mask;
        } else {
            let bit_size = func.bit_size(store.srcs[0]);
            ranges.push(OutputRange { first_store: store.clone(), slots, bit_size, mask });
        }
    }
    ranges
}

/// Turns an access to an output into one to its register.
fn redirect(
    b: &mut Builder,
    value: Value,
    access: &Intrinsic,
    ranges: &[OutputRange],
    registers: &[ShadowRegister],
) -> Rewrite {
    let def = b[value].def;
    let found = ranges
        .iter()
        .zip(registers)
        .find_map(|(range, register)| Some((range.position_of(access)?, register)));
    let Some((position, &ShadowRegister { handle: register, def: Def { bit_size, .. }, .. })) = found else {
        return Rewrite::Replace(b.undef(def));
    };
    let first = access.component().min(3) as u8;
    let offset = access.srcs[access.srcs.len() - 1];
    let direct = b.constant_u32(offset).is_some();
    let base = position.wrapping_add(b.constant_u32(offset).unwrap_or(0));
    if access.op() == Op::LoadOutput {
        let load = if direct {
            Intrinsic::new(Op::LoadReg, &[register])
        } else {
            Intrinsic::new(Op::LoadRegIndirect, &[register, offset])
        };
        let slot = b.intrinsic(load.with_base(base as i32), Def::new(4, bit_size));
        return Rewrite::Replace(b.slice(slot, first, def.components.min(4 - first)));
    }
    let data = access.srcs[0];
    let undefined = b.undef(Def::new(1, bit_size));
    let count = b.components(data);
    let shifted = b.vec_with(4, |_, component| {
        component
            .checked_sub(first)
            .filter(|&at| at < count)
            .map_or(undefined.channel(0), |at| data.channel(at))
    });
    let store = if direct {
        Intrinsic::new(Op::StoreReg, &[shifted, register])
    } else {
        Intrinsic::new(Op::StoreRegIndirect, &[shifted, register, offset])
    };
    b.effect(store.with_base(base as i32).with_write_mask(access.write_mask() << first & 0xf));
    Rewrite::Remove
}

impl OutputRange {
    fn position_of(&self, access: &Intrinsic) -> Option<u32> {
        let (mine, theirs) = (self.first_store.io(), access.io());
        let is_same_source = mine.flags.contains(IoFlags::DUALSRC) == theirs.flags.contains(IoFlags::DUALSRC);
        theirs
            .location
            .number()
            .checked_sub(mine.location.number())
            .filter(|&position| position < self.slots && is_same_source)
    }

    fn store_from(&self, b: &mut Builder, register: ShadowRegister) {
        for slot in 0..self.slots {
            let value = register.load(b, slot);
            let offset = b.imm_u32(slot);
            let store = self.first_store.converted(Op::StoreOutput, &[value, offset]);
            b.effect(store.with_component(0).with_write_mask(self.mask));
        }
    }
}

pub fn store_output(b: &mut Builder, slot: Slot, value: Value, base: BaseType) {
    let (zero, mask) = (b.imm_u32(0), b[value].def.full_mask());
    b.effect(
        Intrinsic::new(Op::StoreOutput, &[value, zero])
            .with_io(slot.into())
            .with_write_mask(mask)
            .with_src_type(AluType::new(base, 32)),
    );
}

pub fn relabel(func: &mut Function, change: impl Fn(IoSemantics) -> Option<IoSemantics>) {
    for store in func
        .insts
        .values_mut()
        .filter_map(|inst| inst.as_intrinsic_mut())
        .filter(|store| store.op() == Op::StoreOutput)
    {
        store.set_io(change(store.io()).unwrap_or(store.io()));
    }
}
