//! Names resources as the GPU does, whichever GPU the NIR was dumped on.

use isa::Storage;
use launch::{Alias, RegionKind, ResourceKind, ResourceName};
use nir::{
    AluOp, Builder, Def, Function, InstKind, Intrinsic, IntrinsicOp as Op, Rewrite, Role, Scalar, TexOp,
    TexSrc, Value,
};
use smallvec::SmallVec;

use crate::error::{Error, Result, require};
use crate::lower::{ImageSlots, Lowering, intrinsics, may_use, rewrite_intrinsics};

/// A bit for each descriptor set that a handle may be in, looking through phis and selects.
pub fn descriptor_sets(func: &Function, handle: Value) -> u32 {
    const MOST_STEPS: usize = 64;
    let mut found = SmallVec::<[Scalar; 8]>::from_slice(&[func.chase(handle)]);
    let mut sets = 0;
    for step in 0..MOST_STEPS {
        let Some(&Scalar { value, component }) = found.get(step) else { break };
        let mut follow = |source: Scalar| {
            let source = func.chase(source);
            found.extend((found.len() < MOST_STEPS && !found.contains(&source)).then_some(source));
        };
        match &func[value].kind {
            InstKind::Intrinsic(resource) if resource.op() == Op::BindlessResourceIr3 => {
                sets |= 1 << resource.desc_set().min(u32::BITS - 1);
            }
            InstKind::Phi(phi) => phi.srcs.iter().for_each(|src| follow(src.1.channel(component))),
            InstKind::Alu(alu) if matches!(alu.op, AluOp::Bcsel | AluOp::IcselEqz) => {
                alu.srcs[1..].iter().for_each(|src| follow(src.channel(component)))
            }
            _ => {}
        }
    }
    sets
}

/// The first of those.
pub fn descriptor_set(func: &Function, handle: Value) -> Option<u32> {
    Some(descriptor_sets(func, handle)).filter(|&sets| sets != 0).map(u32::trailing_zeros)
}

/// The resource that a constant handle or index names.
pub fn constant_name(func: &Function, handle: Value) -> Option<ResourceName> {
    match func.intrinsic_of(func.chase(handle).value, Op::BindlessResourceIr3) {
        Some(resource) => {
            Some(ResourceName::bindless(resource.desc_set(), func.constant_u32(resource.srcs[0])?))
        }
        None => func.constant_u32(handle).map(ResourceName::slot),
    }
}

/// The kind of resource that an intrinsic uses, and the source that names it.
fn resource_of(op: Op) -> Option<(ResourceKind, usize)> {
    Some((op.resource_kind()?, op.position(Role::Buffer).or(op.position(Role::Image))?))
}

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let gpu = cx.target.gpu;
    if gpu.has_bindless {
        bind_storage_to_descriptors(cx);
        return Ok(());
    }
    if may_use(cx.func(), |op| op == Op::BindlessResourceIr3) {
        bind_to_slots(cx)?;
    }
    if gpu.storage != Storage::None && gpu.images_share_slots {
        give_images_slots(cx);
    }
    Ok(())
}

fn handle(b: &mut Builder, set: u32, index: Value) -> Value {
    b.intrinsic(Intrinsic::new(Op::BindlessResourceIr3, &[index]).with_desc_set(set), Def::WORD)
}

/// Under GL, SSBOs, images and the framebuffer are entries of a set that belongs to the stage.
fn bind_storage_to_descriptors(cx: &mut Lowering) {
    /// The entry of the first render target, for framebuffer fetch.
    const FRAMEBUFFER_ENTRY: i64 = 55;
    let set = cx.target.stage.gl_descriptor_set();
    let mut used = Vec::new();
    let is_storage = |op| resource_of(op).is_some_and(|(kind, _)| kind != ResourceKind::Ubo);
    let has_fetch = cx.shader.info.reads_framebuffer;
    let func = cx.func();
    rewrite_intrinsics(func, is_storage, |b, value, access| {
        let Some((kind, at)) =
            resource_of(access.op()).filter(|&(_, at)| descriptor_set(b, access.srcs[at]).is_none())
        else {
            return Rewrite::Keep;
        };
        let first = if kind == ResourceKind::Image { ResourceName::GL_IMAGE_BASE } else { 0 };
        // A computed index may name any slot: hand-written NIR does not say how many there are.
        let slots = b
            .constant_u32(access.srcs[at])
            .map_or(0..ResourceName::GL_IMAGE_BASE, |slot| slot..slot.saturating_add(1));
        used.extend(slots.map(|slot| Alias {
            kind,
            name: ResourceName::bindless(set, first.wrapping_add(slot)),
            target_kind: kind,
            target: ResourceName::slot(slot),
        }));
        let index = b.iadd_imm(access.srcs[at], first.into());
        let handle = handle(b, set, index);
        b[value].as_intrinsic_mut().into_iter().for_each(|access| access.srcs[at] = handle);
        Rewrite::Changed
    });
    if has_fetch {
        func.rewrite(|b, value| {
            let target = b[value]
                .as_tex()
                .filter(|tex| tex.op == TexOp::TxfMsFb)
                .and_then(|tex| tex.src(TexSrc::TextureHandle));
            let Some(target) = target.filter(|&target| descriptor_set(b, target).is_none()) else {
                return Rewrite::Keep;
            };
            // A run's inputs give a render target as the texture of its number.
            used.extend(b.constant_u32(target).map(|number| Alias {
                kind: ResourceKind::Texture,
                name: ResourceName::bindless(set, number.wrapping_add(FRAMEBUFFER_ENTRY as u32)),
                target_kind: ResourceKind::Texture,
                target: ResourceName::slot(number),
            }));
            let entry = b.iadd_imm(target, FRAMEBUFFER_ENTRY);
            let handle = handle(b, set, entry);
            b[value].as_tex_mut().into_iter().for_each(|tex| tex.set_src(TexSrc::TextureHandle, handle));
            Rewrite::Changed
        });
    }
    cx.add_aliases(used);
}

impl Lowering<'_> {
    pub(in crate::lower) fn add_aliases(&mut self, aliases: impl IntoIterator<Item = Alias>) {
        for alias in aliases {
            if !self.resources.aliases.contains(&alias) {
                self.resources.aliases.push(alias);
            }
        }
    }
}

/// Hands out slots. A resource keeps its number where that is free and small enough.
struct Slots {
    aliases: Vec<Alias>,
    /// The slots that the shader names as such already.
    plain: Vec<(ResourceKind, u32)>,
}

impl Slots {
    const MOST: u32 = 16;

    fn of(&mut self, kind: ResourceKind, target: ResourceName) -> Option<u32> {
        if target.set.is_none() {
            return Some(target.index);
        }
        let of_kind = || self.aliases.iter().filter(|alias| alias.kind == kind);
        if let Some(known) = of_kind().find(|alias| alias.target == target) {
            return Some(known.name.index);
        }
        let is_free = |&slot: &u32| {
            slot < Slots::MOST
                && of_kind().all(|alias| alias.name.index != slot)
                && !self.plain.contains(&(kind, slot))
        };
        let slot =
            [target.index % ResourceName::GL_IMAGE_BASE].into_iter().chain(0..Slots::MOST).find(is_free)?;
        self.aliases.push(Alias { kind, name: ResourceName::slot(slot), target_kind: kind, target });
        Some(slot)
    }
}

fn bind_to_slots(cx: &mut Lowering) -> Result<()> {
    let gpu = cx.target.gpu;
    let reserved = cx.resources.consts_ubo.map(|ubo| (ResourceKind::Ubo, ubo));
    let func = cx.func();
    nir::passes::optimize(func);
    let plain_textures = func
        .values()
        .filter_map(|value| func[value].as_tex())
        .filter(|tex| tex.src(TexSrc::TextureHandle).is_none());
    let plain_others = intrinsics(func).filter_map(|(_, access)| {
        resource_of(access.op()).and_then(|(kind, at)| Some((kind, func.constant_u32(access.srcs[at])?)))
    });
    let plain = plain_textures
        .map(|tex| (ResourceKind::Texture, tex.texture_index))
        .chain(plain_others)
        .chain(reserved)
        .collect();
    let mut slots = Slots { aliases: Vec::new(), plain };
    let mut refusal = None;
    func.rewrite(|b, value| {
        let named = match &b[value].kind {
            InstKind::Tex(tex) => {
                tex.src(TexSrc::TextureHandle).map(|handle| (ResourceKind::Texture, handle))
            }
            InstKind::Intrinsic(access) => resource_of(access.op()).map(|(kind, at)| (kind, access.srcs[at])),
            _ => None,
        };
        let Some((kind, handle)) = named.filter(|&(_, handle)| descriptor_set(b, handle).is_some()) else {
            return Rewrite::Keep;
        };
        let Some(slot) = constant_name(b, handle).and_then(|name| slots.of(kind, name)) else {
            refusal.get_or_insert(b[value].origin);
            return Rewrite::Keep;
        };
        let index = b.imm_u32(slot);
        match &mut b[value].kind {
            InstKind::Tex(tex) => {
                tex.srcs.retain(|src| !matches!(src.0, TexSrc::TextureHandle | TexSrc::SamplerHandle));
                (tex.texture_index, tex.sampler_index) = (slot, slot);
            }
            InstKind::Intrinsic(access) => {
                resource_of(access.op()).into_iter().for_each(|(_, at)| access.srcs[at] = index)
            }
            _ => {}
        }
        Rewrite::Changed
    });
    if let Some(origin) = refusal {
        require(gpu, "descriptor indexing, nor more than 16 slots of a kind", |gpu| gpu.has_bindless)
            .map_err(|error: Error| error.at(origin))?;
    }
    slots
        .aliases
        .iter()
        .filter(|alias| alias.kind == ResourceKind::Ubo)
        .for_each(|alias| cx.resources.reserve_ubo(alias.name.index));
    cx.add_aliases(slots.aliases);
    Ok(())
}

/// Images follow the SSBOs among the buffer slots, and the textures among the texture slots.
fn give_images_slots(cx: &mut Lowering) {
    let func = cx.shader.entry();
    let named = |wanted| {
        intrinsics(func).filter_map(move |(_, access)| {
            resource_of(access.op())
                .filter(|named| named.0 == wanted)
                .and_then(|(_, at)| Some((access.op(), func.constant_u32(access.srcs[at])?)))
        })
    };
    let after = |slots: &mut dyn Iterator<Item = u32>, declared: u32| {
        slots.map(|slot| slot.saturating_add(1)).fold(declared, u32::max)
    };
    let computes_ssbo_index = intrinsics(func).any(|(_, access)| {
        resource_of(access.op())
            .is_some_and(|(kind, at)| kind == ResourceKind::Ssbo && func.constant(access.srcs[at]).is_none())
    });
    let ssbos = match cx.shader.info.declared.ssbos {
        0 if computes_ssbo_index => Slots::MOST,
        declared => declared,
    };
    let first_buffer = after(&mut named(ResourceKind::Ssbo).map(|(_, slot)| slot), ssbos);
    let mut next_texture = after(
        &mut func.values().filter_map(|value| Some(func[value].as_tex()?.texture_index)),
        cx.shader.info.declared.textures,
    );
    let (mut images, mut aliases): (Vec<ImageSlots>, Vec<Alias>) = Default::default();
    for (op, image) in named(ResourceKind::Image) {
        let target = cx
            .resources
            .aliases
            .iter()
            .find(|alias| alias.kind == ResourceKind::Image && alias.name.index == image)
            .map_or(ResourceName::slot(image), |alias| alias.target);
        let alias = |kind, slot| Alias {
            kind,
            name: ResourceName::slot(slot),
            target_kind: ResourceKind::Image,
            target,
        };
        let position = images.iter().position(|slots| slots.image == image).unwrap_or_else(|| {
            images.push(ImageSlots {
                image,
                buffer: first_buffer.wrapping_add(image),
                texture: u32::MAX,
                dimensions: None,
            });
            aliases.push(alias(ResourceKind::Ssbo, first_buffer.wrapping_add(image)));
            images.len() - 1
        });
        if matches!(op, Op::ImageSize | Op::BindlessImageSize) && images[position].texture == u32::MAX {
            images[position].texture = next_texture;
            aliases.push(alias(ResourceKind::Texture, next_texture));
            next_texture = next_texture.saturating_add(1);
        }
    }
    if !images.is_empty() && cx.target.gpu.storage == Storage::ByOffset {
        let first = cx
            .resources
            .region(RegionKind::ImageDims, (3 * images.len() as u32).div_ceil(4), cx.target)
            .first_word();
        images.iter_mut().zip((first..).step_by(3)).for_each(|(slots, word)| slots.dimensions = Some(word));
    }
    cx.resources.images = images;
    cx.add_aliases(aliases);
}
