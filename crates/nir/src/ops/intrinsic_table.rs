//! Every intrinsic: its documentation, name, sources, result and indices, grouped by effect and divergence.
//!
//! A source has one component unless its row gives a number; `_` stands for any number.

use super::Index;
use super::intrinsic::{Dest, Divergence, Effect, IntrinsicInfo, intrinsics, places, shape};

intrinsics! {
    // Values that the driver supplies, the same for a whole wave.
    Pure Uniform {
        /// The first vertex of the draw, or its index offset.
        LoadFirstVertex load_first_vertex () -> 1, [];
        /// The index offset of an indexed draw, else 0.
        LoadBaseVertex load_base_vertex () -> 1, [];
        /// All ones in an indexed draw, else 0.
        LoadIsIndexedDraw load_is_indexed_draw () -> 1, [];
        /// The first instance of the draw.
        LoadBaseInstance load_base_instance () -> 1, [];
        /// The number of the draw within a multi-draw.
        LoadDrawId load_draw_id () -> 1, [];
        /// The equation of a user clip plane.
        LoadUserClipPlane load_user_clip_plane () -> 4, [UcpId];
        /// The workgroup's position in the dispatch.
        LoadWorkgroupId load_workgroup_id () -> 3, [];
        /// The position of the dispatch's first workgroup.
        LoadBaseWorkgroupId load_base_workgroup_id () -> 3, [];
        /// The size of the dispatch, in workgroups.
        LoadNumWorkgroups load_num_workgroups () -> 3, [];
        /// The size of a workgroup.
        LoadWorkgroupSize load_workgroup_size () -> 3, [];
        /// The number of dimensions of the dispatch.
        LoadWorkDim load_work_dim () -> 1, [];
        /// The number of invocations in a wave.
        LoadSubgroupSize load_subgroup_size () -> 1, [];
        /// The wave's number within its workgroup.
        LoadSubgroupId load_subgroup_id () -> 1, [];
        /// The number of waves in a workgroup.
        LoadNumSubgroups load_num_subgroups () -> 1, [];
        /// The logarithm to base 2 of the wave size.
        LoadSubgroupIdShiftIr3 load_subgroup_id_shift_ir3 () -> 1, [];
        /// The number of vertices in an input patch.
        LoadPatchVerticesIn load_patch_vertices_in () -> 1, [];
        /// The outer levels to use without a control shader.
        LoadTessLevelOuterDefault load_tess_level_outer_default () -> 4, [];
        /// The inner levels to use without a control shader.
        LoadTessLevelInnerDefault load_tess_level_inner_default () -> 2, [];
        /// The bytes between primitives in the earlier stage's output.
        LoadVsPrimitiveStrideIr3 load_vs_primitive_stride_ir3 () -> 1, [];
        /// The bytes between vertices in the earlier stage's output.
        LoadVsVertexStrideIr3 load_vs_vertex_stride_ir3 () -> 1, [];
        /// The words between patches in the control shader's output.
        LoadHsPatchStrideIr3 load_hs_patch_stride_ir3 () -> 1, [];
        /// The address of the tessellation factors.
        LoadTessFactorBaseIr3 load_tess_factor_base_ir3 () -> 2, [];
        /// The address of the control shader's output.
        LoadTessParamBaseIr3 load_tess_param_base_ir3 () -> 2, [];
        /// Where the earlier stage put a slot within a vertex.
        LoadPrimitiveLocationIr3 load_primitive_location_ir3 () -> 1, [DriverLocation];
    }

    // System values of one invocation.
    Pure Divergent {
        /// The vertex's index, counting the draw's offset.
        LoadVertexId load_vertex_id () -> 1, [];
        /// The vertex's index, without the draw's offset.
        LoadVertexIdZeroBase load_vertex_id_zero_base () -> 1, [];
        /// The instance's number, from 0.
        LoadInstanceId load_instance_id () -> 1, [];
        /// The view being drawn.
        LoadViewIndex load_view_index () -> 1, [];
        /// The primitive's number within the draw.
        LoadPrimitiveId load_primitive_id () -> 1, [];
        /// The invocation's number within a patch or primitive.
        LoadInvocationId load_invocation_id () -> 1, [];
        /// The position within the patch.
        LoadTessCoord load_tess_coord () -> 3, [];
        /// The first two coordinates within the patch.
        LoadTessCoordXy load_tess_coord_xy () -> 2, [];
        /// The patch's outer tessellation levels.
        LoadTessLevelOuter load_tess_level_outer () -> 4, [];
        /// The patch's inner tessellation levels.
        LoadTessLevelInner load_tess_level_inner () -> 2, [];
        /// The packed primitive, vertex and invocation of a geometry stage.
        LoadGsHeaderIr3 load_gs_header_ir3 () -> 1, [];
        /// The packed primitive, vertex and invocation of a control stage.
        LoadTcsHeaderIr3 load_tcs_header_ir3 () -> 1, [];
        /// The patch's place in the tessellation buffers.
        LoadRelPatchIdIr3 load_rel_patch_id_ir3 () -> 1, [];
        /// The fragment's window position, depth and 1/w.
        LoadFragCoord load_frag_coord () -> 4, [];
        /// `load_frag_coord` before a fragment density map applies.
        LoadFragCoordUnscaledIr3 load_frag_coord_unscaled_ir3 () -> 4, [];
        /// The size of the fragment, as shading-rate flags.
        LoadFragShadingRate load_frag_shading_rate () -> 1, [];
        /// Whether the primitive faces the viewer.
        LoadFrontFace load_front_face () -> 1, [];
        /// The position within a point sprite.
        LoadPointCoord load_point_coord () -> 2, [];
        /// The layer being drawn.
        LoadLayerId load_layer_id () -> 1, [];
        /// The sample being shaded.
        LoadSampleId load_sample_id () -> 1, [];
        /// `load_sample_id` that does not force shading by sample.
        LoadSampleIdNoPerSample load_sample_id_no_per_sample () -> 1, [];
        /// The sample's position within its pixel.
        LoadSamplePos load_sample_pos () -> 2, [];
        /// A given sample's position within the pixel.
        LoadSamplePosFromId load_sample_pos_from_id (sample) -> 2, [];
        /// The samples that the fragment covers.
        LoadSampleMaskIn load_sample_mask_in () -> 1, [];
        /// Whether the invocation began as a helper for derivatives.
        LoadHelperInvocation load_helper_invocation () -> 1, [];
        /// 1/w at the pixel's centre.
        LoadPerspCenterRhwIr3 load_persp_center_rhw_ir3 () -> 1, [];
        /// Interpolation weights at the pixel's centre.
        LoadBarycentricPixel load_barycentric_pixel () -> 2, [InterpMode];
        /// Interpolation weights within the covered area.
        LoadBarycentricCentroid load_barycentric_centroid () -> 2, [InterpMode];
        /// Interpolation weights at the sample being shaded.
        LoadBarycentricSample load_barycentric_sample () -> 2, [InterpMode];
        /// Interpolation weights at a given sample.
        LoadBarycentricAtSample load_barycentric_at_sample (sample) -> 2, [InterpMode];
        /// Interpolation weights at an offset from the centre.
        LoadBarycentricAtOffset load_barycentric_at_offset (offset: 2) -> 2, [InterpMode];
        /// The invocation's position in its workgroup.
        LoadLocalInvocationId load_local_invocation_id () -> 3, [];
        /// The invocation's number within its workgroup.
        LoadLocalInvocationIndex load_local_invocation_index () -> 1, [];
        /// The invocation's position in the dispatch.
        LoadGlobalInvocationId load_global_invocation_id () -> 3, [];
        /// The invocation's number within its wave.
        LoadSubgroupInvocation load_subgroup_invocation () -> 1, [];
        /// A ballot of this invocation alone.
        LoadSubgroupEqMask load_subgroup_eq_mask () -> _, [];
        /// A ballot of this invocation and those above it.
        LoadSubgroupGeMask load_subgroup_ge_mask () -> _, [];
        /// A ballot of the invocations above this one.
        LoadSubgroupGtMask load_subgroup_gt_mask () -> _, [];
        /// A ballot of this invocation and those below it.
        LoadSubgroupLeMask load_subgroup_le_mask () -> _, [];
        /// A ballot of the invocations below this one.
        LoadSubgroupLtMask load_subgroup_lt_mask () -> _, [];
    }

    // Inputs. Offsets count slots.
    Pure Divergent {
        /// Reads an attribute or a flat varying.
        LoadInput load_input (offset) -> _, [Base Range Component DestType Io];
        /// Interpolates a varying.
        LoadInterpolatedInput load_interpolated_input (barycentric: 2, offset) -> _,
            [Base Component DestType Io];
        /// Reads an input of one of the primitive's vertices.
        LoadPerVertexInput load_per_vertex_input (vertex, offset) -> _, [Base Range Component DestType Io];
        /// Interpolates an input variable within the covered area.
        InterpDerefAtCentroid interp_deref_at_centroid (deref: _) -> _, [];
        /// Interpolates an input variable at a sample.
        InterpDerefAtSample interp_deref_at_sample (deref: _, sample) -> _, [];
        /// Interpolates an input variable at an offset from the centre.
        InterpDerefAtOffset interp_deref_at_offset (deref: _, offset: 2) -> _, [];
        /// Reads an argument of the function.
        LoadParam load_param () -> _, [ParamIdx];
        /// Whether this invocation's bit is set in a ballot.
        InverseBallot inverse_ballot (ballot: _) -> 1, [];
        /// Counts a ballot's bits up to and including this invocation's.
        BallotBitCountInclusive ballot_bit_count_inclusive (ballot: _) -> 1, [];
        /// Counts a ballot's bits below this invocation's.
        BallotBitCountExclusive ballot_bit_count_exclusive (ballot: _) -> 1, [];
    }

    // Memory that cannot change, and descriptors.
    Pure Sources {
        /// Reads the default uniform block; offsets count words.
        LoadUniform load_uniform (offset) -> _, [Base Range DestType];
        /// Reads a uniform buffer at a byte offset.
        LoadUbo load_ubo (buffer: _, offset) -> _, [Access AlignMul AlignOffset RangeBase Range];
        /// Reads a uniform buffer; offsets count 16 bytes.
        LoadUboVec4 load_ubo_vec4 (buffer: _, offset) -> _, [Access Base Component];
        /// Reads push constants at a byte offset.
        LoadPushConstant load_push_constant (offset) -> _, [Base Range AlignMul AlignOffset];
        /// Reads the shader's constant data at a byte offset.
        LoadConstant load_constant (offset) -> _, [Base Range Access AlignMul AlignOffset];
        /// Reads the const file; offsets count words.
        LoadConstIr3 load_const_ir3 (offset) -> _, [Base];
        /// Reads a value that the preamble stored.
        LoadPreamble load_preamble () -> _, [Base];
        /// Reads unchanging memory at a 64-bit address.
        LoadGlobalConstant load_global_constant (address) -> _, [Access AlignMul AlignOffset];
        /// Names an entry of a descriptor set.
        BindlessResourceIr3 bindless_resource_ir3 (index) -> 1, [DescSet];
        /// Names an element of a Vulkan binding.
        VulkanResourceIndex vulkan_resource_index (element) -> _, [DescSet Binding DescType];
        /// Moves on to a later element of a binding.
        VulkanResourceReindex vulkan_resource_reindex (resource: _, step) -> _, [DescType];
        /// Turns a binding's element into a pointer to its buffer.
        LoadVulkanDescriptor load_vulkan_descriptor (resource: _) -> _, [DescType];
        /// The size of a storage buffer in bytes, shifted right by `offset_shift`.
        GetSsboSize get_ssbo_size (buffer: _) -> 1, [Access OffsetShift];
        /// The size of a uniform buffer, in bytes.
        GetUboSize get_ubo_size (buffer: _) -> 1, [Access];
        /// The length of a buffer's last, unsized array.
        DerefBufferArrayLength deref_buffer_array_length (deref: _) -> 1, [Access];
        /// The size of a bound image.
        ImageSize image_size (image: _, lod) -> _, [ImageDim ImageArray Format Access RangeBase];
        /// The size of a bindless image.
        BindlessImageSize bindless_image_size (image: _, lod) -> _, [ImageDim ImageArray Format Access];
        /// The size of an image variable.
        ImageDerefSize image_deref_size (image: _, lod) -> _, [ImageDim ImageArray Format Access];
        /// The number of samples of a bound image.
        ImageSamples image_samples (image: _) -> 1, [ImageDim ImageArray Format Access RangeBase];
        /// The number of samples of a bindless image.
        BindlessImageSamples bindless_image_samples (image: _) -> 1, [ImageDim ImageArray Format Access];
        /// The number of samples of an image variable.
        ImageDerefSamples image_deref_samples (image: _) -> 1, [ImageDim ImageArray Format Access];
        /// One bit of a ballot.
        BallotBitfieldExtract ballot_bitfield_extract (ballot: _, invocation) -> 1, [];
        /// Counts a ballot's bits.
        BallotBitCountReduce ballot_bit_count_reduce (ballot: _) -> 1, [];
        /// The lowest invocation in a ballot.
        BallotFindLsb ballot_find_lsb (ballot: _) -> 1, [];
        /// The highest invocation in a ballot.
        BallotFindMsb ballot_find_msb (ballot: _) -> 1, [];
    }

    // Memory that can change.
    Reads Sources {
        /// Reads what a deref points to.
        LoadDeref load_deref (deref: _) -> _, [Access];
        /// Reads a storage buffer at a byte offset.
        LoadSsbo load_ssbo (buffer: _, offset) -> _, [Access AlignMul AlignOffset OffsetShift];
        /// `load_ssbo` with the offset in elements too.
        LoadSsboIr3 load_ssbo_ir3 (buffer, offset, element) -> _,
            [Base Access AlignMul AlignOffset OffsetShift];
        /// Reads workgroup memory at a byte offset.
        LoadShared load_shared (offset) -> _, [Base Access AlignMul AlignOffset];
        /// Reads what the earlier stage left in local memory.
        LoadSharedIr3 load_shared_ir3 (offset) -> _, [Base AlignMul AlignOffset];
        /// Reads memory at a 64-bit address.
        LoadGlobal load_global (address) -> _, [Access AlignMul AlignOffset];
        /// Reads memory at an address plus an offset in words.
        LoadGlobalIr3 load_global_ir3 (address: _, offset) -> _,
            [Access AlignMul AlignOffset RangeBase Range];
        /// Reads a texel of a bound image.
        ImageLoad image_load (image: _, coord: _, sample, lod) -> _,
            [ImageDim ImageArray Format Access RangeBase DestType];
        /// Reads a texel of a bindless image.
        BindlessImageLoad bindless_image_load (image: _, coord: _, sample, lod) -> _,
            [ImageDim ImageArray Format Access DestType];
        /// Reads a texel of an image variable.
        ImageDerefLoad image_deref_load (image: _, coord: _, sample, lod) -> _,
            [ImageDim ImageArray Format Access DestType];
        /// Declares a register, or an array of them.
        DeclReg decl_reg () -> 1, [NumComponents NumArrayElems BitSize Divergent];
        /// Reads a register.
        LoadReg load_reg (reg) -> _, [Base LegacyFabs LegacyFneg];
        /// Reads an element of a register array.
        LoadRegIndirect load_reg_indirect (reg, offset) -> _, [Base LegacyFabs LegacyFneg];
    }

    // State of one invocation.
    Reads Divergent {
        /// Reads private memory at a byte offset.
        LoadScratch load_scratch (offset) -> _, [AlignMul AlignOffset];
        /// Reads an output back, or the framebuffer.
        LoadOutput load_output (offset) -> _, [Base Range Component DestType Io];
        /// Reads an output of one of the patch's vertices.
        LoadPerVertexOutput load_per_vertex_output (vertex, offset) -> _, [Base Range Component DestType Io];
        /// Whether the invocation is a helper now.
        IsHelperInvocation is_helper_invocation () -> 1, [];
    }

    // Exchanges that keep a uniform value uniform.
    Convergent Sources {
        /// The change from one pixel to the next on its right.
        Ddx ddx (value: _) -> _, [];
        /// `ddx` within this row of the quad.
        DdxFine ddx_fine (value: _) -> _, [];
        /// `ddx` once for the quad.
        DdxCoarse ddx_coarse (value: _) -> _, [];
        /// The change from one pixel to the next below it.
        Ddy ddy (value: _) -> _, [];
        /// `ddy` within this column of the quad.
        DdyFine ddy_fine (value: _) -> _, [];
        /// `ddy` once for the quad.
        DdyCoarse ddy_coarse (value: _) -> _, [];
        /// The value in an invocation that all agree on.
        ReadInvocation read_invocation (value: _, invocation) -> _, [];
        /// The value in any invocation.
        Shuffle shuffle (value: _, invocation) -> _, [];
        /// The value in the invocation whose number differs by a mask.
        ShuffleXor shuffle_xor (value: _, mask) -> _, [];
        /// The value in a lower invocation.
        ShuffleUp shuffle_up (value: _, delta) -> _, [];
        /// The value in a higher invocation.
        ShuffleDown shuffle_down (value: _, delta) -> _, [];
        /// `shuffle_xor` by a uniform mask.
        ShuffleXorUniformIr3 shuffle_xor_uniform_ir3 (value: _, mask) -> _, [];
        /// `shuffle_up` by a uniform distance.
        ShuffleUpUniformIr3 shuffle_up_uniform_ir3 (value: _, delta) -> _, [];
        /// `shuffle_down` by a uniform distance.
        ShuffleDownUniformIr3 shuffle_down_uniform_ir3 (value: _, delta) -> _, [];
        /// The value in a higher invocation, wrapping within a cluster.
        Rotate rotate (value: _, delta) -> _, [ClusterSize];
        /// The value in one invocation of the quad.
        QuadBroadcast quad_broadcast (value: _, invocation) -> _, [];
        /// The value in the quad's other column.
        QuadSwapHorizontal quad_swap_horizontal (value: _) -> _, [];
        /// The value in the quad's other row.
        QuadSwapVertical quad_swap_vertical (value: _) -> _, [];
        /// The value in the quad's opposite corner.
        QuadSwapDiagonal quad_swap_diagonal (value: _) -> _, [];
        /// Whether the condition holds anywhere in the quad.
        QuadVoteAny quad_vote_any (condition) -> 1, [];
        /// Whether the condition holds throughout the quad.
        QuadVoteAll quad_vote_all (condition) -> 1, [];
    }

    // One answer for the wave.
    Convergent Uniform {
        /// Whether the condition holds in any active invocation.
        VoteAny vote_any (condition) -> 1, [];
        /// Whether the condition holds in every active invocation.
        VoteAll vote_all (condition) -> 1, [];
        /// Whether all active invocations have the same integer.
        VoteIeq vote_ieq (value: _) -> 1, [];
        /// Whether all active invocations have equal floats.
        VoteFeq vote_feq (value: _) -> 1, [];
        /// A bit for each active invocation in which the condition holds.
        Ballot ballot (condition) -> _, [];
        /// The number of the lowest active invocation.
        FirstInvocation first_invocation () -> 1, [];
        /// The number of the highest active invocation.
        LastInvocation last_invocation () -> 1, [];
        /// The value in the lowest active invocation.
        ReadFirstInvocation read_first_invocation (value: _) -> _, [];
        /// The value in the one invocation where the condition holds.
        ReadInvocationCondIr3 read_invocation_cond_ir3 (value: _, condition) -> _, [];
        /// The value in the highest active invocation.
        ReadGetlastIr3 read_getlast_ir3 (value: _) -> _, [];
        /// Combines the values of the wave, or of each cluster.
        Reduce reduce (value: _) -> _, [ReductionOp ClusterSize];
        /// Finishes a reduction from scans of eight invocations each.
        ReduceClustersIr3 reduce_clusters_ir3 (inclusive) -> 1, [ReductionOp];
    }

    // Another answer for each invocation.
    Convergent Divergent {
        /// True in the lowest active invocation alone.
        Elect elect () -> 1, [];
        /// True in just one active invocation.
        ElectAnyIr3 elect_any_ir3 () -> 1, [];
        /// Combines the values up to and including this invocation's.
        InclusiveScan inclusive_scan (value: _) -> _, [ReductionOp];
        /// Combines the values below this invocation's.
        ExclusiveScan exclusive_scan (value: _) -> _, [ReductionOp];
        /// Gives a cluster's upper half the last active value of its lower half.
        BrcstActiveIr3 brcst_active_ir3 (default, value) -> 1, [ClusterSize];
        /// Finishes an inclusive scan from scans of eight invocations each.
        InclusiveScanClustersIr3 inclusive_scan_clusters_ir3 (inclusive) -> 1, [ReductionOp];
        /// Finishes an exclusive scan from scans of eight invocations each.
        ExclusiveScanClustersIr3 exclusive_scan_clusters_ir3 (inclusive, exclusive) -> 1, [ReductionOp];
    }

    // Atomics, which give the value from before.
    Writes Divergent {
        /// Updates what a deref points to.
        DerefAtomic deref_atomic (deref: _, data) -> 1, [Access AtomicOp];
        /// Compares and swaps what a deref points to.
        DerefAtomicSwap deref_atomic_swap (deref: _, compare, data) -> 1, [Access AtomicOp];
        /// Updates a storage buffer.
        SsboAtomic ssbo_atomic (buffer: _, offset, data) -> 1, [Access AtomicOp OffsetShift];
        /// Compares and swaps in a storage buffer.
        SsboAtomicSwap ssbo_atomic_swap (buffer: _, offset, compare, data) -> 1,
            [Access AtomicOp OffsetShift];
        /// `ssbo_atomic` with the offset in elements too.
        SsboAtomicIr3 ssbo_atomic_ir3 (buffer, offset, data, element) -> 1, [Access AtomicOp OffsetShift];
        /// `ssbo_atomic_swap` with the offset in elements too.
        SsboAtomicSwapIr3 ssbo_atomic_swap_ir3 (buffer, offset, compare, data, element) -> 1,
            [Access AtomicOp OffsetShift];
        /// Updates workgroup memory.
        SharedAtomic shared_atomic (offset, data) -> 1, [Base AtomicOp];
        /// Compares and swaps in workgroup memory.
        SharedAtomicSwap shared_atomic_swap (offset, compare, data) -> 1, [Base AtomicOp];
        /// Updates memory at a 64-bit address.
        GlobalAtomic global_atomic (address, data) -> 1, [AtomicOp];
        /// Compares and swaps at a 64-bit address.
        GlobalAtomicSwap global_atomic_swap (address, compare, data) -> 1, [AtomicOp];
        /// `global_atomic` with the address in two words.
        GlobalAtomicIr3 global_atomic_ir3 (address: 2, data) -> 1, [Base AtomicOp];
        /// `global_atomic_swap` with the address in two words.
        GlobalAtomicSwapIr3 global_atomic_swap_ir3 (address: 2, compare, data) -> 1, [Base AtomicOp];
        /// Updates a texel of a bound image.
        ImageAtomic image_atomic (image: _, coord: _, sample, data) -> 1,
            [ImageDim ImageArray Format Access RangeBase AtomicOp];
        /// Updates a texel of a bindless image.
        BindlessImageAtomic bindless_image_atomic (image: _, coord: _, sample, data) -> 1,
            [ImageDim ImageArray Format Access AtomicOp];
        /// Updates a texel of an image variable.
        ImageDerefAtomic image_deref_atomic (image: _, coord: _, sample, data) -> 1,
            [ImageDim ImageArray Format Access AtomicOp];
        /// Compares and swaps a texel of a bound image.
        ImageAtomicSwap image_atomic_swap (image: _, coord: _, sample, compare, data) -> 1,
            [ImageDim ImageArray Format Access RangeBase AtomicOp];
        /// Compares and swaps a texel of a bindless image.
        BindlessImageAtomicSwap bindless_image_atomic_swap (image: _, coord: _, sample, compare, data) -> 1,
            [ImageDim ImageArray Format Access AtomicOp];
        /// Compares and swaps a texel of an image variable.
        ImageDerefAtomicSwap image_deref_atomic_swap (image: _, coord: _, sample, compare, data) -> 1,
            [ImageDim ImageArray Format Access AtomicOp];
    }

    // Stores and control.
    Writes Uniform {
        /// Writes an output.
        StoreOutput store_output (value: _, offset),
            [Base Range WriteMask Component SrcType Io GsStreams Xfb Xfb2];
        /// Writes an output of one of the patch's vertices.
        StorePerVertexOutput store_per_vertex_output (value: _, vertex, offset),
            [Base Range WriteMask Component SrcType Io];
        /// Writes what a deref points to.
        StoreDeref store_deref (deref: _, value: _), [WriteMask Access];
        /// Copies a whole value between derefs.
        CopyDeref copy_deref (to: _, from: _), [DstAccess SrcAccess];
        /// Writes a storage buffer at a byte offset.
        StoreSsbo store_ssbo (value: _, buffer: _, offset),
            [WriteMask Access AlignMul AlignOffset OffsetShift];
        /// `store_ssbo` with the offset in elements too.
        StoreSsboIr3 store_ssbo_ir3 (value: _, buffer, offset, element),
            [Base WriteMask Access AlignMul AlignOffset OffsetShift];
        /// Writes workgroup memory at a byte offset.
        StoreShared store_shared (value: _, offset), [Base Access WriteMask AlignMul AlignOffset];
        /// Leaves a value in local memory for the next stage.
        StoreSharedIr3 store_shared_ir3 (value: _, offset), [Base AlignMul AlignOffset];
        /// Writes private memory at a byte offset.
        StoreScratch store_scratch (value: _, offset), [AlignMul AlignOffset WriteMask];
        /// Writes memory at a 64-bit address.
        StoreGlobal store_global (value: _, address), [WriteMask Access AlignMul AlignOffset];
        /// Writes memory at an address plus an offset in words.
        StoreGlobalIr3 store_global_ir3 (value: _, address: _, offset), [Access AlignMul AlignOffset];
        /// Writes a texel of a bound image.
        ImageStore image_store (image: _, coord: _, sample, value: _, lod),
            [ImageDim ImageArray Format Access RangeBase SrcType];
        /// Writes a texel of a bindless image.
        BindlessImageStore bindless_image_store (image: _, coord: _, sample, value: _, lod),
            [ImageDim ImageArray Format Access SrcType];
        /// Writes a texel of an image variable.
        ImageDerefStore image_deref_store (image: _, coord: _, sample, value: _, lod),
            [ImageDim ImageArray Format Access SrcType];
        /// Writes a register.
        StoreReg store_reg (value: _, reg), [Base WriteMask LegacyFsat];
        /// Writes an element of a register array.
        StoreRegIndirect store_reg_indirect (value: _, reg, offset), [Base WriteMask LegacyFsat];
        /// Hands a value from the preamble to every invocation.
        StorePreamble store_preamble (value: _), [Base];
        /// Writes the const file; `base` counts words.
        StoreConstIr3 store_const_ir3 (value: _), [Base];
        /// Copies `range` vec4s of a uniform buffer to const word `base`.
        CopyUboToUniformIr3 copy_ubo_to_uniform_ir3 (buffer, offset), [Base Range];
        /// Copies memory to the const file.
        CopyGlobalToUniformIr3 copy_global_to_uniform_ir3 (address: 2), [Base RangeBase Range];
        /// Copies push constants to the const file.
        CopyPushConstToUniformIr3 copy_push_const_to_uniform_ir3 (offset), [Base Range];
        /// True in the one wave that runs the preamble.
        PreambleStartIr3 preamble_start_ir3 () -> 1, [];
        /// Ends the preamble, and lets the other waves go on.
        PreambleEndIr3 preamble_end_ir3 (), [];
        /// Warms the cache with a texture's and a sampler's descriptors.
        PrefetchSamIr3 prefetch_sam_ir3 (texture, sampler), [];
        /// Warms the cache with a texture's descriptor.
        PrefetchTexIr3 prefetch_tex_ir3 (texture), [];
        /// Warms the cache with a uniform buffer's descriptor.
        PrefetchUboIr3 prefetch_ubo_ir3 (buffer), [];
        /// Waits for other invocations, orders memory accesses, or both.
        Barrier barrier (), [ExecutionScope MemoryScope MemorySemantics MemoryModes];
        /// Discards the fragment and stops.
        Terminate terminate (), [];
        /// `terminate` where the condition holds.
        TerminateIf terminate_if (condition), [];
        /// Discards the fragment, but goes on as a helper.
        Demote demote (), [];
        /// `demote` where the condition holds.
        DemoteIf demote_if (condition), [];
        /// Emits the outputs as a vertex.
        EmitVertex emit_vertex (), [StreamId];
        /// Ends the current strip.
        EndPrimitive end_primitive (), [StreamId];
        /// `emit_vertex`, with the counts so far.
        EmitVertexWithCounter emit_vertex_with_counter (vertices, primitive_vertices), [StreamId];
        /// `end_primitive`, with the counts so far.
        EndPrimitiveWithCounter end_primitive_with_counter (vertices, primitive_vertices), [StreamId];
        /// Does nothing.
        Nop nop (), [];
    }
}
