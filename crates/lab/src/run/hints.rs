//! What a listing leaves out, but its NIR or its code gives away.

use std::collections::BTreeMap;

use isa::{Gpu, Opcode, Prefetch, Program};
use launch::{Alias, ResourceKind, ResourceName, Slot, TexelType};
use nir::{Access, BaseType, Function, Intrinsic, IntrinsicOp, Shader, TexOp, TexSrc};

/// No GPU has more images in a stage.
const MAX_IMAGES: u32 = 32;

fn intrinsics(function: &Function) -> impl Iterator<Item = &Intrinsic> {
    function.values().filter_map(|value| function[value].as_intrinsic())
}

pub(super) fn is_vulkan(shader: &Shader) -> bool {
    !shader.info.flag("first_ubo_is_default_ubo")
        && intrinsics(shader.entry()).any(|intrinsic| intrinsic.op() == IntrinsicOp::BindlessResourceIr3)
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

/// Whether the wave is double, if a `movmsk` shows it.
pub(super) fn mask_width(program: &Program, gpu: &Gpu) -> Option<bool> {
    let movmsk = program.code.iter().find(|instr| instr.opcode == Opcode::MovMsk)?;
    Some(32 * movmsk.repetitions() > gpu.wave_size)
}
