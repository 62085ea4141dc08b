//! System values that follow from others.

use launch::{CLOCK_ADDRESS, FiberOrder, Stage};
use nir::{Access, Builder, Def, Intrinsic, IntrinsicOp as Op, ShaderInfo, Value};

use super::parameters;
use crate::error::Result;
use crate::lower::{Lowering, rewrite_intrinsics};
use crate::target::Target;

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let (target, info) = (cx.target, cx.shader.info.clone());
    rewrite_intrinsics(cx.func(), is_derived, |b, value, load| {
        let def = b[value].def;
        match load.op() {
            Op::ShaderClock => Some(read_clock(b, def)),
            op => derive(b, op, &info, target).map(|words| b.u2u(words, def.bit_size)),
        }
        .into()
    });
    parameters::lower(cx)
}

/// The counter is mapped into global memory. All fibers get the first one's reading.
fn read_clock(b: &mut Builder, def: Def) -> Value {
    let words = Def::new(2, 32);
    let address = b.imm(CLOCK_ADDRESS, 64);
    let load = Intrinsic::new(Op::LoadGlobal, &[address]).with_access(Access::VOLATILE).with_align_mul(8);
    let own = b.intrinsic(load, words);
    let first = b.load(Op::ReadFirstInvocation, &[own], words);
    b.bitcast_vector(first, def.bit_size)
}

/// The number of a point in a box, counted along x first.
fn linear_index(b: &mut Builder, point: Value, size: Value) -> Value {
    let row = b.imad(point.channel(2), size.channel(1), point.channel(1));
    b.imad(row, size.channel(0), point.channel(0))
}

/// The fiber's number within its workgroup: the inverse of [`FiberOrder::local_id`].
fn fiber_number(b: &mut Builder, info: &ShaderInfo, target: &Target) -> Option<Value> {
    let FiberOrder::Tiled { width, height } = info.fiber_order() else {
        return derive(b, Op::LoadLocalInvocationIndex, info, target);
    };
    let [columns, rows, _] = info.workgroup_size;
    let id = b.load(Op::LoadLocalInvocationId, &[], Def::new(3, 32));
    let [x, y, z] = [0, 1, 2].map(|axis| id.channel(axis));
    // Each group of bits of a coordinate has a weight of its own.
    let terms = [
        (x, 1, 1),
        (y, 1, 2),
        (x, width - 2, 2),
        (y, height - 2, width),
        (x, !(width - 1), height),
        (y, !(height - 1), columns),
        (z, u32::MAX, columns * rows),
    ];
    let zero = b.imm_u32(0);
    Some(terms.into_iter().fold(zero, |sum, (coordinate, mask, weight)| {
        let bits = b.iand_imm(coordinate, mask.into());
        let term = b.imul_imm(bits, weight.into());
        b.iadd(sum, term)
    }))
}

fn is_derived(op: Op) -> bool {
    matches!(
        op,
        Op::LoadVertexId
            | Op::LoadVertexIdZeroBase
            | Op::LoadBaseVertex
            | Op::LoadWorkgroupSize
            | Op::LoadGlobalInvocationId
            | Op::LoadLocalInvocationIndex
            | Op::LoadWorkgroupIndex
            | Op::LoadGlobalSize
            | Op::LoadGlobalInvocationIndex
            | Op::LoadBaseGlobalInvocationId
            | Op::ShaderClock
            | Op::LoadSubgroupSize
            | Op::LoadSubgroupId
            | Op::LoadNumSubgroups
            | Op::LoadSubgroupInvocation
    )
}

fn derive(b: &mut Builder, op: Op, info: &ShaderInfo, target: &Target) -> Option<Value> {
    let word = |b: &mut Builder, op| b.load(op, &[], Def::WORD);
    let triple = |b: &mut Builder, op| b.load(op, &[], Def::new(3, 32));
    let size = |b: &mut Builder| {
        derive(b, Op::LoadWorkgroupSize, info, target).unwrap_or_else(|| triple(b, Op::LoadWorkgroupSize))
    };
    let is_compute = target.stage == Stage::Compute;
    Some(match op {
        Op::LoadVertexId if !target.gpu.has_vertex_id_with_base => {
            let id = word(b, Op::LoadVertexIdZeroBase);
            let first = word(b, Op::LoadFirstVertex);
            b.iadd(id, first)
        }
        Op::LoadVertexIdZeroBase if target.gpu.has_vertex_id_with_base => {
            let id = word(b, Op::LoadVertexId);
            let first = word(b, Op::LoadFirstVertex);
            b.isub(id, first)
        }
        Op::LoadBaseVertex => {
            let first = word(b, Op::LoadFirstVertex);
            let is_indexed = word(b, Op::LoadIsIndexedDraw);
            b.iand(first, is_indexed)
        }
        Op::LoadWorkgroupSize if !info.workgroup_size_is_variable => {
            b.imm_vector(&info.workgroup_size.map(u64::from), 32)
        }
        Op::LoadGlobalInvocationId => {
            let group = triple(b, Op::LoadWorkgroupId);
            let base = triple(b, Op::LoadBaseWorkgroupId);
            let size = size(b);
            let local = triple(b, Op::LoadLocalInvocationId);
            let group = b.iadd(group, base);
            b.imad(group, size, local)
        }
        Op::LoadLocalInvocationIndex => {
            let size = size(b);
            let local = triple(b, Op::LoadLocalInvocationId);
            let row = b.imad24_ir3(local.channel(2), size.channel(1), local.channel(1));
            b.imad24_ir3(row, size.channel(0), local.channel(0))
        }
        Op::LoadWorkgroupIndex => {
            let [group, groups] = [Op::LoadWorkgroupId, Op::LoadNumWorkgroups].map(|op| triple(b, op));
            linear_index(b, group, groups)
        }
        Op::LoadGlobalSize | Op::LoadBaseGlobalInvocationId => {
            let groups = triple(
                b,
                if op == Op::LoadGlobalSize { Op::LoadNumWorkgroups } else { Op::LoadBaseWorkgroupId },
            );
            let size = size(b);
            b.imul(groups, size)
        }
        Op::LoadGlobalInvocationIndex => {
            let [group, local] = [Op::LoadWorkgroupId, Op::LoadLocalInvocationId].map(|op| triple(b, op));
            let size = size(b);
            let id = b.imad(group, size, local);
            let global_size = derive(b, Op::LoadGlobalSize, info, target)?;
            linear_index(b, id, global_size)
        }
        Op::LoadSubgroupSize if !is_compute && target.stage != Stage::Fragment => {
            b.imm_u32(target.gpu.wave_size)
        }
        Op::LoadSubgroupId => {
            let index = fiber_number(b, info, target)?;
            let shift = word(b, Op::LoadSubgroupIdShiftIr3);
            b.ushr(index, shift)
        }
        Op::LoadNumSubgroups => {
            let size = size(b);
            let shift = word(b, Op::LoadSubgroupIdShiftIr3);
            let plane = b.imul24(size.channel(0), size.channel(1));
            let minus_one = b.imm_int(-1, 32);
            let last = b.imad24_ir3(plane, size.channel(2), minus_one);
            let last_wave = b.ushr(last, shift);
            b.iadd_imm(last_wave, 1)
        }
        Op::LoadSubgroupInvocation if is_compute && !target.gpu.has_getfiberid => {
            let index = fiber_number(b, info, target)?;
            let width = word(b, Op::LoadSubgroupSize);
            let mask = b.iadd_imm(width, -1);
            b.iand(index, mask)
        }
        _ => return None,
    })
}
