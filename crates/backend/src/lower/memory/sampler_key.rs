//! The texture quirks of the oldest GPUs, which the variant key describes.

use launch::{Alias, Dim, ResourceKind, ResourceName, Shape};
use nir::{AluType, BaseType, Builder, Rewrite, Tex, TexOp, TexSrc, Value};

use super::textures::rewrite_textures;
use crate::error::Result;
use crate::lower::Lowering;

const IDENTITY_SWIZZLE: u32 = 0x688;

/// Second slots for textures, with other settings, after the shader's own.
struct ExtraSlots {
    first: u32,
    textures: Vec<u32>,
}

impl ExtraSlots {
    fn redirect(&mut self, tex: &Tex) -> Tex {
        let position =
            self.textures.iter().position(|&texture| texture == tex.texture_index).unwrap_or_else(|| {
                self.textures.push(tex.texture_index);
                self.textures.len() - 1
            });
        Tex { texture_index: self.first + position as u32, ..tex.clone() }
    }
}

pub fn lower(cx: &mut Lowering) -> Result<()> {
    let gpu = cx.target.gpu;
    let key = cx.target.key.textures(cx.target.stage);
    if gpu.has_isamm && !gpu.needs_sampler_workarounds {
        return Ok(());
    }
    let func = cx.shader.entry();
    let after_used = func.values().filter_map(|value| Some(func[value].as_tex()?.texture_index.min(127) + 1));
    let mut extra = ExtraSlots {
        first: after_used.fold(cx.shader.info.declared.textures.min(128), u32::max),
        textures: Vec::new(),
    };
    rewrite_textures(cx.func(), |b, value, tex| {
        let index = tex.texture_index;
        let components = b.components(value);
        let field = |word: u32, bits: u32| {
            word.checked_shr(index.saturating_mul(bits)).unwrap_or(0) & ((1 << bits) - 1)
        };
        let swizzle = key
            .swizzles
            .get(index as usize)
            .copied()
            .filter(|&swizzle| swizzle != 0 && swizzle != IDENTITY_SWIZZLE);
        Rewrite::from(match tex.op {
            TexOp::TxfMs if !gpu.has_isamm => fetch_sample(b, tex, field(key.samples, 2), components),
            _ if !gpu.needs_sampler_workarounds => None,
            TexOp::Tg4 => swizzle.map(|swizzle| gather(b, &tex, swizzle, &mut extra)),
            TexOp::Tex | TexOp::Txb | TexOp::Txl | TexOp::Txd | TexOp::Txf
                if field(key.astc_srgb, 1) != 0 && components == 4 =>
            {
                let alpha = b.tex(extra.redirect(&tex), 4);
                let color = b.tex(tex, 4);
                Some(b.vec(&[color.channel(0), color.channel(1), color.channel(2), alpha.channel(3)]))
            }
            _ => None,
        })
    });
    let kind = ResourceKind::Texture;
    let original = |texture| {
        cx.resources
            .aliases
            .iter()
            .find(|alias| alias.kind == kind && alias.name.index == texture)
            .map_or(ResourceName::slot(texture), |alias| alias.target)
    };
    let aliases: Vec<_> = extra
        .textures
        .iter()
        .zip(extra.first..)
        .map(|(&texture, slot)| Alias {
            kind,
            name: ResourceName::slot(slot),
            target_kind: kind,
            target: original(texture),
        })
        .collect();
    cx.add_aliases(aliases);
    Ok(())
}

/// The samples of a texel lie side by side in x.
fn fetch_sample(b: &mut Builder, mut tex: Tex, log_samples: u32, components: u8) -> Option<Value> {
    let coord = tex.src(TexSrc::Coord)?;
    let sample = tex.remove_src(TexSrc::MsIndex)?;
    let first = b.ishl_imm(coord.channel(0), log_samples);
    let x = if log_samples == 0 { first } else { b.iadd(first, sample) };
    let coord =
        b.vec_with(b.components(coord), |_, index| if index == 0 { x.into() } else { coord.channel(index) });
    tex.set_src(TexSrc::Coord, coord);
    tex.set_src(TexSrc::Lod, b.imm_u32(0));
    (tex.op, tex.dim, tex.shape) = (TexOp::Txf, None, tex.shape.map(|shape| Shape { dim: Dim::D2, ..shape }));
    Some(b.tex(tex, components))
}

/// A gather ignores the swizzle, and only works on an integer texture as if it were normalised.
fn gather(b: &mut Builder, tex: &Tex, swizzle: u32, extra: &mut ExtraSlots) -> Value {
    let channel = swizzle >> (3 * (tex.gather_component & 3)) & 7;
    let ty = tex.dest_type;
    if channel > 3 {
        let constant = if ty.base == BaseType::Float {
            b.imm_float((channel & 1).into(), ty.bits)
        } else {
            b.imm((channel & 1).into(), ty.bits)
        };
        return b.vec(&[constant; 4]);
    }
    let plain = Tex { gather_component: channel as u8, ..extra.redirect(tex) };
    let depth = match swizzle >> 12 {
        1 => 8,
        2 => 16,
        4 if channel == 3 => 2,
        4 => 10,
        _ => return b.tex(plain, 4),
    };
    if ty.base == BaseType::Float {
        return b.tex(plain, 4);
    }
    let normalised = b.tex(Tex { dest_type: AluType::new(BaseType::Float, 32), ..plain }, 4);
    let scaled = b.fmul_imm(normalised, f64::from((1 << depth) - 1));
    let rounded = b.fround_even(scaled);
    let mut texels = b.f2u32(rounded);
    if ty.base == BaseType::Int {
        let top = b.ishl_imm(texels, 32 - depth);
        texels = b.ishr_imm(top, 32 - depth);
    }
    b.u2u(texels, ty.bits)
}
