//! The parts of a shader's [`Interface`] that follow from its NIR and the key, whoever compiles it.

use std::collections::BTreeMap;

use isa::{Gpu, Interface, OutputFormat};
use launch::{Domain, Linkage, Slot, Stage, TexelType};
use nir::{BaseType, Function, Intrinsic, IntrinsicOp, IoFlags, IoSemantics, Shader};

use crate::key::Key;

/// Enters the size and order of a workgroup, and the unit of buffer sizes.
pub fn describe_shader(interface: &mut Interface, shader: &Shader, gpu: &Gpu) {
    interface.driver.workgroup_size = shader.info.workgroup_size;
    interface.driver.fiber_order = shader.info.fiber_order();
    interface.driver.ssbo_size_unit = gpu.ssbo_size_unit(shader.info.api == nir::Api::Vulkan);
    interface.driver.swaps_shading_rates = swaps_shading_rates(&shader.info, gpu);
}

/// Whether the code has to exchange the width and the height of a shading rate. A driver's NIR has done that itself.
pub(crate) fn swaps_shading_rates(info: &nir::ShaderInfo, gpu: &Gpu) -> bool {
    info.has_api_shading_rates && !gpu.has_vulkan_shading_rates
}

/// Whether the subgroup size that the header requires is that of a double wave. `None` if it requires none, or one
/// that this GPU and stage do not have.
pub fn requires_double_wave(info: &nir::ShaderInfo, gpu: &Gpu) -> Option<bool> {
    let can_double = gpu.has_double_waves && matches!(info.stage, Stage::Fragment | Stage::Compute);
    let size = info.required_subgroup_size?;
    [false, can_double].into_iter().find(|&is_double| gpu.wave_fibers(is_double) == size)
}

/// Whether its results can depend on the size of a wave.
pub fn shows_subgroup_size(shader: &Shader) -> bool {
    use IntrinsicOp::{LoadNumSubgroups, LoadSubgroupId, LoadSubgroupInvocation, LoadSubgroupSize};
    let func = shader.entry();
    func.values().filter_map(|value| func[value].as_intrinsic()).map(Intrinsic::op).any(|op| {
        op.is(nir::Family::BALLOT)
            || op.is(nir::Family::SCAN)
            || matches!(op, LoadNumSubgroups | LoadSubgroupId | LoadSubgroupInvocation | LoadSubgroupSize)
    })
}

/// What the key says that the tessellator divides, or else the header.
pub fn domain(shader: &Shader, key: &Key) -> Option<Domain> {
    Domain::from_key(key.tessellation).or(shader.info.tessellation.domain)
}

/// For NIR that still stores its outputs by slot. The UBOs of the tables are left open.
pub fn linkage(shader: &Shader, key: &Key) -> Linkage {
    let info = &shader.info;
    let stored = |op| written_slots(shader.entry(), op);
    let common = Linkage { domain: domain(shader, key).unwrap_or_default(), ..Linkage::default() };
    match info.stage {
        Stage::Vertex | Stage::TessEval => Linkage { outputs: stored(IntrinsicOp::StoreOutput), ..common },
        Stage::TessCtrl => {
            let patch_slots = Slot::PATCH0..Slot::VAR0_16BIT;
            let last = stored(IntrinsicOp::StoreOutput).into_iter().rfind(|slot| patch_slots.contains(slot));
            Linkage {
                outputs: stored(IntrinsicOp::StorePerVertexOutput),
                patch_outputs: last.map_or(0, |last| last.number() - Slot::PATCH0.number() + 1),
                output_vertices: info.tessellation.output_vertices,
                ..common
            }
        }
        Stage::Geometry => Linkage {
            input_vertices: info.geometry.input_vertices,
            output_vertices: info.geometry.output_vertices,
            ..common
        },
        Stage::Fragment | Stage::Compute => common,
    }
}

/// How many slots an access may reach. Clip distances are an array of scalars, whose `slots` counts those.
pub(crate) fn slot_count(io: IoSemantics) -> u32 {
    let slots = u32::from(io.slots.max(1));
    if io.location == Slot::CLIP_DIST0 { slots.min(2) } else { slots }
}

fn stores(func: &Function, op: IntrinsicOp) -> impl Iterator<Item = &Intrinsic> {
    let is_wanted = move |store: &&Intrinsic| {
        store.op() == op || op == IntrinsicOp::StoreOutput && store.op() == IntrinsicOp::StorePerViewOutput
    };
    func.values().filter_map(|value| func[value].as_intrinsic()).filter(is_wanted)
}

/// The slots that stores of this kind reach, in order.
fn written_slots(func: &Function, op: IntrinsicOp) -> Vec<Slot> {
    let reach = |store: &Intrinsic| {
        let io = store.io();
        (0..slot_count(io)).filter_map(move |offset| io.location.offset(offset))
    };
    let mut slots: Vec<Slot> = stores(func, op).flat_map(reach).collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// What the outputs mean, for NIR that the key has not been applied to.
pub fn output_formats(shader: &Shader) -> BTreeMap<Slot, OutputFormat> {
    let mut formats = BTreeMap::new();
    for store in stores(shader.entry(), IntrinsicOp::StoreOutput) {
        let ty = match store.src_type().base {
            BaseType::Int => TexelType::I32,
            BaseType::Uint => TexelType::U32,
            _ => TexelType::F32,
        };
        let io = store.io();
        if io.flags.contains(IoFlags::DUALSRC) {
            formats.insert(Slot::DATA1, OutputFormat { name: Slot::DUAL_SRC_BLEND, ty });
            continue;
        }
        for name in (0..slot_count(io)).filter_map(|offset| io.location.offset(offset)) {
            formats.insert(name, OutputFormat { name, ty });
        }
    }
    // A colour for all targets goes to the first alone where there is a second blend source.
    if let Some(&colour) = formats.get(&Slot::COLOR) {
        formats.insert(Slot::DATA0, colour);
    }
    formats
}
