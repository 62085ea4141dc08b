//! What a listing leaves out, but its NIR or its code gives away.

use std::collections::{BTreeMap, BTreeSet};

use emu::Linkage;
use isa::{Gpu, Opcode, Prefetch, Program, Variant};
use launch::{Alias, ResourceKind, ResourceName, Slot, Stage, TexelType};
use nir::{Access, BaseType, Function, Intrinsic, IntrinsicOp, IoFlags, IoSemantics, Shader, TexOp, TexSrc};

/// No GPU has more images in a stage.
const MAX_IMAGES: u32 = 32;

fn intrinsics(function: &Function) -> impl Iterator<Item = &Intrinsic> {
    function.values().filter_map(|value| function[value].as_intrinsic())
}

/// The outputs that hold integers.
pub(super) fn output_types(shader: &Shader) -> BTreeMap<Slot, TexelType> {
    let stores = intrinsics(shader.entry()).filter(|intrinsic| intrinsic.op() == IntrinsicOp::StoreOutput);
    let integer = |store: &Intrinsic| match store.src_type().base {
        BaseType::Int => Some((store.io().location, TexelType::I32)),
        BaseType::Uint => Some((store.io().location, TexelType::U32)),
        _ => None,
    };
    stores.filter_map(integer).collect()
}

/// The descriptor set of each prefetch: that of the next plain sample of its entry. Empty if one has none.
pub(super) fn prefetch_sets(shader: &Shader, prefetches: &[Prefetch]) -> Vec<u32> {
    let function = shader.entry();
    let name_of = |value: nir::Value| {
        let tex = function[value].as_tex().filter(|tex| matches!(tex.op, TexOp::Tex | TexOp::TexPrefetch))?;
        let handle =
            function.intrinsic_of(tex.src(TexSrc::TextureHandle)?, IntrinsicOp::BindlessResourceIr3)?;
        Some(ResourceName::bindless(handle.desc_set(), function.constant_u32(handle.srcs[0])?))
    };
    let mut sampled: Vec<ResourceName> = function.values().filter_map(name_of).collect();
    let set_of = |fetch: &Prefetch| {
        sampled.remove(sampled.iter().position(|name| name.index == u32::from(fetch.texture))?).set
    };
    prefetches.iter().map(set_of).collect::<Option<_>>().unwrap_or_default()
}

/// Before a6xx, Mesa puts images in the slots after the SSBOs, and those that it samples after the textures too.
pub(super) fn image_slots(shader: &Shader, gpu: &Gpu) -> Vec<Alias> {
    if gpu.has_bindless {
        return Vec::new();
    }
    let alias = |kind, first: u32, (place, image): (u32, u32)| Alias {
        kind,
        name: ResourceName::slot(first.saturating_add(place)),
        target_kind: ResourceKind::Image,
        target: ResourceName::slot(image),
    };
    let function = shader.entry();
    let is_sampled = |intrinsic: &&Intrinsic| match intrinsic.op() {
        IntrinsicOp::ImageLoad => intrinsic.access().contains(Access::REORDERABLE),
        op => op == IntrinsicOp::ImageSize,
    };
    let mut sampled = Vec::new();
    for image in intrinsics(function)
        .filter(is_sampled)
        .filter_map(|intrinsic| function.constant_u32(intrinsic.srcs[0]))
    {
        sampled.extend((!sampled.contains(&image)).then_some(image));
    }
    let info = &shader.info;
    let stored = (0..info.number("num_images").min(MAX_IMAGES))
        .map(|image| alias(ResourceKind::Ssbo, info.number("num_ssbos"), (image, image)));
    stored
        .chain((0..).zip(sampled).map(|pair| alias(ResourceKind::Texture, info.number("num_textures"), pair)))
        .collect()
}

/// A listing calls the two sources of a blend `DATA0` and `DATA1`, whatever the NIR calls them.
pub(crate) fn restore_output_names(shader: &Shader, program: &mut Program) {
    let writes_color = written_slots(shader).contains(&Slot::COLOR);
    let is_second_source = |intrinsic: &Intrinsic| {
        intrinsic.op() == IntrinsicOp::StoreOutput && intrinsic.io().flags.contains(IoFlags::DUALSRC)
    };
    let has_second_source = intrinsics(shader.entry()).any(is_second_source);
    for output in &mut program.outputs {
        if writes_color && output.slot == Slot::DATA0 {
            output.slot = Slot::COLOR;
        } else if has_second_source && Some(output.slot) == Slot::DATA0.offset(1) {
            output.slot = Slot::DUAL_SRC_BLEND;
        }
    }
}

fn written_slots(shader: &Shader) -> BTreeSet<Slot> {
    let is_store = |intrinsic: &&Intrinsic| {
        matches!(intrinsic.op(), IntrinsicOp::StoreOutput | IntrinsicOp::StorePerVertexOutput)
    };
    let slots = |io: IoSemantics| (0..io.slots.max(1)).filter_map(move |i| io.location.offset(i.into()));
    intrinsics(shader.entry()).filter(is_store).flat_map(|store| slots(store.io())).collect()
}

/// The UBO numbers that the driver can use for itself.
pub(super) fn spare_ubos(shader: &Shader) -> impl Iterator<Item = u32> {
    shader.first_spare_ubo().min(u8::MAX.into())..
}

/// `tessellation` is the variant key's field.
pub(super) fn linkage(shader: &Shader, gpu: &Gpu, variant: &Variant, tessellation: u32) -> Linkage {
    const QUADS: [u32; 2] = [4, 2];
    const TRIANGLES: [u32; 2] = [3, 1];
    const ISOLINES: [u32; 2] = [2, 0];
    let (info, written) = (&shader.info, written_slots(shader));
    // The levels are arrays of scalars, whose `slots` reach over the next few numbers.
    let is_per_vertex =
        |slot: &Slot| !(Slot::TESS_LEVEL_OUTER..Slot::VIEW_INDEX).contains(slot) && *slot < Slot::PATCH0;
    let mut ubos = spare_ubos(shader)
        .filter(|&ubo| ![variant.consts_ubo, variant.driver_params_ubo].contains(&Some(ubo)));
    Linkage {
        outputs: written.iter().copied().filter(is_per_vertex).collect(),
        patch_outputs: written
            .range(Slot::PATCH0..Slot::VAR0_16BIT)
            .last()
            .map_or(0, |last| last.number() - Slot::PATCH0.number() + 1),
        input_vertices: info.number("vertices_in"),
        output_vertices: info.number(if info.stage == Stage::Geometry {
            "vertices_out"
        } else {
            "tcs_vertices_out"
        }),
        levels: match (tessellation, info.number("primitive_mode")) {
            (1, _) | (0, 2) => QUADS,
            (3, _) | (0, 3) => ISOLINES,
            _ => TRIANGLES,
        },
        table_ubos: ubos
            .next()
            .zip(ubos.next())
            .map(<[u32; 2]>::from)
            .filter(|_| gpu.loads_consts_by_preamble),
    }
}

/// Whether the wave is double, if a `movmsk` shows it.
pub(super) fn mask_width(program: &Program, gpu: &Gpu) -> Option<bool> {
    let movmsk = program.code.iter().find(|instr| instr.opcode == Opcode::MovMsk)?;
    Some(32 * movmsk.repetitions() > gpu.wave_size)
}
