//! The variant key: the state outside a shader that changes its code.

use isa::Gpu;
use launch::Stage;

/// The number of textures that the per-texture fields describe.
const TEXTURES: usize = 16;

/// What a field is, and where it has an effect.
pub struct KeyField {
    pub name: &'static str,
    pub doc: &'static str,
    pub most: u32,
    /// 1, or the number of textures if it is spelt `name.N`.
    pub count: usize,
    pub stages: &'static [Stage],
    /// The GPUs on which it can change the code.
    pub applies_to: fn(&Gpu) -> bool,
}

const VERTICES: &[Stage] = &[Stage::Vertex, Stage::TessEval, Stage::Geometry];
const NOT_FRAGMENTS: &[Stage] = &[Stage::Vertex, Stage::TessCtrl, Stage::TessEval, Stage::Geometry];
const FRAGMENT: &[Stage] = &[Stage::Fragment];
const FRAGMENT_AND_COMPUTE: &[Stage] = &[Stage::Fragment, Stage::Compute];

macro_rules! key {
    ($($field:ident $([$count:expr])? <= $most:literal, $stages:expr, $gpus:expr, $doc:literal;)*) => {
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct Key {
            $(#[doc = $doc] pub $field: key!(@type $($count)?),)*
        }

        impl Key {
            pub const FIELDS: &'static [KeyField] = &[$(KeyField {
                name: stringify!($field),
                doc: $doc,
                most: $most,
                count: [$($count,)? 1][0],
                stages: $stages,
                applies_to: $gpus,
            },)*];

            fn words(&mut self, name: &str) -> &mut [u32] {
                match name {
                    $(stringify!($field) => key!(@words self.$field, $($count)?),)*
                    _ => &mut [],
                }
            }
        }
    };
    (@type) => { u32 };
    (@type $count:expr) => { [u32; $count] };
    (@words $place:expr,) => { std::slice::from_mut(&mut $place) };
    (@words $place:expr, $count:expr) => { &mut $place };
}

key! {
    binning_pass <= 1, VERTICES, |_| true,
        "Compiles the copy that sorts primitives into tiles: only position, point size, clip distances, layer and viewport are kept.";
    ucp_enables <= 0xff, &[Stage::Vertex, Stage::TessEval, Stage::Geometry, Stage::Fragment], |_| true,
        "A bit for each user clip plane. The last vertex stage computes the distances; without clipping hardware, the fragment shader also kills on them.";
    tessellation <= 3, &[Stage::Vertex, Stage::TessCtrl, Stage::TessEval], |gpu| gpu.has_tessellation,
        "1 quads, 2 triangles, 3 isolines. Chains a vertex shader to a control shader, and sets the number of tessellation factors.";
    has_gs <= 1, &[Stage::Vertex, Stage::TessEval], |gpu| gpu.has_geometry,
        "Chains the shader to a geometry shader, which takes its outputs from memory.";
    tcs_store_primid <= 1, &[Stage::TessCtrl], |gpu| gpu.has_tessellation,
        "The control shader also stores the primitive id, for the later stages.";
    safe_constlen <= 1, &[Stage::Vertex, Stage::TessCtrl, Stage::TessEval, Stage::Geometry, Stage::Fragment], |_| true,
        "Keeps within the share of the const file that is left even when all stages use theirs.";
    rasterflat <= 1, FRAGMENT, |gpu| gpu.flat_varyings != isa::FlatVaryings::Bary,
        "Reads colour inputs that have no interpolation qualifier flat.";
    msaa <= 1, FRAGMENT, |gpu| !gpu.has_single_sample_barycentrics,
        "The target is multisampled. If not, centroid and sample barycentrics are the pixel's.";
    sample_shading <= 1, FRAGMENT, |_| false,
        "Runs the shader once for each sample. It does not change the code.";
    force_dual_color_blend <= 1, FRAGMENT, |_| true,
        "Makes the second colour output the second blend source of the first target.";
    vsamples <= 0xffff_ffff, NOT_FRAGMENTS, |gpu| !gpu.has_isamm,
        "Two bits for each texture: log2 of its samples, which lie side by side in x.";
    fsamples <= 0xffff_ffff, FRAGMENT_AND_COMPUTE, |gpu| !gpu.has_isamm,
        "The same for fragment and compute shaders.";
    vastc_srgb <= 0xffff, NOT_FRAGMENTS, |gpu| gpu.needs_sampler_workarounds,
        "A bit for each sRGB ASTC texture, whose alpha is sampled apart through an extra slot.";
    fastc_srgb <= 0xffff, FRAGMENT_AND_COMPUTE, |gpu| gpu.needs_sampler_workarounds,
        "The same for fragment and compute shaders.";
    vsampler_swizzles[TEXTURES] <= 0xffff, NOT_FRAGMENTS, |gpu| gpu.needs_sampler_workarounds,
        "For gathers from texture N: four 3-bit selectors (a channel, 4 zero, 5 one), then an integer texture's depth. 0 means none.";
    fsampler_swizzles[TEXTURES] <= 0xffff, FRAGMENT_AND_COMPUTE, |gpu| gpu.needs_sampler_workarounds,
        "The same for fragment and compute shaders.";
}

/// What the key says of the textures of one stage.
pub struct TextureKey<'a> {
    pub samples: u32,
    pub astc_srgb: u32,
    pub swizzles: &'a [u32; TEXTURES],
}

impl Key {
    /// Sets a field by its name, such as `msaa` or `fsampler_swizzles.3`.
    pub fn set(&mut self, name: &str, value: u32) -> Result<(), String> {
        let (stem, index) = name.split_once('.').map_or((name, None), |(stem, index)| (stem, Some(index)));
        let Some(field) = Key::FIELDS.iter().find(|field| field.name == stem) else {
            let names: Vec<_> = Key::FIELDS.iter().map(|field| field.name).collect();
            return Err(format!("the variant key has no field {name:?}; it has {}", names.join(", ")));
        };
        let index = match index {
            None if field.count == 1 => 0,
            Some(_) if field.count == 1 => return Err(format!("{stem} takes no index")),
            _ => (index.and_then(|index| index.parse().ok()).filter(|&index: &usize| index < field.count))
                .ok_or_else(|| {
                    format!("{stem} is spelt {stem}.N, where N is a texture below {}", field.count)
                })?,
        };
        if value > field.most {
            return Err(format!("{stem} is at most {}", field.most));
        }
        self.words(stem)[index] = value;
        Ok(())
    }

    pub fn textures(&self, stage: Stage) -> TextureKey<'_> {
        if FRAGMENT_AND_COMPUTE.contains(&stage) {
            TextureKey {
                samples: self.fsamples,
                astc_srgb: self.fastc_srgb,
                swizzles: &self.fsampler_swizzles,
            }
        } else {
            TextureKey {
                samples: self.vsamples,
                astc_srgb: self.vastc_srgb,
                swizzles: &self.vsampler_swizzles,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_set_by_name_and_checked() {
        let mut key = Key::default();
        assert_eq!(key.set("fsampler_swizzles.3", 0x688), Ok(()));
        assert_eq!(key.set("tessellation", 2), Ok(()));
        assert_eq!((key.fsampler_swizzles[3], key.tessellation), (0x688, 2));
        assert_eq!(key.set("tessellation", 4), Err("tessellation is at most 3".to_owned()));
        assert!(key.set("fsampler_swizzles.16", 1).is_err());
        assert!(key.set("mssa", 1).is_err_and(|message| message.contains("msaa")));
    }
}
