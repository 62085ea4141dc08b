//! Texture instructions.

use bitflags::bitflags;
use launch::{Dim, Shape};
use smallvec::SmallVec;

use super::AluType;
use crate::Value;

named_enum! {
    /// What a texture instruction does.
    TexOp {
        Tex "tex", Txb "txb", Txl "txl", Txd "txd", Txf "txf", TxfMs "txf_ms", TxfMsFb "txf_ms_fb", Txs "txs",
        Lod "lod", Tg4 "tg4", QueryLevels "query_levels", TextureSamples "texture_samples",
        SamplesIdentical "samples_identical", TexPrefetch "tex (pre-dispatchable)",
        SampleWeighted "sample_weighted_qcom", BoxFilter "box_filter_qcom",
        BlockMatchSad "block_match_sad_qcom", BlockMatchSsd "block_match_ssd_qcom",
    }
}

impl TexOp {
    pub fn doc(self) -> &'static str {
        match self {
            Self::Tex => "Samples, at a level chosen from the coordinates' derivatives.",
            Self::Txb => "Samples, with a bias added to the level.",
            Self::Txl => "Samples at a given level.",
            Self::Txd => "Samples, with given derivatives.",
            Self::Txf => "Fetches one texel by integer coordinates.",
            Self::TxfMs => "Fetches one sample of a multisampled texel.",
            Self::TxfMsFb => "Fetches one sample of the framebuffer.",
            Self::Txs => "The size of a level.",
            Self::Lod => "The level that sampling would use.",
            Self::Tg4 => "Gathers one component from the four texels that filtering would blend.",
            Self::QueryLevels => "The number of levels.",
            Self::TextureSamples => "The number of samples in a texel.",
            Self::SamplesIdentical => "Whether all samples of a texel are known to be equal.",
            Self::TexPrefetch => "Samples at a varying before the shader starts.",
            Self::SampleWeighted => "Sums the texels around a point, with weights from a second texture.",
            Self::BoxFilter => "The mean over a box, whose size is given in texels.",
            Self::BlockMatchSad => "The sum of the absolute differences between blocks of two textures.",
            Self::BlockMatchSsd => "The sum of the squared differences between blocks of two textures.",
        }
    }

    /// Whether it reads neighbouring invocations' coordinates.
    pub fn has_implicit_derivatives(self) -> bool {
        matches!(self, Self::Tex | Self::Txb | Self::Lod | Self::TexPrefetch)
    }

    pub fn needs_sampler(self) -> bool {
        self.has_implicit_derivatives()
            || matches!(self, Self::Txl | Self::Txd | Self::Tg4)
            || self.is_image_processing()
    }

    /// Whether it is from `VK_QCOM_image_processing`.
    pub fn is_image_processing(self) -> bool {
        self.matches_blocks() || matches!(self, Self::SampleWeighted | Self::BoxFilter)
    }

    pub fn matches_blocks(self) -> bool {
        matches!(self, Self::BlockMatchSad | Self::BlockMatchSsd)
    }
}

named_enum! {
    /// The role of a texture instruction's source.
    TexSrc {
        Coord "coord", Projector "projector", Comparator "comparator", Offset "offset", Bias "bias", Lod "lod",
        MinLod "min_lod", MsIndex "ms_index", Ddx "ddx", Ddy "ddy", Plane "plane",
        TextureDeref "texture_deref", SamplerDeref "sampler_deref",
        TextureOffset "texture_offset", SamplerOffset "sampler_offset",
        TextureHandle "texture_handle", SamplerHandle "sampler_handle",
        RefCoord "ref_coord", BlockSize "block_size", BoxSize "box_size",
        Texture2Deref "texture_2_deref", Sampler2Deref "sampler_2_deref",
        Texture2Handle "texture_2_handle", Sampler2Handle "ref_sampler_handle",
        Backend1 "backend1", Backend2 "backend2",
    }
}

named_enum! {
    /// The shape of a texture or an image.
    SamplerDim {
        D1 "1D", D2 "2D", D3 "3D", Cube "Cube", Rect "Rect", Buf "Buf", External "External", Ms "2D-MSAA",
        Subpass "Subpass", SubpassMs "Subpass-MSAA",
    }
}

impl From<SamplerDim> for Dim {
    fn from(dim: SamplerDim) -> Self {
        match dim {
            SamplerDim::D1 => Self::D1,
            SamplerDim::D2 | SamplerDim::External | SamplerDim::Subpass => Self::D2,
            SamplerDim::D3 => Self::D3,
            SamplerDim::Cube => Self::Cube,
            SamplerDim::Rect => Self::Rect,
            SamplerDim::Buf => Self::Buffer,
            SamplerDim::Ms | SamplerDim::SubpassMs => Self::Multisample,
        }
    }
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct TexFlags: u8 {
        const TEXTURE_NON_UNIFORM = 1;
        const SAMPLER_NON_UNIFORM = 2;
        const IMPLICIT_LOD = 4;
        const SPARSE = 8;
        /// Image processing has its sources as the hardware takes them: a block's place as floats, the other place and
        /// the size as two halves of a word each; a box's size likewise, in 64ths, and then its inverse area as a half.
        const PACKED = 16;
    }
}

/// A texture instruction.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Tex {
    pub op: TexOp,
    pub dest_type: AluType,
    pub srcs: SmallVec<[(TexSrc, Value); 4]>,
    /// Only Mesa 26 and later print it.
    pub dim: Option<SamplerDim>,
    /// Never printed. The front end fills it in.
    pub shape: Option<Shape>,
    pub texture_index: u32,
    pub sampler_index: u32,
    pub gather_component: u8,
    pub gather_offsets: Option<[[i8; 2]; 4]>,
    pub flags: TexFlags,
}

impl Tex {
    pub fn new(op: TexOp, dest_type: AluType, srcs: &[(TexSrc, Value)]) -> Self {
        Self {
            op,
            dest_type,
            srcs: SmallVec::from_slice(srcs),
            dim: None,
            shape: None,
            texture_index: 0,
            sampler_index: 0,
            gather_component: 0,
            gather_offsets: None,
            flags: TexFlags::empty(),
        }
    }

    pub fn src(&self, role: TexSrc) -> Option<Value> {
        self.srcs.iter().find(|src| src.0 == role).map(|src| src.1)
    }

    /// Replaces the source with this role, or adds it.
    pub fn set_src(&mut self, role: TexSrc, value: Value) {
        match self.srcs.iter_mut().find(|src| src.0 == role) {
            Some(src) => src.1 = value,
            None => self.srcs.push((role, value)),
        }
    }

    pub fn remove_src(&mut self, role: TexSrc) -> Option<Value> {
        let position = self.srcs.iter().position(|src| src.0 == role)?;
        Some(self.srcs.remove(position).1)
    }
}
