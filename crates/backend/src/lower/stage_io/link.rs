//! The link from a stage to the control or geometry shader that goes on in its wave.
//!
//! Each vertex's outputs lie in memory, 16 bytes to a slot; a header register says whose they are.

use launch::{Slot, Stage};
use nir::{AluType, Builder, Def, Function, Intrinsic, IntrinsicOp as Op, Rewrite, Value};

use super::outputs;
use crate::error::Result;
use crate::lower::{Lowering, intrinsics, link_index, rewrite_intrinsics, runs_of};

const SLOT_BYTES: u32 = 16;

pub fn header_field(b: &mut Builder, header: Op, first_bit: u32, bits: u32) -> Value {
    let header = b.load(header, &[], Def::WORD);
    let shifted = b.ushr_imm(header, first_bit);
    b.iand_imm(shifted, (1 << bits) - 1)
}

pub fn invocation_id(b: &mut Builder, stage: Stage) -> Value {
    header_field(b, header_of(stage), 11, 5)
}

fn header_of(consumer: Stage) -> Op {
    if consumer == Stage::TessCtrl { Op::LoadTcsHeaderIr3 } else { Op::LoadGsHeaderIr3 }
}

/// The slots that stores of this kind reach, in order.
pub fn written_slots(func: &Function, op: Op) -> Vec<Slot> {
    let reach = |store: &Intrinsic| {
        let io = store.io();
        (0..outputs::slot_count(io)).filter_map(move |offset| io.location.offset(offset))
    };
    let mut slots: Vec<Slot> =
        intrinsics(func).filter(|(_, store)| store.op() == op).flat_map(|(_, store)| reach(store)).collect();
    slots.sort();
    slots.dedup();
    slots
}

pub fn slot_location(b: &mut Builder, slot: Slot) -> Option<Value> {
    Some(b.intrinsic(
        Intrinsic::new(Op::LoadPrimitiveLocationIr3, &[]).with_driver_location(link_index(slot)?),
        Def::WORD,
    ))
}

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let target = cx.target;
    if matches!(target.stage, Stage::TessCtrl | Stage::Geometry) {
        read_inputs(
            cx.func(),
            target.stage,
            if target.stage == Stage::TessCtrl && target.links_through_workgroup_memory() { 16 } else { 0 },
        );
    }
    if let Some(consumer) = target.chained_to() {
        write_outputs(cx.func(), header_of(consumer));
    }
    Ok(())
}

/// The address of a vertex's first slot.
fn vertex_address(b: &mut Builder, primitive: Value, vertex: Value, vertex_stride: Value) -> Value {
    let primitive_stride = b.load(Op::LoadVsPrimitiveStrideIr3, &[], Def::WORD);
    let within = b.imul24(vertex, vertex_stride);
    b.imad24_ir3(primitive, primitive_stride, within)
}

/// In memory, every component takes a word.
fn resized(b: &mut Builder, value: Value, ty: AluType, bits: u8) -> Value {
    if b.bit_size(value).min(bits) == 16 {
        b.convert(value, ty.base, AluType::new(ty.base, bits))
    } else {
        value
    }
}

fn write_outputs(func: &mut Function, header: Op) {
    let slots = written_slots(func, Op::StoreOutput);
    rewrite_intrinsics(
        func,
        |op| op == Op::StoreOutput,
        |b, _, store| {
            let (primitive, vertex) = (header_field(b, header, 0, 6), header_field(b, header, 6, 5));
            let stride = b.imm_u32(SLOT_BYTES * slots.len() as u32);
            let (start, indexed) =
                (vertex_address(b, primitive, vertex, stride), b.imul_imm(store.srcs[1], SLOT_BYTES.into()));
            let address = b.iadd(start, indexed);
            let slot = slots.binary_search(&store.io().location).unwrap_or(0) as u32;
            for (first, count) in runs_of(store.write_mask()) {
                let data = b.slice(store.srcs[0], first, count);
                let data = resized(b, data, store.src_type(), 32);
                let base = SLOT_BYTES * slot + 4 * (store.component() % 4 + u32::from(first));
                b.effect(
                    Intrinsic::new(Op::StoreSharedIr3, &[data, address])
                        .with_base(base as i32)
                        .with_align_mul(4),
                );
            }
            Rewrite::Remove
        },
    );
}

fn read_inputs(func: &mut Function, stage: Stage, primitive_bit: u32) {
    rewrite_intrinsics(
        func,
        |op| matches!(op, Op::LoadPerVertexInput | Op::LoadInvocationId),
        |b, value, load| {
            if load.op() == Op::LoadInvocationId {
                return Rewrite::Replace(invocation_id(b, stage));
            }
            let Some(location) = slot_location(b, load.io().location) else { return Rewrite::Keep };
            let (primitive, stride) = (
                header_field(b, header_of(stage), primitive_bit, 6),
                b.load(Op::LoadVsVertexStrideIr3, &[], Def::WORD),
            );
            let (start, indexed) = (
                vertex_address(b, primitive, load.srcs[0], stride),
                b.imul_imm(load.srcs[1], SLOT_BYTES.into()),
            );
            let slot = b.iadd(start, location);
            let address = b.iadd(slot, indexed);
            let read = Intrinsic::new(Op::LoadSharedIr3, &[address])
                .with_base(4 * (load.component() % 4) as i32)
                .with_align_mul(4);
            let def = b[value].def;
            let words = b.intrinsic(read, Def { bit_size: def.bit_size.max(32), ..def });
            Rewrite::Replace(resized(b, words, load.dest_type(), def.bit_size))
        },
    );
}
