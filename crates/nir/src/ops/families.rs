//! How intrinsics relate to each other and to system values, so that no pass has to go by their names.

use bitflags::bitflags;
use launch::{ResourceKind, Slot};

use super::IntrinsicOp::{self, *};

bitflags! {
    /// The families that an intrinsic belongs to: the last column of its row.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Family: u16 {
        /// Reads an input of the stage; others that have an I/O slot are about an output.
        const INPUT = 1;
        /// Its `buffer` source names a uniform buffer, or a storage buffer.
        const UBO = 1 << 1;
        const SSBO = 1 << 2;
        /// See [`IntrinsicOp::image_access`].
        const IMAGE = 1 << 3;
        /// Reads, changes and writes memory in one step.
        const ATOMIC = 1 << 4;
        const DERIVATIVE = 1 << 5;
        /// Reads a ballot, or gives a mask in the shape of one, without asking other invocations.
        const BALLOT = 1 << 6;
        /// Combines the values of many invocations by a `reduction_op`.
        const SCAN = 1 << 7;
        /// Discards the fragment.
        const KILL = 1 << 8;
        /// Gives a boolean, which old dumps widen.
        const BOOLEAN = 1 << 9;
        /// ir3's own: made by its lowering, and close to one machine instruction.
        const IR3 = 1 << 10;
    }
}

/// What is done to a storage image.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ImageOp {
    Load,
    SparseLoad,
    Store,
    Atomic,
    AtomicSwap,
    Size,
    Samples,
}

/// How an intrinsic's `image` source names the image.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ImageNaming {
    Slot,
    Bindless,
    Deref,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ImageAccess {
    pub op: ImageOp,
    pub naming: ImageNaming,
}

impl ImageOp {
    const ALL: [Self; 7] = [
        Self::Load,
        Self::SparseLoad,
        Self::Store,
        Self::Atomic,
        Self::AtomicSwap,
        Self::Size,
        Self::Samples,
    ];

    pub fn intrinsic(self, naming: ImageNaming) -> IntrinsicOp {
        let [slot, bindless, deref] = match self {
            Self::Load => [ImageLoad, BindlessImageLoad, ImageDerefLoad],
            Self::SparseLoad => [ImageSparseLoad, BindlessImageSparseLoad, ImageDerefSparseLoad],
            Self::Store => [ImageStore, BindlessImageStore, ImageDerefStore],
            Self::Atomic => [ImageAtomic, BindlessImageAtomic, ImageDerefAtomic],
            Self::AtomicSwap => [ImageAtomicSwap, BindlessImageAtomicSwap, ImageDerefAtomicSwap],
            Self::Size => [ImageSize, BindlessImageSize, ImageDerefSize],
            Self::Samples => [ImageSamples, BindlessImageSamples, ImageDerefSamples],
        };
        match naming {
            ImageNaming::Slot => slot,
            ImageNaming::Bindless => bindless,
            ImageNaming::Deref => deref,
        }
    }
}

impl IntrinsicOp {
    /// Whether it belongs to any of these families.
    #[inline]
    pub fn is(self, families: Family) -> bool {
        self.info().families.intersects(families)
    }

    pub fn image_access(self) -> Option<ImageAccess> {
        if !self.is(Family::IMAGE) {
            return None;
        }
        [ImageNaming::Slot, ImageNaming::Bindless, ImageNaming::Deref]
            .into_iter()
            .flat_map(|naming| ImageOp::ALL.map(|op| ImageAccess { op, naming }))
            .find(|access| access.op.intrinsic(access.naming) == self)
    }

    /// The kind of resource that its `buffer` or `image` source names.
    pub fn resource_kind(self) -> Option<ResourceKind> {
        [
            (Family::UBO, ResourceKind::Ubo),
            (Family::SSBO, ResourceKind::Ssbo),
            (Family::IMAGE, ResourceKind::Image),
        ]
        .into_iter()
        .find_map(|(family, kind)| self.is(family).then_some(kind))
    }

    /// The intrinsic that loads a system value as it is.
    pub fn loading(system_value: Slot) -> Option<Self> {
        Some(match system_value {
            Slot::SV_SUBGROUP_SIZE => LoadSubgroupSize,
            Slot::SV_SUBGROUP_INVOCATION => LoadSubgroupInvocation,
            Slot::SV_SUBGROUP_EQ_MASK => LoadSubgroupEqMask,
            Slot::SV_SUBGROUP_GE_MASK => LoadSubgroupGeMask,
            Slot::SV_SUBGROUP_GT_MASK => LoadSubgroupGtMask,
            Slot::SV_SUBGROUP_LE_MASK => LoadSubgroupLeMask,
            Slot::SV_SUBGROUP_LT_MASK => LoadSubgroupLtMask,
            Slot::SV_NUM_SUBGROUPS => LoadNumSubgroups,
            Slot::SV_SUBGROUP_ID => LoadSubgroupId,
            Slot::SV_VERTEX_ID => LoadVertexId,
            Slot::SV_INSTANCE_ID => LoadInstanceId,
            Slot::SV_VERTEX_ID_ZERO_BASE => LoadVertexIdZeroBase,
            Slot::SV_BASE_VERTEX => LoadBaseVertex,
            Slot::SV_FIRST_VERTEX => LoadFirstVertex,
            Slot::SV_IS_INDEXED_DRAW => LoadIsIndexedDraw,
            Slot::SV_BASE_INSTANCE => LoadBaseInstance,
            Slot::SV_DRAW_ID => LoadDrawId,
            Slot::SV_INVOCATION_ID => LoadInvocationId,
            Slot::SV_FRAG_COORD => LoadFragCoord,
            Slot::SV_POINT_COORD => LoadPointCoord,
            Slot::SV_FRONT_FACE => LoadFrontFace,
            Slot::SV_FRONT_FACE_FSIGN => LoadFrontFaceFsign,
            Slot::SV_PIXEL_COORD => LoadPixelCoord,
            Slot::SV_FRAG_SIZE => LoadFragSize,
            Slot::SV_FRAG_INVOCATION_COUNT => LoadFragInvocationCount,
            Slot::SV_SAMPLE_POS_OR_CENTER => LoadSamplePosOrCenter,
            Slot::SV_WORKGROUP_INDEX => LoadWorkgroupIndex,
            Slot::SV_GLOBAL_INVOCATION_INDEX => LoadGlobalInvocationIndex,
            Slot::SV_GLOBAL_GROUP_SIZE => LoadGlobalSize,
            Slot::SV_BASE_GLOBAL_INVOCATION_ID => LoadBaseGlobalInvocationId,
            Slot::SV_SAMPLE_ID => LoadSampleId,
            Slot::SV_SAMPLE_POS => LoadSamplePos,
            Slot::SV_SAMPLE_MASK_IN => LoadSampleMaskIn,
            Slot::SV_LAYER_ID => LoadLayerId,
            Slot::SV_HELPER_INVOCATION => LoadHelperInvocation,
            Slot::SV_TESS_COORD => LoadTessCoord,
            Slot::SV_PRIMITIVE_ID => LoadPrimitiveId,
            Slot::SV_TESS_LEVEL_OUTER => LoadTessLevelOuter,
            Slot::SV_TESS_LEVEL_INNER => LoadTessLevelInner,
            Slot::SV_TESS_LEVEL_OUTER_DEFAULT => LoadTessLevelOuterDefault,
            Slot::SV_TESS_LEVEL_INNER_DEFAULT => LoadTessLevelInnerDefault,
            Slot::SV_LOCAL_INVOCATION_ID => LoadLocalInvocationId,
            Slot::SV_LOCAL_INVOCATION_INDEX => LoadLocalInvocationIndex,
            Slot::SV_GLOBAL_INVOCATION_ID => LoadGlobalInvocationId,
            Slot::SV_WORKGROUP_ID => LoadWorkgroupId,
            Slot::SV_BASE_WORKGROUP_ID => LoadBaseWorkgroupId,
            Slot::SV_NUM_WORKGROUPS => LoadNumWorkgroups,
            Slot::SV_WORKGROUP_SIZE => LoadWorkgroupSize,
            Slot::SV_WORK_DIM => LoadWorkDim,
            Slot::SV_VIEW_INDEX => LoadViewIndex,
            Slot::SV_GS_HEADER => LoadGsHeaderIr3,
            Slot::SV_TCS_HEADER => LoadTcsHeaderIr3,
            Slot::SV_REL_PATCH_ID => LoadRelPatchIdIr3,
            Slot::SV_FRAG_SHADING_RATE => LoadFragShadingRate,
            _ => return None,
        })
    }

    /// For a system value: its key among the `sysvals` of a run's inputs.
    pub fn input_key(self) -> &'static str {
        self.name().trim_start_matches("load_")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Index, Role};

    #[test]
    fn families_agree_with_sources_and_indices() {
        for &op in IntrinsicOp::ALL {
            assert_eq!(op.image_access().is_some(), op.position(Role::Image).is_some(), "{op:?}");
            assert_eq!(op.is(Family::UBO | Family::SSBO), op.position(Role::Buffer).is_some(), "{op:?}");
            assert_eq!(op.is(Family::ATOMIC), op.has(Index::AtomicOp), "{op:?}");
            assert_eq!(op.is(Family::SCAN), op.has(Index::ReductionOp), "{op:?}");
            assert_eq!(op.is(Family::IR3), op.name().ends_with("_ir3"), "{op:?}");
        }
    }
}
