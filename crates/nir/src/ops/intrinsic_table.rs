//! Every intrinsic: its documentation, name, sources, result, indices and families, grouped by effect and divergence.
//!
//! A source has one component unless its row gives a number; `_` stands for any number.

use super::intrinsic::{Dest, Divergence, Effect, IntrinsicInfo, Source, intrinsics, places, shape};
use super::{Family, Index, Role};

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
        /// The workgroup's number within the dispatch.
        LoadWorkgroupIndex load_workgroup_index () -> 1, [];
        /// The size of the dispatch, in invocations.
        LoadGlobalSize load_global_size () -> 3, [];
        /// The position of the dispatch's first invocation.
        LoadBaseGlobalInvocationId load_base_global_invocation_id () -> 3, [];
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
        LoadSubgroupIdShiftIr3 load_subgroup_id_shift_ir3 () -> 1, [] IR3;
        /// The number of vertices in an input patch.
        LoadPatchVerticesIn load_patch_vertices_in () -> 1, [];
        /// The most invocations that shade one fragment, with a fragment density map.
        LoadFragInvocationCount load_frag_invocation_count () -> 1, [];
        /// Whether alpha is turned into coverage: 0 or 1.
        LoadAlphaToCoverageEnableIr3 load_alpha_to_coverage_enable_ir3 () -> 1, [] IR3;
        /// The outer levels to use without a control shader.
        LoadTessLevelOuterDefault load_tess_level_outer_default () -> 4, [];
        /// The inner levels to use without a control shader.
        LoadTessLevelInnerDefault load_tess_level_inner_default () -> 2, [];
        /// The bytes between primitives in the earlier stage's output.
        LoadVsPrimitiveStrideIr3 load_vs_primitive_stride_ir3 () -> 1, [] IR3;
        /// The bytes between vertices in the earlier stage's output.
        LoadVsVertexStrideIr3 load_vs_vertex_stride_ir3 () -> 1, [] IR3;
        /// The words between patches in the control shader's output.
        LoadHsPatchStrideIr3 load_hs_patch_stride_ir3 () -> 1, [] IR3;
        /// The address of the tessellation factors.
        LoadTessFactorBaseIr3 load_tess_factor_base_ir3 () -> 2, [] IR3;
        /// The address of the control shader's output.
        LoadTessParamBaseIr3 load_tess_param_base_ir3 () -> 2, [] IR3;
        /// Where the earlier stage put a slot within a vertex.
        LoadPrimitiveLocationIr3 load_primitive_location_ir3 () -> 1, [DriverLocation] IR3;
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
        LoadGsHeaderIr3 load_gs_header_ir3 () -> 1, [] IR3;
        /// The packed primitive, vertex and invocation of a control stage.
        LoadTcsHeaderIr3 load_tcs_header_ir3 () -> 1, [] IR3;
        /// The patch's place in the tessellation buffers.
        LoadRelPatchIdIr3 load_rel_patch_id_ir3 () -> 1, [] IR3;
        /// The fragment's window position, depth and 1/w.
        LoadFragCoord load_frag_coord () -> 4, [];
        /// `load_frag_coord` before a fragment density map applies.
        LoadFragCoordUnscaledIr3 load_frag_coord_unscaled_ir3 () -> 4, [] IR3;
        /// The fragment's window position, as integers.
        LoadPixelCoord load_pixel_coord () -> 2, [];
        /// The size of the fragment in pixels, with a fragment density map.
        LoadFragSize load_frag_size () -> 2, [];
        /// The size of the fragment, as shading-rate flags.
        LoadFragShadingRate load_frag_shading_rate () -> 1, [];
        /// Whether the primitive faces the viewer.
        LoadFrontFace load_front_face () -> 1, [] BOOLEAN;
        /// 1.0 if the primitive faces the viewer, else -1.0.
        LoadFrontFaceFsign load_front_face_fsign () -> 1, [];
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
        /// `load_sample_pos` that does not force shading by sample.
        LoadSamplePosOrCenter load_sample_pos_or_center () -> 2, [];
        /// A given sample's position within the pixel.
        LoadSamplePosFromId load_sample_pos_from_id (Sample) -> 2, [];
        /// The samples that the fragment covers.
        LoadSampleMaskIn load_sample_mask_in () -> 1, [];
        /// Whether the invocation began as a helper for derivatives.
        LoadHelperInvocation load_helper_invocation () -> 1, [] BOOLEAN;
        /// 1/w at the pixel's centre.
        LoadPerspCenterRhwIr3 load_persp_center_rhw_ir3 () -> 1, [] IR3;
        /// Interpolation weights at the pixel's centre.
        LoadBarycentricPixel load_barycentric_pixel () -> 2, [InterpMode];
        /// Interpolation weights within the covered area.
        LoadBarycentricCentroid load_barycentric_centroid () -> 2, [InterpMode];
        /// Interpolation weights at the sample being shaded.
        LoadBarycentricSample load_barycentric_sample () -> 2, [InterpMode];
        /// Interpolation weights at a given sample.
        LoadBarycentricAtSample load_barycentric_at_sample (Sample) -> 2, [InterpMode];
        /// Interpolation weights at an offset from the centre.
        LoadBarycentricAtOffset load_barycentric_at_offset (Offset: 2) -> 2, [InterpMode];
        /// The invocation's position in its workgroup.
        LoadLocalInvocationId load_local_invocation_id () -> 3, [];
        /// The invocation's number within its workgroup.
        LoadLocalInvocationIndex load_local_invocation_index () -> 1, [];
        /// The invocation's position in the dispatch.
        LoadGlobalInvocationId load_global_invocation_id () -> 3, [];
        /// The invocation's number within the dispatch.
        LoadGlobalInvocationIndex load_global_invocation_index () -> 1, [];
        /// The invocation's number within its wave.
        LoadSubgroupInvocation load_subgroup_invocation () -> 1, [];
        /// A ballot of this invocation alone.
        LoadSubgroupEqMask load_subgroup_eq_mask () -> _, [] BALLOT;
        /// A ballot of this invocation and those above it.
        LoadSubgroupGeMask load_subgroup_ge_mask () -> _, [] BALLOT;
        /// A ballot of the invocations above this one.
        LoadSubgroupGtMask load_subgroup_gt_mask () -> _, [] BALLOT;
        /// A ballot of this invocation and those below it.
        LoadSubgroupLeMask load_subgroup_le_mask () -> _, [] BALLOT;
        /// A ballot of the invocations below this one.
        LoadSubgroupLtMask load_subgroup_lt_mask () -> _, [] BALLOT;
    }

    // Inputs. Offsets count slots.
    Pure Divergent {
        /// Reads an attribute or a flat varying.
        LoadInput load_input (Offset) -> _, [Base Range Component DestType Io] INPUT;
        /// Interpolates a varying.
        LoadInterpolatedInput load_interpolated_input (Barycentric: 2, Offset) -> _,
            [Base Component DestType Io] INPUT;
        /// Reads an input of one of the primitive's vertices.
        LoadPerVertexInput load_per_vertex_input (Vertex, Offset) -> _,
            [Base Range Component DestType Io] INPUT;
        /// Interpolates an input variable within the covered area.
        InterpDerefAtCentroid interp_deref_at_centroid (Deref: _) -> _, [];
        /// Interpolates an input variable at a sample.
        InterpDerefAtSample interp_deref_at_sample (Deref: _, Sample) -> _, [];
        /// Interpolates an input variable at an offset from the centre.
        InterpDerefAtOffset interp_deref_at_offset (Deref: _, Offset: 2) -> _, [];
        /// Reads an argument of the function.
        LoadParam load_param () -> _, [ParamIdx];
        /// Whether this invocation's bit is set in a ballot.
        InverseBallot inverse_ballot (Ballot: _) -> 1, [] BALLOT BOOLEAN;
        /// Counts a ballot's bits up to and including this invocation's.
        BallotBitCountInclusive ballot_bit_count_inclusive (Ballot: _) -> 1, [] BALLOT;
        /// Counts a ballot's bits below this invocation's.
        BallotBitCountExclusive ballot_bit_count_exclusive (Ballot: _) -> 1, [] BALLOT;
    }

    // Memory that cannot change, and descriptors.
    Pure Sources {
        /// Reads the default uniform block; offsets count words.
        LoadUniform load_uniform (Offset) -> _, [Base Range DestType];
        /// Reads a uniform buffer at a byte offset.
        LoadUbo load_ubo (Buffer: _, Offset) -> _, [Access AlignMul AlignOffset RangeBase Range] UBO;
        /// Reads a uniform buffer; offsets count 16 bytes.
        LoadUboVec4 load_ubo_vec4 (Buffer: _, Offset) -> _, [Access Base Component] UBO;
        /// Reads push constants at a byte offset.
        LoadPushConstant load_push_constant (Offset) -> _, [Base Range AlignMul AlignOffset];
        /// Reads the shader's constant data at a byte offset.
        LoadConstant load_constant (Offset) -> _, [Base Range Access AlignMul AlignOffset];
        /// Reads the const file; offsets count words.
        LoadConstIr3 load_const_ir3 (Offset) -> _, [Base] IR3;
        /// Reads a value that the preamble stored.
        LoadPreamble load_preamble () -> _, [Base];
        /// The size of a view's fragments, as floats; `range` counts the views.
        LoadFragSizeIr3 load_frag_size_ir3 (View) -> 2, [Range] IR3;
        /// What is added to a view's scaled fragment positions.
        LoadFragOffsetIr3 load_frag_offset_ir3 (View) -> 2, [Range] IR3;
        /// What a view's fragment positions are scaled by in tile memory.
        LoadGmemFragScaleIr3 load_gmem_frag_scale_ir3 (View) -> 2, [Range] IR3;
        /// What is then added to them.
        LoadGmemFragOffsetIr3 load_gmem_frag_offset_ir3 (View) -> 2, [Range] IR3;
        /// Whether a residency code says that all texels were resident.
        IsSparseTexelsResident is_sparse_texels_resident (Code) -> 1, [] BOOLEAN;
        /// A residency code that says resident only if both do.
        SparseResidencyCodeAnd sparse_residency_code_and (Code, Data) -> 1, [];
        /// Converts with a stated rounding, and may saturate.
        ConvertAluTypes convert_alu_types (Value: _) -> _, [SrcType DestType RoundingMode Saturate];
        /// Reads unchanging memory at a 64-bit address.
        LoadGlobalConstant load_global_constant (Address) -> _, [Access AlignMul AlignOffset];
        /// Names an entry of a descriptor set.
        BindlessResourceIr3 bindless_resource_ir3 (Index) -> 1, [DescSet] IR3;
        /// Names an element of a Vulkan binding.
        VulkanResourceIndex vulkan_resource_index (Element) -> _, [DescSet Binding DescType];
        /// Moves on to a later element of a binding.
        VulkanResourceReindex vulkan_resource_reindex (Resource: _, Step) -> _, [DescType];
        /// Turns a binding's element into a pointer to its buffer.
        LoadVulkanDescriptor load_vulkan_descriptor (Resource: _) -> _, [DescType];
        /// The size of a storage buffer in bytes, shifted right by `offset_shift`.
        GetSsboSize get_ssbo_size (Buffer: _) -> 1, [Access OffsetShift] SSBO;
        /// The size of a uniform buffer, in bytes.
        GetUboSize get_ubo_size (Buffer: _) -> 1, [Access] UBO;
        /// The length of a buffer's last, unsized array.
        DerefBufferArrayLength deref_buffer_array_length (Deref: _) -> 1, [Access];
        /// The size of a bound image.
        ImageSize image_size (Image: _, Lod) -> _, [ImageDim ImageArray Format Access RangeBase] IMAGE;
        /// The size of a bindless image.
        BindlessImageSize bindless_image_size (Image: _, Lod) -> _, [ImageDim ImageArray Format Access] IMAGE;
        /// The size of an image variable.
        ImageDerefSize image_deref_size (Image: _, Lod) -> _, [ImageDim ImageArray Format Access] IMAGE;
        /// The number of samples of a bound image.
        ImageSamples image_samples (Image: _) -> 1, [ImageDim ImageArray Format Access RangeBase] IMAGE;
        /// The number of samples of a bindless image.
        BindlessImageSamples bindless_image_samples (Image: _) -> 1,
            [ImageDim ImageArray Format Access] IMAGE;
        /// The number of samples of an image variable.
        ImageDerefSamples image_deref_samples (Image: _) -> 1, [ImageDim ImageArray Format Access] IMAGE;
        /// One bit of a ballot.
        BallotBitfieldExtract ballot_bitfield_extract (Ballot: _, Invocation) -> 1, [] BALLOT;
        /// Counts a ballot's bits.
        BallotBitCountReduce ballot_bit_count_reduce (Ballot: _) -> 1, [] BALLOT;
        /// The lowest invocation in a ballot.
        BallotFindLsb ballot_find_lsb (Ballot: _) -> 1, [] BALLOT;
        /// The highest invocation in a ballot.
        BallotFindMsb ballot_find_msb (Ballot: _) -> 1, [] BALLOT;
    }

    // Memory that can change.
    Reads Sources {
        /// Reads what a deref points to.
        LoadDeref load_deref (Deref: _) -> _, [Access];
        /// Reads a storage buffer at a byte offset.
        LoadSsbo load_ssbo (Buffer: _, Offset) -> _, [Access AlignMul AlignOffset OffsetShift] SSBO;
        /// `load_ssbo` with the offset in elements too.
        LoadSsboIr3 load_ssbo_ir3 (Buffer, Offset, Element) -> _,
            [Base Access AlignMul AlignOffset OffsetShift] SSBO IR3;
        /// Reads workgroup memory at a byte offset.
        LoadShared load_shared (Offset) -> _, [Base Access AlignMul AlignOffset];
        /// Reads what the earlier stage left in local memory.
        LoadSharedIr3 load_shared_ir3 (Offset) -> _, [Base AlignMul AlignOffset] IR3;
        /// Reads memory at a 64-bit address.
        LoadGlobal load_global (Address) -> _, [Access AlignMul AlignOffset];
        /// Reads memory at an address plus an offset in words.
        LoadGlobalIr3 load_global_ir3 (Address: _, Offset) -> _,
            [Access AlignMul AlignOffset RangeBase Range] IR3;
        /// Reads a texel of a bound image.
        ImageLoad image_load (Image: _, Coord: _, Sample, Lod) -> _,
            [ImageDim ImageArray Format Access RangeBase DestType] IMAGE;
        /// Reads a texel of a bindless image.
        BindlessImageLoad bindless_image_load (Image: _, Coord: _, Sample, Lod) -> _,
            [ImageDim ImageArray Format Access DestType] IMAGE;
        /// `image_load`, with a residency code as the last component.
        ImageSparseLoad image_sparse_load (Image: _, Coord: _, Sample, Lod) -> _,
            [ImageDim ImageArray Format Access RangeBase DestType] IMAGE;
        /// `bindless_image_load`, with a residency code as the last component.
        BindlessImageSparseLoad bindless_image_sparse_load (Image: _, Coord: _, Sample, Lod) -> _,
            [ImageDim ImageArray Format Access DestType] IMAGE;
        /// `image_deref_load`, with a residency code as the last component.
        ImageDerefSparseLoad image_deref_sparse_load (Image: _, Coord: _, Sample, Lod) -> _,
            [ImageDim ImageArray Format Access DestType] IMAGE;
        /// Reads a texel of an image variable.
        ImageDerefLoad image_deref_load (Image: _, Coord: _, Sample, Lod) -> _,
            [ImageDim ImageArray Format Access DestType] IMAGE;
        /// Declares a register, or an array of them.
        DeclReg decl_reg () -> 1, [NumComponents NumArrayElems BitSize Divergent];
        /// Reads a register.
        LoadReg load_reg (Reg) -> _, [Base LegacyFabs LegacyFneg];
        /// Reads an element of a register array.
        LoadRegIndirect load_reg_indirect (Reg, Offset) -> _, [Base LegacyFabs LegacyFneg];
    }

    // State of one invocation.
    Reads Divergent {
        /// Reads private memory at a byte offset.
        LoadScratch load_scratch (Offset) -> _, [AlignMul AlignOffset];
        /// Reads an output back, or the framebuffer.
        LoadOutput load_output (Offset) -> _, [Base Range Component DestType Io];
        /// Reads an output of one of the patch's vertices.
        LoadPerVertexOutput load_per_vertex_output (Vertex, Offset) -> _, [Base Range Component DestType Io];
        /// Whether the invocation is a helper now.
        IsHelperInvocation is_helper_invocation () -> 1, [] BOOLEAN;
    }

    // Exchanges that keep a uniform value uniform.
    Convergent Sources {
        /// The change from one pixel to the next on its right.
        Ddx ddx (Value: _) -> _, [] DERIVATIVE;
        /// `ddx` within this row of the quad.
        DdxFine ddx_fine (Value: _) -> _, [] DERIVATIVE;
        /// `ddx` once for the quad.
        DdxCoarse ddx_coarse (Value: _) -> _, [] DERIVATIVE;
        /// The change from one pixel to the next below it.
        Ddy ddy (Value: _) -> _, [] DERIVATIVE;
        /// `ddy` within this column of the quad.
        DdyFine ddy_fine (Value: _) -> _, [] DERIVATIVE;
        /// `ddy` once for the quad.
        DdyCoarse ddy_coarse (Value: _) -> _, [] DERIVATIVE;
        /// The value in an invocation that all agree on.
        ReadInvocation read_invocation (Value: _, Invocation) -> _, [];
        /// The value in any invocation.
        Shuffle shuffle (Value: _, Invocation) -> _, [];
        /// The value in the invocation whose number differs by a mask.
        ShuffleXor shuffle_xor (Value: _, Mask) -> _, [];
        /// The value in a lower invocation.
        ShuffleUp shuffle_up (Value: _, Delta) -> _, [];
        /// The value in a higher invocation.
        ShuffleDown shuffle_down (Value: _, Delta) -> _, [];
        /// `shuffle_xor` by a uniform mask.
        ShuffleXorUniformIr3 shuffle_xor_uniform_ir3 (Value: _, Mask) -> _, [] IR3;
        /// `shuffle_up` by a uniform distance.
        ShuffleUpUniformIr3 shuffle_up_uniform_ir3 (Value: _, Delta) -> _, [] IR3;
        /// `shuffle_down` by a uniform distance.
        ShuffleDownUniformIr3 shuffle_down_uniform_ir3 (Value: _, Delta) -> _, [] IR3;
        /// The value in a higher invocation, wrapping within a cluster.
        Rotate rotate (Value: _, Delta) -> _, [ClusterSize];
        /// The value in one invocation of the quad.
        QuadBroadcast quad_broadcast (Value: _, Invocation) -> _, [];
        /// The value in the quad's other column.
        QuadSwapHorizontal quad_swap_horizontal (Value: _) -> _, [];
        /// The value in the quad's other row.
        QuadSwapVertical quad_swap_vertical (Value: _) -> _, [];
        /// The value in the quad's opposite corner.
        QuadSwapDiagonal quad_swap_diagonal (Value: _) -> _, [];
        /// Whether the condition holds anywhere in the quad.
        QuadVoteAny quad_vote_any (Condition) -> 1, [] BOOLEAN;
        /// Whether the condition holds throughout the quad.
        QuadVoteAll quad_vote_all (Condition) -> 1, [] BOOLEAN;
    }

    // One answer for the wave.
    Convergent Uniform {
        /// Whether the condition holds in any active invocation.
        VoteAny vote_any (Condition) -> 1, [] BOOLEAN;
        /// Whether the condition holds in every active invocation.
        VoteAll vote_all (Condition) -> 1, [] BOOLEAN;
        /// Whether all active invocations have the same integer.
        VoteIeq vote_ieq (Value: _) -> 1, [] BOOLEAN;
        /// Whether all active invocations have equal floats.
        VoteFeq vote_feq (Value: _) -> 1, [] BOOLEAN;
        /// A bit for each active invocation in which the condition holds.
        Ballot ballot (Condition) -> _, [];
        /// The number of the lowest active invocation.
        FirstInvocation first_invocation () -> 1, [];
        /// The number of the highest active invocation.
        LastInvocation last_invocation () -> 1, [];
        /// The value in the lowest active invocation.
        ReadFirstInvocation read_first_invocation (Value: _) -> _, [];
        /// The value in the one invocation where the condition holds.
        ReadInvocationCondIr3 read_invocation_cond_ir3 (Value: _, Condition) -> _, [] IR3;
        /// The value in the highest active invocation.
        ReadGetlastIr3 read_getlast_ir3 (Value: _) -> _, [] IR3;
        /// Combines the values of the wave, or of each cluster.
        Reduce reduce (Value: _) -> _, [ReductionOp ClusterSize] SCAN;
        /// Finishes a reduction from scans of eight invocations each.
        ReduceClustersIr3 reduce_clusters_ir3 (Inclusive) -> 1, [ReductionOp] SCAN IR3;
    }

    // Another answer for each invocation.
    Convergent Divergent {
        /// True in the lowest active invocation alone.
        Elect elect () -> 1, [] BOOLEAN;
        /// True in just one active invocation.
        ElectAnyIr3 elect_any_ir3 () -> 1, [] BOOLEAN IR3;
        /// Combines the values up to and including this invocation's.
        InclusiveScan inclusive_scan (Value: _) -> _, [ReductionOp] SCAN;
        /// Combines the values below this invocation's.
        ExclusiveScan exclusive_scan (Value: _) -> _, [ReductionOp] SCAN;
        /// Gives a cluster's upper half the last active value of its lower half.
        BrcstActiveIr3 brcst_active_ir3 (Default, Value) -> 1, [ClusterSize] IR3;
        /// Finishes an inclusive scan from scans of eight invocations each.
        InclusiveScanClustersIr3 inclusive_scan_clusters_ir3 (Inclusive) -> 1, [ReductionOp] SCAN IR3;
        /// Finishes an exclusive scan from scans of eight invocations each.
        ExclusiveScanClustersIr3 exclusive_scan_clusters_ir3 (Inclusive, Exclusive) -> 1,
            [ReductionOp] SCAN IR3;
    }

    // Atomics, which give the value from before.
    Writes Divergent {
        /// Updates what a deref points to.
        DerefAtomic deref_atomic (Deref: _, Data) -> 1, [Access AtomicOp] ATOMIC;
        /// Compares and swaps what a deref points to.
        DerefAtomicSwap deref_atomic_swap (Deref: _, Compare, Data) -> 1, [Access AtomicOp] ATOMIC;
        /// Updates a storage buffer.
        SsboAtomic ssbo_atomic (Buffer: _, Offset, Data) -> 1, [Access AtomicOp OffsetShift] SSBO ATOMIC;
        /// Compares and swaps in a storage buffer.
        SsboAtomicSwap ssbo_atomic_swap (Buffer: _, Offset, Compare, Data) -> 1,
            [Access AtomicOp OffsetShift] SSBO ATOMIC;
        /// `ssbo_atomic` with the offset in elements too.
        SsboAtomicIr3 ssbo_atomic_ir3 (Buffer, Offset, Data, Element) -> 1,
            [Access AtomicOp OffsetShift] SSBO ATOMIC IR3;
        /// `ssbo_atomic_swap` with the offset in elements too.
        SsboAtomicSwapIr3 ssbo_atomic_swap_ir3 (Buffer, Offset, Compare, Data, Element) -> 1,
            [Access AtomicOp OffsetShift] SSBO ATOMIC IR3;
        /// Updates workgroup memory.
        SharedAtomic shared_atomic (Offset, Data) -> 1, [Base AtomicOp] ATOMIC;
        /// Compares and swaps in workgroup memory.
        SharedAtomicSwap shared_atomic_swap (Offset, Compare, Data) -> 1, [Base AtomicOp] ATOMIC;
        /// Updates memory at a 64-bit address.
        GlobalAtomic global_atomic (Address, Data) -> 1, [AtomicOp] ATOMIC;
        /// Compares and swaps at a 64-bit address.
        GlobalAtomicSwap global_atomic_swap (Address, Compare, Data) -> 1, [AtomicOp] ATOMIC;
        /// `global_atomic` with the address in two words.
        GlobalAtomicIr3 global_atomic_ir3 (Address: 2, Data) -> 1, [Base AtomicOp] ATOMIC IR3;
        /// `global_atomic_swap` with the address in two words.
        GlobalAtomicSwapIr3 global_atomic_swap_ir3 (Address: 2, Compare, Data) -> 1,
            [Base AtomicOp] ATOMIC IR3;
        /// Updates a texel of a bound image.
        ImageAtomic image_atomic (Image: _, Coord: _, Sample, Data) -> 1,
            [ImageDim ImageArray Format Access RangeBase AtomicOp] IMAGE ATOMIC;
        /// Updates a texel of a bindless image.
        BindlessImageAtomic bindless_image_atomic (Image: _, Coord: _, Sample, Data) -> 1,
            [ImageDim ImageArray Format Access AtomicOp] IMAGE ATOMIC;
        /// Updates a texel of an image variable.
        ImageDerefAtomic image_deref_atomic (Image: _, Coord: _, Sample, Data) -> 1,
            [ImageDim ImageArray Format Access AtomicOp] IMAGE ATOMIC;
        /// Compares and swaps a texel of a bound image.
        ImageAtomicSwap image_atomic_swap (Image: _, Coord: _, Sample, Compare, Data) -> 1,
            [ImageDim ImageArray Format Access RangeBase AtomicOp] IMAGE ATOMIC;
        /// Compares and swaps a texel of a bindless image.
        BindlessImageAtomicSwap bindless_image_atomic_swap (Image: _, Coord: _, Sample, Compare, Data) -> 1,
            [ImageDim ImageArray Format Access AtomicOp] IMAGE ATOMIC;
        /// Compares and swaps a texel of an image variable.
        ImageDerefAtomicSwap image_deref_atomic_swap (Image: _, Coord: _, Sample, Compare, Data) -> 1,
            [ImageDim ImageArray Format Access AtomicOp] IMAGE ATOMIC;
    }

    // Stores and control.
    Writes Uniform {
        /// Writes an output.
        StoreOutput store_output (Value: _, Offset),
            [Base Range WriteMask Component SrcType Io GsStreams Xfb Xfb2];
        /// Writes an output of one of the patch's vertices.
        StorePerVertexOutput store_per_vertex_output (Value: _, Vertex, Offset),
            [Base Range WriteMask Component SrcType Io];
        /// Writes an output for one view.
        StorePerViewOutput store_per_view_output (Value: _, View, Offset),
            [Base Range WriteMask Component SrcType Io];
        /// Writes what a deref points to.
        StoreDeref store_deref (Deref: _, Value: _), [WriteMask Access];
        /// Copies a whole value between derefs.
        CopyDeref copy_deref (To: _, From: _), [DstAccess SrcAccess];
        /// Writes a storage buffer at a byte offset.
        StoreSsbo store_ssbo (Value: _, Buffer: _, Offset),
            [WriteMask Access AlignMul AlignOffset OffsetShift] SSBO;
        /// `store_ssbo` with the offset in elements too.
        StoreSsboIr3 store_ssbo_ir3 (Value: _, Buffer, Offset, Element),
            [Base WriteMask Access AlignMul AlignOffset OffsetShift] SSBO IR3;
        /// Writes workgroup memory at a byte offset.
        StoreShared store_shared (Value: _, Offset), [Base Access WriteMask AlignMul AlignOffset];
        /// Leaves a value in local memory for the next stage.
        StoreSharedIr3 store_shared_ir3 (Value: _, Offset), [Base AlignMul AlignOffset] IR3;
        /// Writes private memory at a byte offset.
        StoreScratch store_scratch (Value: _, Offset), [AlignMul AlignOffset WriteMask];
        /// Writes memory at a 64-bit address.
        StoreGlobal store_global (Value: _, Address), [WriteMask Access AlignMul AlignOffset];
        /// Writes memory at an address plus an offset in words.
        StoreGlobalIr3 store_global_ir3 (Value: _, Address: _, Offset), [Access AlignMul AlignOffset] IR3;
        /// Writes a texel of a bound image.
        ImageStore image_store (Image: _, Coord: _, Sample, Value: _, Lod),
            [ImageDim ImageArray Format Access RangeBase SrcType] IMAGE;
        /// Writes a texel of a bindless image.
        BindlessImageStore bindless_image_store (Image: _, Coord: _, Sample, Value: _, Lod),
            [ImageDim ImageArray Format Access SrcType] IMAGE;
        /// Writes a texel of an image variable.
        ImageDerefStore image_deref_store (Image: _, Coord: _, Sample, Value: _, Lod),
            [ImageDim ImageArray Format Access SrcType] IMAGE;
        /// Writes a register.
        StoreReg store_reg (Value: _, Reg), [Base WriteMask LegacyFsat];
        /// Writes an element of a register array.
        StoreRegIndirect store_reg_indirect (Value: _, Reg, Offset), [Base WriteMask LegacyFsat];
        /// Hands a value from the preamble to every invocation.
        StorePreamble store_preamble (Value: _), [Base];
        /// Writes the const file; `base` counts words.
        StoreConstIr3 store_const_ir3 (Value: _), [Base] IR3;
        /// Copies `range` vec4s of a uniform buffer to const word `base`.
        CopyUboToUniformIr3 copy_ubo_to_uniform_ir3 (Buffer, Offset), [Base Range] UBO IR3;
        /// Copies memory to the const file.
        CopyGlobalToUniformIr3 copy_global_to_uniform_ir3 (Address: 2), [Base RangeBase Range] IR3;
        /// Copies push constants to the const file.
        CopyPushConstToUniformIr3 copy_push_const_to_uniform_ir3 (Offset), [Base Range] IR3;
        /// True in the one wave that runs the preamble.
        PreambleStartIr3 preamble_start_ir3 () -> 1, [] BOOLEAN IR3;
        /// Ends the preamble, and lets the other waves go on.
        PreambleEndIr3 preamble_end_ir3 (), [] IR3;
        /// Warms the cache with a texture's and a sampler's descriptors.
        PrefetchSamIr3 prefetch_sam_ir3 (Texture, Sampler), [] IR3;
        /// Warms the cache with a texture's descriptor.
        PrefetchTexIr3 prefetch_tex_ir3 (Texture), [] IR3;
        /// Warms the cache with a uniform buffer's descriptor.
        PrefetchUboIr3 prefetch_ubo_ir3 (Buffer), [] UBO IR3;
        /// Waits for other invocations, orders memory accesses, or both.
        Barrier barrier (), [ExecutionScope MemoryScope MemorySemantics MemoryModes];
        /// Discards the fragment and stops.
        Terminate terminate (), [] KILL;
        /// `terminate` where the condition holds.
        TerminateIf terminate_if (Condition), [] KILL;
        /// Discards the fragment, but goes on as a helper.
        Demote demote (), [] KILL;
        /// `demote` where the condition holds.
        DemoteIf demote_if (Condition), [] KILL;
        /// Emits the outputs as a vertex.
        EmitVertex emit_vertex (), [StreamId];
        /// Ends the current strip.
        EndPrimitive end_primitive (), [StreamId];
        /// `emit_vertex`, with the counts so far.
        EmitVertexWithCounter emit_vertex_with_counter (Vertices, PrimitiveVertices), [StreamId];
        /// `end_primitive`, with the counts so far.
        EndPrimitiveWithCounter end_primitive_with_counter (Vertices, PrimitiveVertices), [StreamId];
        /// Keeps a value from being dropped, and does nothing else.
        Use use (Value: _), [];
        /// Reads a counter that runs all the time; the low word is first.
        ShaderClock shader_clock () -> _, [MemoryScope];
        /// Does nothing.
        Nop nop (), [];
    }
}
