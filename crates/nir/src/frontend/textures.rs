//! Turns the derefs of textures and images into slots or handles, and lowers what ir3 cannot sample.

use launch::ResourceKind;

use super::descriptors::Key;
use super::{Prepared, Result, Target, add_scaled, try_rewrite};
use crate::*;

pub fn needs_lowering(tex: &Tex, stage: Stage) -> bool {
    let lacks_derivatives =
        stage != Stage::Fragment && stage != Stage::Compute && matches!(tex.op, TexOp::Tex | TexOp::Txb);
    lacks_derivatives || lacks_coordinates(tex)
}

fn lacks_coordinates(tex: &Tex) -> bool {
    tex.src(TexSrc::Coord).is_none()
        && !matches!(tex.op, TexOp::Txs | TexOp::QueryLevels | TexOp::TextureSamples)
}

/// An element of a texture, sampler or image variable.
struct Element<'a> {
    id: VarId,
    variable: &'a Variable,
    opaque: &'a Opaque,
    index: Value,
}

struct Lowering<'a> {
    variables: &'a Variables,
    types: &'a Types,
    prepared: &'a mut Prepared,
}

pub fn lower(shader: &mut Shader, prepared: &mut Prepared) -> Result {
    use_declared_shapes(shader);
    let Shader { info, variables, types, functions, entry_point } = shader;
    let has_derivatives = info.has_quads();
    let mut lowering = Lowering { variables, types, prepared };
    try_rewrite(&mut functions[*entry_point], |b, value| {
        let Some(mut tex) = b[value].as_tex().cloned() else { return Ok(lowering.image(b, value)) };
        if lacks_coordinates(&tex) {
            return Err(
                "this has no `coord` source, as another driver has lowered it; paste an earlier dump".into(),
            );
        }
        lowering.texture(b, &mut tex).ok_or("this does not point to a texture or a sampler")?;
        if !has_derivatives && matches!(tex.op, TexOp::Tex | TexOp::Txb) {
            let lod = tex.remove_src(TexSrc::Bias).unwrap_or_else(|| b.imm_f32(0.0));
            tex.op = TexOp::Txl;
            tex.set_src(TexSrc::Lod, lod);
        }
        Ok(Rewrite::Replace(b.tex(tex, b.components(value))))
    })
}

/// Some drivers name textures by slot before they lower anything else.
fn use_declared_shapes(shader: &mut Shader) {
    let textures = shader.declared_textures();
    for value in shader.entry().values().collect::<Vec<_>>() {
        let func = shader.entry();
        let declared =
            func[value].as_tex().filter(|tex| tex.src(TexSrc::TextureHandle).is_none()).and_then(|tex| {
                let shape = textures.get(tex.texture_index)?.shape();
                Some(shape).filter(|shape| {
                    tex.src(TexSrc::Coord)
                        .is_some_and(|coord| usize::from(func.components(coord)) == shape.coordinates())
                })
            });
        shader.entry_mut()[value].as_tex_mut().into_iter().for_each(|tex| tex.shape = tex.shape.or(declared));
    }
}

impl<'a> Lowering<'a> {
    fn element(&self, b: &mut Builder, deref: Value) -> Option<Element<'a>> {
        let id = b.deref_variable(deref)?;
        let mut index = b.imm_u32(0);
        for step in b.deref_path(deref) {
            if let Deref { kind: DerefKind::Array { index: own, .. }, ty, .. } = *b[step].as_deref()? {
                index = add_scaled(b, index, own, self.types.array_size(ty));
            }
        }
        Some(Element {
            id,
            variable: &self.variables[id],
            opaque: self.types.opaque(self.variables[id].ty)?,
            index,
        })
    }

    /// Only GL's variables have locations, and only Vulkan's are bindless.
    fn handle(&mut self, b: &mut Builder, element: &Element, extra: u32) -> Option<Value> {
        let kind = match element.opaque.kind {
            OpaqueKind::Combined | OpaqueKind::Texture => Some(ResourceKind::Texture),
            OpaqueKind::Image => Some(ResourceKind::Image),
            OpaqueKind::Sampler => None,
        };
        let Variable { set, binding, .. } = *element.variable;
        let key = Key { kind, set, binding, variable: Some(element.id) };
        let elements = self.types.array_size(element.variable.ty);
        (element.variable.location == Location::None)
            .then(|| self.prepared.placement.bindings.handle(b, key, elements, element.index, extra))
    }

    fn texture(&mut self, b: &mut Builder, tex: &mut Tex) -> Option<()> {
        let roles = [
            (TexSrc::TextureDeref, TexSrc::TextureHandle, TexSrc::TextureOffset),
            (TexSrc::SamplerDeref, TexSrc::SamplerHandle, TexSrc::SamplerOffset),
        ];
        for (deref, handle, offset) in roles {
            let Some(pointer) = tex.remove_src(deref) else { continue };
            let (element, is_texture) = (self.element(b, pointer)?, deref == TexSrc::TextureDeref);
            if is_texture {
                tex.shape = Some(element.opaque.shape());
            }
            if let Some(value) = self.handle(
                b,
                &element,
                u32::from(!is_texture && element.opaque.kind == OpaqueKind::Combined),
            ) {
                tex.set_src(handle, value);
                continue;
            }
            let constant = b.constant_u32(element.index);
            let slot = element.variable.binding.wrapping_add(constant.unwrap_or(0));
            *(if is_texture { &mut tex.texture_index } else { &mut tex.sampler_index }) = slot;
            if constant.is_none() {
                tex.set_src(offset, element.index);
            }
        }
        // The hardware uses the first sampler for both textures.
        tex.remove_src(TexSrc::Sampler2Deref);
        if let Some(pointer) = tex.remove_src(TexSrc::Texture2Deref) {
            let element = self.element(b, pointer)?;
            tex.set_src(TexSrc::Texture2Handle, self.handle(b, &element, 0)?);
        }
        Some(())
    }

    fn image(&mut self, b: &mut Builder, value: Value) -> Rewrite {
        let mut lower = || {
            let old = b[value].as_intrinsic()?.clone();
            let operation = old.op().image_access().filter(|access| access.naming == ImageNaming::Deref)?.op;
            let element = self.element(b, old.srcs[0])?;
            let (naming, image) = match self.handle(b, &element, 0) {
                Some(handle) => (ImageNaming::Bindless, handle),
                None => (ImageNaming::Slot, b.iadd_imm(element.index, element.variable.binding.into())),
            };
            let mut new = old.converted(operation.intrinsic(naming), &old.srcs);
            new.srcs[0] = image;
            new.set_access(old.access() | element.variable.access);
            new.set_image_array(element.opaque.is_array);
            new.set_image_dim(element.opaque.dim);
            if old.format() == ImageFormat::NONE {
                new.set_format(element.variable.format);
            }
            if matches!(element.opaque.dim, SamplerDim::Subpass | SamplerDim::SubpassMs)
                && new.src(Role::Coord).is_some()
            {
                read_attachment_as_image(b, &mut new);
            }
            Some(b.intrinsic(new, b[value].def))
        };
        match lower() {
            Some(new) if b[new].def.exists() => Rewrite::Replace(new),
            Some(_) => Rewrite::Remove,
            None => Rewrite::Keep,
        }
    }
}

/// An input attachment's coordinates count from the fragment.
fn read_attachment_as_image(b: &mut Builder, load: &mut Intrinsic) {
    let (position, offset) =
        (b.load(IntrinsicOp::LoadFragCoord, &[], Def::new(4, 32)), b.i2i(load.srcs[1], 32));
    let pixel = b.f2i32(position);
    load.srcs[1] = b.vec_with(4, |b, axis| {
        b.iadd(pixel.channel(axis.min(1)), offset.channel(axis.min(1) % b.components(offset)))
    });
    load.set_image_dim(if load.image_dim() == SamplerDim::Subpass { SamplerDim::D2 } else { SamplerDim::Ms });
}

/// The API rounds an array texture's layer, where some GPUs cut it.
pub fn round_layers(shader: &mut Shader, target: &Target) {
    shader.info.form = InputForm::PartlyLowered;
    if target.rounds_layers {
        return;
    }
    shader.entry_mut().rewrite(|b, value| {
        let is_layered = |tex: &&Tex| {
            tex.shape.is_some_and(|shape| shape.array) && tex.op.needs_sampler() && tex.op != TexOp::Lod
        };
        let Some(coord) = b[value].as_tex().filter(is_layered).and_then(|tex| tex.src(TexSrc::Coord)) else {
            return Rewrite::Keep;
        };
        let last = b.components(coord) - 1;
        let layer = b.fadd_imm(coord.channel(last), 0.5);
        let rounded = b.vec_with(last + 1, |_, i| if i == last { layer.into() } else { coord.channel(i) });
        b[value].as_tex_mut().into_iter().for_each(|tex| tex.set_src(TexSrc::Coord, rounded));
        Rewrite::Changed
    });
}
