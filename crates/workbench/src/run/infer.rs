//! The interface of a pasted listing. What the listing leaves out, its NIR or its code mostly gives away.

use backend::{Key, abi};
use isa::check::Declared;
use isa::{Gpu, Interface, Listing, MesaVersion, Needs, Occupancy, Opcode, Prefetch, Program, Variant};
use launch::linkage::TableUbos;
use launch::{Alias, PushKind, RegionKind, ResourceKind, ResourceName, Stage};
use nir::{Access, Function, Intrinsic, IntrinsicOp, Shader, TexOp, TexSrc};

use super::constant_data::{self, Rebuilt};
use super::unknowns::Unknowns;
use crate::facts::Facts;

/// No GPU has more images in a stage.
const MAX_IMAGES: u32 = 32;

/// `facts` count for more than anything inferred.
pub(super) fn interface(
    listing: &Listing,
    shader: &Shader,
    gpu: &Gpu,
    key: &Key,
    facts: &Facts,
) -> (Interface, Unknowns) {
    let info = &shader.info;
    let Rebuilt { words: constant_data, is_certain } =
        match facts.constant_data.as_ref().filter(|data| !data.is_empty()) {
            Some(data) => Rebuilt { words: data.clone(), is_certain: true },
            // A final dump has the size of its data, and not the tables that they came from.
            None if info.constant_data_size > 0 => Rebuilt { words: Vec::new(), is_certain: false },
            None => constant_data::rebuild(shader),
        };
    let has_constant_data = info.constant_data_size > 0 || !constant_data.is_empty();
    let variant =
        facts.variant.clone().unwrap_or_else(|| likely_variant(listing, shader, gpu, has_constant_data));
    let mut interface = Interface {
        declared: Declared::new(listing.reported, facts.variant.as_ref()),
        output_formats: abi::output_formats(shader),
        linkage: abi::linkage(shader, key),
        ..Interface::new(gpu, info.stage, &listing.program, &variant)
    };
    abi::describe_shader(&mut interface, shader, gpu);
    let shared_size = (info.shared_size > 0).then_some(info.shared_size);
    interface.declared.workgroup_bytes = interface.declared.workgroup_bytes.max(shared_size);
    interface.driver.constant_data = constant_data;
    interface.driver.aliases =
        [image_slots(shader, gpu), framebuffer_descriptors(shader, gpu), astc_copies(shader, key)].concat();
    interface.linkage.table_ubos = table_ubos(shader, &variant).filter(|_| gpu.loads_consts_by_preamble);
    find_prefetch_sets(&mut interface.prefetches, shader);
    let mut unknowns = unknowns(listing, shader, gpu, &interface, facts.variant.is_some());
    let lacks_data =
        variant.consts_ubo.is_some() && (!is_certain || interface.driver.constant_data.is_empty());
    unknowns.missing.extend(lacks_data.then_some(Unknowns::CONSTANT_DATA));
    (interface, unknowns)
}

fn unknowns(
    listing: &Listing,
    shader: &Shader,
    gpu: &Gpu,
    interface: &Interface,
    has_variant: bool,
) -> Unknowns {
    let (program, driver) = (&listing.program, &interface.driver);
    let crosses_lanes = |intrinsic: &Intrinsic| {
        let op = intrinsic.op();
        op.info().effect == nir::Effect::Convergent && !op.is(nir::Family::DERIVATIVE)
            || op == IntrinsicOp::LoadSubgroupSize
    };
    let lacks_wave_size = !has_variant
        && gpu.has_double_waves
        && matches!(driver.stage, Stage::Fragment | Stage::Compute)
        && stated_double_wave(listing, shader, gpu).is_none()
        && intrinsics(shader.entry()).any(crosses_lanes);
    Unknowns {
        missing: Vec::new(),
        other_wave_size: lacks_wave_size
            .then(|| if driver.subgroup_size == gpu.wave_size { 2 * gpu.wave_size } else { gpu.wave_size }),
        lacks_tables: program.code.iter().flat_map(|instr| &instr.srcs).any(|src| src.is_const())
            && program.name.is_none()
            && listing.reported.constlen.is_none()
            && program.layout == Default::default(),
        layout: program.layout.clone(),
    }
}

fn stated_double_wave(listing: &Listing, shader: &Shader, gpu: &Gpu) -> Option<bool> {
    let shown = listing.reported.double_threadsize.or(mask_width(&listing.program, gpu));
    shown.or(abi::requires_double_wave(&shader.info, gpu))
}

/// What Mesa would most likely have told the driver about this code.
fn likely_variant(listing: &Listing, shader: &Shader, gpu: &Gpu, has_constant_data: bool) -> Variant {
    let (info, program) = (&shader.info, &listing.program);
    let uses = |opcode| program.code.iter().any(|instr| instr.opcode == opcode);
    let needs = Needs {
        full_regs: listing.reported.full_regs.unwrap_or(0),
        workgroup_fibers: (!info.workgroup_size_is_variable).then(|| info.workgroup_invocations()),
        double_threadsize: stated_double_wave(listing, shader, gpu),
        // Mesa 25.0 treated all code so.
        has_much_half_work: listing.reported.version == MesaVersion::V25_0 || program.has_much_half_work(),
        ..Needs::default()
    };
    let push = match program.layout.region(RegionKind::PushConsts) {
        _ if uses(Opcode::Stsc) => PushKind::ByPreamble,
        Some(_) => PushKind::PerStage,
        None if gpu.has_shared_push_consts => PushKind::Shared,
        None => PushKind::None,
    };
    let mut spare = spare_ubos(shader);
    let consts_ubo = if has_constant_data { spare.next() } else { None };
    // A stage that reads vertices from memory has its two tables before the driver params.
    let tables = if matches!(info.stage, Stage::Fragment | Stage::Compute) { 0 } else { 2 };
    let has_params = gpu.loads_consts_by_preamble && info.stage != Stage::Vertex;
    Variant {
        double_threadsize: Occupancy::of(info.stage, gpu, &needs).double_threadsize,
        push_ubo_with_preamble: uses(Opcode::LdcK),
        push_consts_type: push as u32,
        consts_ubo,
        driver_params_ubo: spare.nth(tables).filter(|_| has_params),
        ..Variant::default()
    }
}

fn intrinsics(function: &Function) -> impl Iterator<Item = &Intrinsic> {
    function.values().filter_map(|value| function[value].as_intrinsic())
}

/// The descriptor set of each prefetch is that of the next plain sample of its entry.
fn find_prefetch_sets(prefetches: &mut [Prefetch], shader: &Shader) {
    let function = shader.entry();
    let name_of = |value: nir::Value| {
        let tex = function[value].as_tex().filter(|tex| matches!(tex.op, TexOp::Tex | TexOp::TexPrefetch))?;
        let handle =
            function.intrinsic_of(tex.src(TexSrc::TextureHandle)?, IntrinsicOp::BindlessResourceIr3)?;
        Some(ResourceName::bindless(handle.desc_set(), function.constant_u32(handle.srcs[0])?))
    };
    let mut sampled: Vec<ResourceName> = function.values().filter_map(name_of).collect();
    for fetch in prefetches {
        let place = sampled.iter().position(|name| name.index == u32::from(fetch.texture));
        fetch.set = place.and_then(|place| u8::try_from(sampled.remove(place).set?).ok());
    }
}

/// Before a6xx, Mesa puts images in the slots after the SSBOs, and those that it samples after the textures too.
fn image_slots(shader: &Shader, gpu: &Gpu) -> Vec<Alias> {
    if !gpu.images_share_slots {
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
    let stored = (0..info.declared.images.min(MAX_IMAGES))
        .map(|image| alias(ResourceKind::Ssbo, info.declared.ssbos, (image, image)));
    stored
        .chain((0..).zip(sampled).map(|pair| alias(ResourceKind::Texture, info.declared.textures, pair)))
        .collect()
}

/// The alpha of an sRGB ASTC texture is sampled from a second view of it. Those follow the last texture, in the order
/// of their first use.
fn astc_copies(shader: &Shader, key: &Key) -> Vec<Alias> {
    let function = shader.entry();
    let astc = if shader.info.stage == Stage::Vertex { key.vastc_srgb } else { key.fastc_srgb };
    let used: Vec<u32> =
        function.values().filter_map(|value| Some(function[value].as_tex()?.texture_index)).collect();
    let mut copied = Vec::new();
    for &texture in used.iter().filter(|&&texture| texture < 16 && astc >> texture & 1 == 1) {
        copied.extend((!copied.contains(&texture)).then_some(texture));
    }
    let alias = |(slot, texture)| Alias {
        kind: ResourceKind::Texture,
        name: ResourceName::slot(slot),
        target_kind: ResourceKind::Texture,
        target: ResourceName::slot(texture),
    };
    let first = used.iter().max().map_or(0, |last| last.saturating_add(1));
    (first..u32::MAX).zip(copied).map(alias).collect()
}

/// Under GL, the render targets that a shader fetches from lie near the end of the fragment stage's set.
fn framebuffer_descriptors(shader: &Shader, gpu: &Gpu) -> Vec<Alias> {
    const SET: u32 = 4;
    const FIRST: u32 = 55;
    let function = shader.entry();
    let fetches =
        function.values().filter_map(|value| function[value].as_tex()).filter(|tex| tex.op == TexOp::TxfMsFb);
    let alias = |target: ResourceName| Alias {
        kind: ResourceKind::Texture,
        name: ResourceName::bindless(SET, FIRST.saturating_add(target.index)),
        target_kind: ResourceKind::Texture,
        target,
    };
    fetches.filter(|_| gpu.has_bindless).map(|tex| alias(nir::texture_name(function, tex))).collect()
}

/// The UBO numbers that the driver can use for itself.
fn spare_ubos(shader: &Shader) -> impl Iterator<Item = u32> {
    shader.first_spare_ubo().min(u8::MAX.into())..
}

/// The first two UBOs that the driver uses for nothing else.
fn table_ubos(shader: &Shader, variant: &Variant) -> Option<TableUbos> {
    let mut free = spare_ubos(shader)
        .filter(|&ubo| ![variant.consts_ubo, variant.driver_params_ubo].contains(&Some(ubo)));
    Some(TableUbos { params: free.next()?, map: free.next()? })
}

/// Whether the wave is double, if a `movmsk` shows it.
fn mask_width(program: &Program, gpu: &Gpu) -> Option<bool> {
    let movmsk = program.code.iter().find(|instr| instr.opcode == Opcode::MovMsk)?;
    Some(32 * movmsk.repetitions() > gpu.wave_size)
}
