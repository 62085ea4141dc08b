//! Chooses the samples that the hardware starts before a fragment shader does.

use isa::Prefetch;
use launch::{Dim, Stage};
use nir::{Function, InterpMode, IntrinsicOp as Op, Tex, TexFlags, TexOp, TexSrc};

use super::bindings::{constant_name, descriptor_set};
use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::consts::preamble;
use crate::replace::Replaced;

const MOST_PREFETCHES: usize = 4;

pub fn choose(cx: &mut Lowering) -> Result<()> {
    if !cx.target.gpu.has_tex_prefetch || cx.target.stage != Stage::Fragment {
        return Ok(());
    }
    let replaced = cx.target.replaced;
    let func = cx.func();
    let sampled = if replaced.is_some() { Vec::new() } else { bindless_textures(func) };
    let first = &func[preamble::first_main_block(func)].insts;
    let is_candidate =
        |value: &nir::Value| func[*value].as_tex().is_some_and(|tex| can_prefetch(func, tex, &sampled));
    let mut candidates: Vec<_> = first.iter().copied().filter(is_candidate).collect();
    if let Some(replaced) = replaced {
        let mut unclaimed = replaced.prefetches().to_vec();
        candidates.retain(|&value| {
            let place =
                unclaimed.iter().position(|theirs| is_served_by(func, value, theirs, replaced) == Some(true));
            place.map(|place| unclaimed.remove(place)).is_some()
        });
    }
    for value in candidates.into_iter().take(MOST_PREFETCHES) {
        func[value].as_tex_mut().into_iter().for_each(|tex| tex.op = TexOp::TexPrefetch);
    }
    Ok(())
}

/// Whether the driver's prefetch reads what this sample does.
fn is_served_by(func: &Function, value: nir::Value, theirs: &Prefetch, replaced: &Replaced) -> Option<bool> {
    let tex = func[value].as_tex()?;
    let entry =
        |role, slot| tex.src(role).map_or(Some(slot), |handle| Some(constant_name(func, handle)?.index));
    let x = func.chase(tex.src(TexSrc::Coord)?.channel(0));
    let load = func.intrinsic_of(x.value, Op::LoadInterpolatedInput)?;
    let varying = replaced.input(load.io().location.offset(func.constant_u32(load.srcs[1])?)?, true)?;
    Some(
        u32::from(varying.location) + load.component() + u32::from(x.component) == u32::from(theirs.location)
            && entry(TexSrc::TextureHandle, tex.texture_index)? == u32::from(theirs.texture)
            && entry(TexSrc::SamplerHandle, tex.sampler_index)? == u32::from(theirs.sampler)
            && (func.bit_size(value) == 16) == theirs.half,
    )
}

/// The set of each bindless texture that is used, and its entry unless that is computed.
fn bindless_textures(func: &Function) -> Vec<(u32, Option<u32>)> {
    let handles = func.values().filter_map(|value| func[value].as_tex()?.src(TexSrc::TextureHandle));
    let place =
        |handle| Some((descriptor_set(func, handle)?, constant_name(func, handle).map(|name| name.index)));
    let mut places: Vec<_> = handles.filter_map(place).collect();
    places.sort_unstable();
    places.dedup();
    places
}

/// The interface has a prefetch's set, but a listing only its entry. So that the listing alone can be run too, no
/// other set may have a texture in use there.
fn is_unambiguous(func: &Function, tex: &Tex, sampled: &[(u32, Option<u32>)]) -> bool {
    let name = |role| tex.src(role).and_then(|handle| constant_name(func, handle));
    let Some(texture) = name(TexSrc::TextureHandle) else { return name(TexSrc::SamplerHandle).is_none() };
    let rivals = |&(set, entry): &(u32, Option<u32>)| {
        Some(set) != texture.set && entry.is_none_or(|entry| entry == texture.index)
    };
    texture.set.is_some()
        && name(TexSrc::SamplerHandle).is_none_or(|sampler| sampler.set == texture.set)
        && !sampled.iter().any(rivals)
}

fn can_prefetch(func: &Function, tex: &Tex, sampled: &[(u32, Option<u32>)]) -> bool {
    let is_plain = tex
        .srcs
        .iter()
        .all(|src| matches!(src.0, TexSrc::Coord | TexSrc::TextureHandle | TexSrc::SamplerHandle));
    let is_flat_2d = tex.shape.is_some_and(|shape| matches!(shape.dim, Dim::D2 | Dim::Rect) && !shape.array);
    let is_named = |handle, slot: u32, slots: u32| match tex.src(handle) {
        Some(handle) => constant_name(func, handle).is_some_and(|name| name.index < 256),
        None => slot < slots,
    };
    let names_both = is_named(TexSrc::TextureHandle, tex.texture_index, 32)
        && is_named(TexSrc::SamplerHandle, tex.sampler_index, 16);
    tex.op == TexOp::Tex
        && is_plain
        && !tex.flags.contains(TexFlags::SPARSE)
        && is_flat_2d
        && names_both
        && is_unambiguous(func, tex, sampled)
        && tex.src(TexSrc::Coord).is_some_and(|coord| is_pixel_varying(func, coord))
}

/// Whether the coordinates are at neighbouring locations, interpolated in perspective at the pixel.
fn is_pixel_varying(func: &Function, coord: nir::Value) -> bool {
    if !func[coord].def.same_shape(nir::Def::new(2, 32)) {
        return false;
    }
    let location = |component: u8| {
        let scalar = func.chase(coord.channel(component));
        let load = func.intrinsic_of(scalar.value, Op::LoadInterpolatedInput)?;
        let ij = func.intrinsic_of(load.srcs[0], Op::LoadBarycentricPixel)?;
        let offset = func.constant_u32(load.srcs[1]).filter(|&offset| offset < 32)?;
        let base = u32::try_from(load.base()).ok().filter(|&base| base < 32 - offset)?;
        // Hand-written NIR leaves out the base, and tells its varyings apart by slot.
        let slots = [base, load.io().location.number()];
        matches!(ij.interp_mode(), InterpMode::Smooth | InterpMode::None).then(|| {
            slots.map(|slot| 4 * (slot + offset) + load.component().min(3) + u32::from(scalar.component))
        })
    };
    location(0).zip(location(1)).is_some_and(|(x, y)| x.map(|x| x + 1) == y)
}
