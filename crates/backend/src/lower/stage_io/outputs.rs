//! Outputs are registers that the hardware reads at the end, so each must have one final value there.

use launch::linkage::HeaderField;
use launch::{Slot, Stage};
use nir::{
    AluType, BaseType, Builder, Cursor, Def, Function, Intrinsic, IntrinsicOp as Op, IoFlags, IoSemantics,
    Node, Rewrite, Value, passes,
};

use super::link;
use crate::abi::slot_count;
use crate::error::{Error, Result};
use crate::lower::{Lowering, intrinsics, may_use, rewrite_intrinsics};

/// Registers that stand in for a run of output slots.
struct Stand {
    /// A store to copy the settings from.
    like: Intrinsic,
    slots: u32,
    bit_size: u8,
    /// The components that some store writes.
    mask: u32,
    register: Option<Value>,
    /// In a geometry shader, what this fiber's own emit saw.
    emitted: Option<Value>,
}

pub fn gather(cx: &mut Lowering) -> Result<()> {
    let (stage, is_chained) = (cx.target.stage, cx.target.chained_to().is_some());
    let func = cx.func();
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
    let emits = may_use(func, |op| matches!(op, Op::EmitVertex | Op::EmitVertexWithCounter));
    if stage == Stage::TessCtrl
        || !emits && (is_chained || are_final(func)) && !may_use(func, |op| op == Op::LoadOutput)
    {
        return Ok(());
    }
    let mut stands = stands(func);
    let mut emitter = None;
    func.build(Cursor::Start, |b| {
        for stand in &mut stands {
            stand.register = Some(declare(b, 4, stand.slots, stand.bit_size));
            stand.emitted = emits.then(|| declare(b, 4, stand.slots, stand.bit_size));
        }
        emitter = emits.then(|| Emitter::new(b));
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
        (Op::StoreOutput | Op::LoadOutput, _) => redirect(b, value, &intrinsic, &stands),
        (Op::EmitVertex | Op::EmitVertexWithCounter, Some(emitter)) => {
            emitter.emit(b, intrinsic.stream_id(), &stands)
        }
        (_, Some(emitter)) => emitter.start_strip(b),
        _ => Rewrite::Remove,
    });
    func.build(Cursor::End, |b| {
        emitter.iter().for_each(|emitter| emitter.finish(b));
        stands.iter().for_each(|stand| stand.store(b));
    });
    // As values they can be spilled, which registers cannot.
    passes::promote_registers(func);
    Ok(())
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

fn stands(func: &Function) -> Vec<Stand> {
    let mut stores: Vec<&Intrinsic> =
        intrinsics(func).map(|entry| entry.1).filter(|store| store.op() == Op::StoreOutput).collect();
    stores.sort_by_key(|store| (store.io().flags.contains(IoFlags::DUALSRC), store.io().location));
    let mut stands: Vec<Stand> = Vec::new();
    for store in stores {
        let mask = store.write_mask().checked_shl(store.component()).unwrap_or(0) & 0xf;
        let slots =
            func.constant_u32(store.srcs[1]).map_or(slot_count(store.io()), |offset| offset.min(31) + 1);
        match stands.last_mut().and_then(|stand| Some((stand.position_of(store)?, stand))) {
            Some((position, stand)) => {
                (stand.slots, stand.mask) = (stand.slots.max(position + slots), stand.mask | mask)
            }
            None => stands.push(Stand {
                like: store.clone(),
                slots,
                bit_size: func.bit_size(store.srcs[0]),
                mask,
                register: None,
                emitted: None,
            }),
        }
    }
    stands
}

fn declare(b: &mut Builder, components: u32, elements: u32, bit_size: u8) -> Value {
    let declaration = Intrinsic::new(Op::DeclReg, &[])
        .with_num_components(components)
        .with_bit_size(bit_size.into())
        .with_divergent(1);
    b.intrinsic(declaration.with_num_array_elems(if elements > 1 { elements } else { 0 }), Def::WORD)
}

fn load(b: &mut Builder, register: Value, element: u32, def: Def) -> Value {
    b.intrinsic(Intrinsic::new(Op::LoadReg, &[register]).with_base(element as i32), def)
}

fn store(b: &mut Builder, register: Value, element: u32, value: Value) {
    let mask = b[value].def.full_mask();
    b.effect(
        Intrinsic::new(Op::StoreReg, &[value, register]).with_base(element as i32).with_write_mask(mask),
    );
}

fn redirect(b: &mut Builder, value: Value, access: &Intrinsic, stands: &[Stand]) -> Rewrite {
    let found =
        stands.iter().find_map(|stand| Some((stand.position_of(access)?, stand.register?, stand.bit_size)));
    let (def, first) = (b[value].def, access.component().min(3) as u8);
    let Some((position, register, bit_size)) = found else { return Rewrite::Replace(b.undef(def)) };
    let offset = access.srcs[access.srcs.len() - 1];
    let (direct, base) =
        b.constant_u32(offset).map_or((false, position), |offset| (true, position.wrapping_add(offset)));
    if access.op() == Op::LoadOutput {
        let load = if direct {
            Intrinsic::new(Op::LoadReg, &[register])
        } else {
            Intrinsic::new(Op::LoadRegIndirect, &[register, offset])
        };
        let slot = b.intrinsic(load.with_base(base as i32), Def::new(4, bit_size));
        return Rewrite::Replace(b.slice(slot, first, def.components.min(4 - first)));
    }
    let (data, undefined) = (access.srcs[0], b.undef(Def::new(1, bit_size)));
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

impl Stand {
    fn position_of(&self, access: &Intrinsic) -> Option<u32> {
        let (mine, theirs) = (self.like.io(), access.io());
        let is_same_source = mine.flags.contains(IoFlags::DUALSRC) == theirs.flags.contains(IoFlags::DUALSRC);
        theirs
            .location
            .number()
            .checked_sub(mine.location.number())
            .filter(|&position| position < self.slots && is_same_source)
    }

    fn store(&self, b: &mut Builder) {
        let Some(register) = self.emitted.or(self.register) else { return };
        for slot in 0..self.slots {
            let (value, offset) = (load(b, register, slot, Def::new(4, self.bit_size)), b.imm_u32(slot));
            b.effect(
                self.like
                    .converted(Op::StoreOutput, &[value, offset])
                    .with_component(0)
                    .with_write_mask(self.mask),
            );
        }
    }
}

/// A geometry shader runs once for each output vertex, and keeps only the emit with its own number.
struct Emitter {
    own_number: Value,
    count: Value,
    flags: Value,
    emitted_flags: Value,
}

impl Emitter {
    const STRIP_START: u32 = 4;

    fn new(b: &mut Builder) -> Emitter {
        let own_number = link::header_field(b, Op::LoadGsHeaderIr3, HeaderField::EMITTED_VERTEX);
        let [count, flags, emitted_flags] = [0, Self::STRIP_START, 0].map(|initial| {
            let (register, initial) = (declare(b, 1, 1, 32), b.imm_u32(initial));
            store(b, register, 0, initial);
            register
        });
        Emitter { own_number, count, flags, emitted_flags }
    }

    fn emit(&self, b: &mut Builder, stream: u32, stands: &[Stand]) -> Rewrite {
        let count = load(b, self.count, 0, Def::WORD);
        let is_own = b.ieq(count, self.own_number);
        b.if_then(is_own, |b| {
            for (stand, (from, to)) in
                stands.iter().filter_map(|stand| Some((stand, stand.register.zip(stand.emitted)?)))
            {
                for slot in 0..stand.slots {
                    let value = load(b, from, slot, Def::new(4, stand.bit_size));
                    store(b, to, slot, value);
                }
            }
            let flags = load(b, self.flags, 0, Def::WORD);
            let flags = b.ior_imm(flags, stream.into());
            store(b, self.emitted_flags, 0, flags);
        });
        let (next, none) = (b.iadd_imm(count, 1), b.imm_u32(0));
        store(b, self.count, 0, next);
        store(b, self.flags, 0, none);
        Rewrite::Remove
    }

    fn start_strip(&self, b: &mut Builder) -> Rewrite {
        let start = b.imm_u32(Self::STRIP_START);
        store(b, self.flags, 0, start);
        Rewrite::Remove
    }

    fn finish(&self, b: &mut Builder) {
        let count = load(b, self.count, 0, Def::WORD);
        let had_no_turn = b.uge(self.own_number, count);
        b.effect(Intrinsic::new(Op::TerminateIf, &[had_no_turn]));
        let flags = load(b, self.emitted_flags, 0, Def::WORD);
        store_output(b, Slot::GS_VERTEX_FLAGS, flags, BaseType::Uint);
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

fn relabel(func: &mut Function, change: impl Fn(IoSemantics) -> Option<IoSemantics>) {
    for store in func
        .insts
        .values_mut()
        .filter_map(|inst| inst.as_intrinsic_mut())
        .filter(|store| store.op() == Op::StoreOutput)
    {
        store.set_io(change(store.io()).unwrap_or(store.io()));
    }
}

pub fn force_dual_blend(cx: &mut Lowering) -> Result<()> {
    if cx.target.stage == Stage::Fragment && cx.target.key.force_dual_color_blend != 0 {
        let second_source =
            |io: IoSemantics| IoSemantics { location: Slot::DATA0, flags: io.flags | IoFlags::DUALSRC, ..io };
        relabel(cx.func(), |io| (io.location == Slot::DATA1).then(|| second_source(io)));
    }
    Ok(())
}

pub fn keep_for_binning(func: &mut Function) {
    let needed =
        [Slot::POS, Slot::PSIZ, Slot::CLIP_DIST0, Slot::CLIP_DIST1, Slot::VIEWPORT, Slot::GS_VERTEX_FLAGS];
    rewrite_intrinsics(
        func,
        |op| op == Op::StoreOutput,
        |_, _, store| if needed.contains(&store.io().location) { Rewrite::Keep } else { Rewrite::Remove },
    );
    while passes::remove_dead_code(func) | passes::remove_dead_control_flow(func) {}
    func.compact();
}
