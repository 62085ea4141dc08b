//! System values that the driver supplies: in the const file, or on some GPUs in a UBO.

use launch::driver_param::{compute, fragment, primitive, tess_ctrl, vertex};
use launch::{RegionKind, Stage};
use nir::{Builder, Def, Function, Intrinsic, IntrinsicOp as Op, Role, Value};

use crate::error::Result;
use crate::lower::{Lowering, intrinsics, rewrite_intrinsics};
use crate::replace;
use crate::target::Target;

#[derive(Clone, Copy, PartialEq)]
enum Table {
    Driver,
    Primitive,
    PrimitiveMap,
}

const TABLES: [(Table, RegionKind); 3] = [
    (Table::Driver, RegionKind::DriverParams),
    (Table::Primitive, RegionKind::PrimitiveParam),
    (Table::PrimitiveMap, RegionKind::PrimitiveMap),
];

struct Parameter {
    table: Table,
    /// Of the first view, where each has its own.
    word: u32,
}

#[derive(Clone, Copy)]
enum Home {
    Ubo(u32),
    Consts { first_word: u32 },
}

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let target = cx.target;
    let func = cx.shader.entry();
    let mut words = [0; TABLES.len()];
    for (value, load) in intrinsics(func) {
        if let Some(Parameter { table, word }) = parameter(load, target) {
            let last_first = word.saturating_add(last_view(func, load) * fragment::VIEW_STRIDE);
            let end = last_first.saturating_add(func.components(value).into());
            words[table as usize] = end.max(words[table as usize]);
        }
    }
    if words == [0; TABLES.len()] {
        return Ok(());
    }
    for (table, kind) in TABLES {
        let region = cx.resources.layout.region(kind).filter(|_| target.replaced.is_some());
        if region.is_some_and(|region| 4 * region.size_vec4 < words[table as usize]) {
            return Err(replace::lacks(format_args!("more of `{}`", kind.name())));
        }
    }
    let homes = TABLES.map(|(table, kind)| {
        // A vertex shader's parameters change within a draw, so the hardware always uploads them.
        let is_uploaded =
            !target.gpu.loads_consts_by_preamble || table == Table::Driver && target.stage == Stage::Vertex;
        match words[table as usize] {
            0 => None,
            words if is_uploaded => Some(Home::Consts { first_word: allocate(cx, kind, words) }),
            _ => Some(Home::Ubo(cx.resources.table_ubo(kind))),
        }
    });
    rewrite_intrinsics(
        cx.func(),
        |_| true,
        |b, value, load| {
            let place = parameter(&load, target)
                .and_then(|Parameter { table, word }| Some((homes[table as usize]?, word)));
            place.map(|(home, word)| read(b, &load, home, word, b[value].def)).into()
        },
    );
    Ok(())
}

/// The last view whose parameters a load may read.
fn last_view(func: &Function, load: &Intrinsic) -> u32 {
    let last_of = |view| func.constant_u32(view).unwrap_or(load.range().wrapping_sub(1));
    load.src(Role::View).map_or(0, last_of).min(fragment::MOST_VIEWS - 1)
}

fn read(b: &mut Builder, load: &Intrinsic, home: Home, word: u32, def: Def) -> Value {
    let view = load.src(Role::View).map(|view| b.u2u(view, 32));
    let skipped = match view {
        Some(view) => b.imul_imm(view, fragment::VIEW_STRIDE.into()),
        None => b.imm_u32(0),
    };
    let read = match home {
        Home::Ubo(ubo) => {
            let ubo = b.imm_u32(ubo);
            let first = b.iadd_imm(skipped, word.into());
            let offset = b.imul_imm(first, 4);
            Intrinsic::new(Op::LoadUbo, &[ubo, offset]).with_align_mul(4).with_range(u32::MAX)
        }
        Home::Consts { first_word } => {
            Intrinsic::new(Op::LoadConstIr3, &[skipped]).with_base(first_word.wrapping_add(word) as i32)
        }
    };
    let words = b.intrinsic(read, Def::new(def.components, 32));
    // All that a view has are floats.
    if view.is_some() { b.f2f(words, def.bit_size) } else { b.u2u(words, def.bit_size) }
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

fn parameter(load: &Intrinsic, target: &Target) -> Option<Parameter> {
    let of_primitive = |word| Some(Parameter { table: Table::Primitive, word });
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
        (Op::LoadFragInvocationCount, Stage::Fragment) => fragment::INVOCATION_COUNT,
        (Op::LoadAlphaToCoverageEnableIr3, Stage::Fragment) => fragment::ALPHA_TO_COVERAGE,
        (Op::LoadFragSizeIr3, Stage::Fragment) => fragment::FRAG_SIZE,
        (Op::LoadFragOffsetIr3, Stage::Fragment) => fragment::FRAG_OFFSET,
        (Op::LoadGmemFragScaleIr3, Stage::Fragment) => fragment::GMEM_FRAG_SCALE,
        (Op::LoadGmemFragOffsetIr3, Stage::Fragment) => fragment::GMEM_FRAG_OFFSET,
        (Op::LoadTessLevelOuterDefault, _) => tess_ctrl::DEFAULT_OUTER_LEVELS,
        (Op::LoadTessLevelInnerDefault, _) => tess_ctrl::DEFAULT_INNER_LEVELS,
        (Op::LoadVsPrimitiveStrideIr3, _) => return of_primitive(primitive::PRIMITIVE_STRIDE),
        (Op::LoadVsVertexStrideIr3, _) => return of_primitive(primitive::VERTEX_STRIDE),
        (Op::LoadHsPatchStrideIr3, _) => return of_primitive(primitive::PATCH_STRIDE),
        (Op::LoadPatchVerticesIn, _) => return of_primitive(primitive::INPUT_VERTICES),
        (Op::LoadTessParamBaseIr3, _) => return of_primitive(primitive::PATCH_BUFFER),
        (Op::LoadTessFactorBaseIr3, _) => return of_primitive(primitive::FACTOR_BUFFER),
        (Op::LoadPrimitiveLocationIr3, _) => {
            return Some(Parameter { table: Table::PrimitiveMap, word: load.driver_location() });
        }
        _ => return None,
    };
    Some(Parameter { table: Table::Driver, word })
}
