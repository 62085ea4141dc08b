//! System values that the driver supplies as consts, and those that follow from others.

use launch::driver_param::{compute, fragment, primitive, tess_ctrl, vertex};
use launch::{RegionKind, Stage};
use nir::{Builder, Def, Intrinsic, IntrinsicOp as Op, Rewrite, ShaderInfo, Value};

use crate::error::Result;
use crate::lower::{Lowering, intrinsics, rewrite_intrinsics};
use crate::target::Target;

const TABLES: [RegionKind; 3] =
    [RegionKind::DriverParams, RegionKind::PrimitiveParam, RegionKind::PrimitiveMap];

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let (target, info) = (cx.target, cx.shader.info.clone());
    rewrite_intrinsics(cx.func(), is_derived, |b, _, load| derive(b, load.op(), &info, target).into());

    let func = cx.shader.entry();
    let mut words = [0; TABLES.len()];
    for (value, load) in intrinsics(func) {
        if let Some((table, first)) = parameter(load, target) {
            words[table] = first.saturating_add(func.components(value).into()).max(words[table]);
        }
    }
    if words == [0; TABLES.len()] {
        return Ok(());
    }
    // A vertex shader's parameters change within a draw, so the hardware always uploads them.
    let in_ubo =
        |table: usize| target.gpu.loads_consts_by_preamble && !(table == 0 && target.stage == Stage::Vertex);
    let mut starts = [0; TABLES.len()];
    for (table, kind) in TABLES.into_iter().enumerate().filter(|&(table, _)| words[table] > 0) {
        starts[table] =
            if in_ubo(table) { cx.resources.table_ubo(kind) } else { allocate(cx, kind, words[table]) };
    }
    rewrite_intrinsics(
        cx.func(),
        |_| true,
        |b, value, load| {
            let Some((table, word)) = parameter(&load, target) else { return Rewrite::Keep };
            let def = b[value].def;
            let load = if in_ubo(table) {
                let ubo = b.imm_u32(starts[table]);
                let offset = b.imm_u32(word.wrapping_mul(4));
                Intrinsic::new(Op::LoadUbo, &[ubo, offset]).with_align_mul(4).with_range(u32::MAX)
            } else {
                Intrinsic::new(Op::LoadConstIr3, &[b.imm_u32(0)])
                    .with_base(starts[table].wrapping_add(word) as i32)
            };
            let words = b.intrinsic(load, Def::new(def.components, 32));
            Rewrite::Replace(b.u2u(words, def.bit_size))
        },
    );
    Ok(())
}

/// Returns the region's first word.
fn allocate(cx: &mut Lowering, kind: RegionKind, words: u32) -> u32 {
    let layout = &mut cx.resources.layout;
    let unit = cx.target.gpu.const_upload_unit;
    if let Some(region) = layout.region(kind) {
        return region.first_word();
    }
    let is_first = layout.end_vec4() == 0;
    layout.allocate(kind, words.div_ceil(4).min(512).next_multiple_of(unit), unit);
    if kind == RegionKind::DriverParams {
        layout.num_driver_params = words.next_multiple_of(4);
        // To the command that uploads a draw's parameters, position 0 means that none are wanted.
        if is_first && cx.target.stage == Stage::Vertex && cx.target.gpu.driver_params_avoid_c0 {
            layout.regions.iter_mut().for_each(|region| region.offset_vec4 += unit);
        }
    }
    layout.region(kind).map_or(0, |region| region.first_word())
}

/// The table and the first word of a system value that is a parameter.
fn parameter(load: &Intrinsic, target: &Target) -> Option<(usize, u32)> {
    let of_primitive = |word| Some((1, word));
    let word = match (load.op(), target.stage) {
        (Op::LoadDrawId, _) => vertex::DRAW_ID,
        (Op::LoadFirstVertex, _) => vertex::BASE_VERTEX,
        (Op::LoadBaseInstance, _) => vertex::BASE_INSTANCE,
        (Op::LoadIsIndexedDraw, _) => vertex::IS_INDEXED_DRAW,
        (Op::LoadUserClipPlane, _) => vertex::CLIP_PLANES + 4 * (load.ucp_id() % 8),
        (Op::LoadNumWorkgroups, _) => compute::NUM_WORKGROUPS,
        (Op::LoadWorkDim, _) => compute::WORK_DIM,
        (Op::LoadBaseWorkgroupId, _) => compute::BASE_WORKGROUP,
        (Op::LoadWorkgroupSize, _) => compute::WORKGROUP_SIZE,
        (Op::LoadWorkgroupId, _) if !target.gpu.has_workgroup_id_registers => compute::WORKGROUP_ID,
        (Op::LoadSubgroupIdShiftIr3, _) => compute::SUBGROUP_ID_SHIFT,
        (Op::LoadSubgroupSize, Stage::Compute) => compute::SUBGROUP_SIZE,
        (Op::LoadSubgroupSize, Stage::Fragment) => fragment::SUBGROUP_SIZE,
        (Op::LoadTessLevelOuterDefault, _) => tess_ctrl::DEFAULT_OUTER_LEVELS,
        (Op::LoadTessLevelInnerDefault, _) => tess_ctrl::DEFAULT_INNER_LEVELS,
        (Op::LoadVsPrimitiveStrideIr3, _) => return of_primitive(primitive::PRIMITIVE_STRIDE),
        (Op::LoadVsVertexStrideIr3, _) => return of_primitive(primitive::VERTEX_STRIDE),
        (Op::LoadHsPatchStrideIr3, _) => return of_primitive(primitive::PATCH_STRIDE),
        (Op::LoadPatchVerticesIn, _) => return of_primitive(primitive::INPUT_VERTICES),
        (Op::LoadTessParamBaseIr3, _) => return of_primitive(primitive::PATCH_BUFFER),
        (Op::LoadTessFactorBaseIr3, _) => return of_primitive(primitive::FACTOR_BUFFER),
        (Op::LoadPrimitiveLocationIr3, _) => return Some((2, load.driver_location())),
        _ => return None,
    };
    Some((0, word))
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
        Op::LoadSubgroupSize if !is_compute && target.stage != Stage::Fragment => {
            b.imm_u32(target.gpu.wave_size)
        }
        Op::LoadSubgroupId => {
            let index = derive(b, Op::LoadLocalInvocationIndex, info, target)?;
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
            let index = derive(b, Op::LoadLocalInvocationIndex, info, target)?;
            let width = word(b, Op::LoadSubgroupSize);
            let mask = b.iadd_imm(width, -1);
            b.iand(index, mask)
        }
        _ => return None,
    })
}
