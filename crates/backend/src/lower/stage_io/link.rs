//! The link from a stage to the control or geometry shader that goes on in its wave.
//!
//! Each vertex's outputs lie in memory, 16 bytes to a slot; a header register says whose they are.

use launch::linkage::{HeaderField, SLOT_BYTES, map_entry};
use launch::{Slot, Stage};
use nir::{AluType, Builder, Def, Function, Intrinsic, IntrinsicOp as Op, Rewrite, Value};

use crate::error::Result;
use crate::lower::{Lowering, rewrite_intrinsics, runs_of};

pub fn header_field(b: &mut Builder, header: Op, field: HeaderField) -> Value {
    let header = b.load(header, &[], Def::WORD);
    let shifted = b.ushr_imm(header, field.first_bit);
    b.iand_imm(shifted, field.mask().into())
}

pub fn invocation_id(b: &mut Builder, stage: Stage) -> Value {
    header_field(b, header_of(stage), HeaderField::INVOCATION)
}

fn header_of(consumer: Stage) -> Op {
    if consumer == Stage::TessCtrl { Op::LoadTcsHeaderIr3 } else { Op::LoadGsHeaderIr3 }
}

pub fn slot_location(b: &mut Builder, slot: Slot) -> Option<Value> {
    Some(b.intrinsic(
        Intrinsic::new(Op::LoadPrimitiveLocationIr3, &[]).with_driver_location(map_entry(slot)?),
        Def::WORD,
    ))
}

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let target = cx.target;
    if matches!(target.stage, Stage::TessCtrl | Stage::Geometry) {
        let primitive = if target.stage == Stage::TessCtrl && target.links_through_workgroup_memory() {
            HeaderField::WORKGROUP_PRIMITIVE
        } else {
            HeaderField::PRIMITIVE
        };
        read_inputs(cx.func(), target.stage, primitive);
    }
    if let Some(consumer) = target.chained_to() {
        write_outputs(cx.shader.entry_mut(), header_of(consumer), &cx.resources.linkage.outputs);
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

fn write_outputs(func: &mut Function, header: Op, slots: &[Slot]) {
    rewrite_intrinsics(
        func,
        |op| op == Op::StoreOutput,
        |b, _, store| {
            let primitive = header_field(b, header, HeaderField::PRIMITIVE);
            let vertex = header_field(b, header, HeaderField::VERTEX);
            let stride = b.imm_u32(SLOT_BYTES * slots.len() as u32);
            let start = vertex_address(b, primitive, vertex, stride);
            let indexed = b.imul_imm(store.srcs[1], SLOT_BYTES.into());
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

fn read_inputs(func: &mut Function, stage: Stage, primitive: HeaderField) {
    rewrite_intrinsics(
        func,
        |op| matches!(op, Op::LoadPerVertexInput | Op::LoadInvocationId),
        |b, value, load| {
            if load.op() == Op::LoadInvocationId {
                return Rewrite::Replace(invocation_id(b, stage));
            }
            let Some(location) = slot_location(b, load.io().location) else { return Rewrite::Keep };
            let primitive = header_field(b, header_of(stage), primitive);
            let stride = b.load(Op::LoadVsVertexStrideIr3, &[], Def::WORD);
            let start = vertex_address(b, primitive, load.srcs[0], stride);
            let indexed = b.imul_imm(load.srcs[1], SLOT_BYTES.into());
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
