//! The GPUs, as rows of named capabilities.

use std::fmt;

use crate::MachineModel;

/// A family of instruction encodings. Everything but the encoding table asks for a capability instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    A3xx,
    A4xx,
    A5xx,
    A6xx,
    A7xx,
}

/// The instruction that reads a varying without interpolating it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlatVaryings {
    Bary,
    Ldlv,
    FlatB,
}

/// How shaders reach SSBOs and images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// They cannot.
    None,
    /// `ldgb` and `stgb`, whose byte operand is an address.
    ByAddress,
    /// `ldgb` and `stgb`, whose byte operand is an offset and a zero.
    ByOffset,
    /// `ldib.b` and `stib.b`.
    ByDescriptor,
}

/// What one GPU can do. Register and const counts are in vec4s.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gpu {
    pub name: &'static str,
    pub generation: Generation,
    /// The estimates of its latencies.
    pub model: &'static MachineModel,

    /// Registers per fiber that one pair of single waves could use.
    pub register_file: u32,
    /// Half registers are the halves of the full ones, not a file of their own.
    pub merged_regs: bool,
    /// Fibers in a single wave; a double wave has twice as many.
    pub wave_size: u32,
    pub has_double_waves: bool,
    pub max_waves: u32,
    /// Waves are handed out in multiples of this.
    pub wave_granularity: u32,
    /// Compute shaders take the double wave whenever it fits, not only when they must.
    pub prefers_double_compute_wave: bool,
    /// The most places at which the fibers of one wave can be parked.
    pub branch_stack: u32,
    /// The entries that all waves share for that.
    pub branch_stack_pool: u32,
    pub workgroup_memory_bytes: u32,
    /// The most fibers in a workgroup whose size the shader leaves open.
    pub max_variable_workgroup_fibers: u32,
    pub descriptor_sets: u32,
    pub predicates: u32,
    pub pointer_bits: u32,
    /// Booleans live in half registers.
    pub half_bools: bool,

    pub graphics_consts: u32,
    pub compute_consts: u32,
    /// The limit of a stage under `safe_constlen`.
    pub safe_consts: u32,
    pub const_upload_unit: u32,
    /// `constlen` is a multiple of this.
    pub constlen_unit: u32,
    pub min_vertex_constlen: u32,
    pub min_fragment_constlen: u32,
    /// Compute consts and workgroup memory come out of one pool.
    pub compute_consts_share_memory: bool,
    /// Code is padded to a multiple of this many instructions.
    pub code_alignment: u32,

    /// Slots between an ALU result and an ALU reader of the same width.
    pub alu_delay: u32,
    /// Slots between an ALU result and any other reader.
    pub non_alu_delay: u32,
    /// How many slots late `mad` and `madsh` read their third source.
    pub mad_src3_late: u32,
    /// Mesa 25.0 takes that to hold for all of cat3 here, so the checks accept it. Later versions do not rely on it.
    pub reads_every_third_source_late: bool,

    pub flat_varyings: FlatVaryings,
    pub storage: Storage,
    /// A varying's location is four times its driver location, not packed.
    pub has_fixed_varying_locations: bool,
    /// `VERTEX_ID` includes the base vertex.
    pub has_vertex_id_with_base: bool,
    /// The sampler rounds a float array layer. Elsewhere it truncates, and the shader adds 0.5.
    pub rounds_array_layers: bool,
    /// Queries give one less than the number of levels and of layers.
    pub counts_one_short: bool,
    /// `isaml` takes the coordinates of level 0, whichever level it reads.
    pub fetches_by_base_level: bool,
    /// Images take the slots after the SSBOs, and those that are sampled the slots after the textures too.
    pub images_share_slots: bool,
    /// The bytes that one unit of an SSBO's size stands for, under GL.
    pub gl_ssbo_size_unit: u32,
    /// Likewise under Vulkan, whose driver describes SSBOs by their smallest element.
    pub vulkan_ssbo_size_unit: u32,
    /// `ldg`, `stg` and `atomic.g` on any address.
    pub has_global_memory: bool,
    /// Votes, ballots, broadcasts and scans.
    pub has_subgroups: bool,
    /// The workgroup's id is in shared registers, not among the driver's parameters.
    pub has_workgroup_id_registers: bool,
    /// A vertex shader's driver parameters cannot start at `c0`, which to their upload means that there are none.
    pub driver_params_avoid_c0: bool,
    /// A shader that reads varyings hangs unless it releases them with `(ei)`.
    pub needs_varying_release: bool,
    pub has_isamm: bool,
    /// `.clp` on a sample.
    pub has_lod_clamp: bool,
    /// `.rck` on a sample or an image load.
    pub has_sparse_residency: bool,
    /// `INSTANCE_ID` includes the base instance.
    pub has_instance_id_with_base: bool,
    /// Gathers ignore the texture's swizzle, and sRGB ASTC textures convert their alpha too.
    pub needs_sampler_workarounds: bool,
    /// Clip distances need no help from the fragment shader.
    pub has_clip_distances: bool,
    /// Centroid and sample barycentrics are supplied without multisampling too.
    pub has_single_sample_barycentrics: bool,
    /// An ALU result may have the other width than the sources.
    pub has_converting_alu: bool,
    pub has_compute: bool,

    pub has_shared_regs: bool,
    pub has_swz: bool,
    pub has_16bit_alu: bool,
    pub has_private_memory: bool,
    /// `shlg`, `shrg`, `shlm`, `shrm` and `andg`.
    pub has_shift_logic: bool,
    /// `cbits.b` counts a full register, not only a half.
    pub has_full_cbits: bool,

    pub has_preamble: bool,
    /// A binning pass gets its inputs in the registers where its main variant has them.
    pub binning_shares_inputs: bool,
    pub has_predication: bool,
    /// `braa` and `brao`.
    pub has_two_predicate_branches: bool,
    /// `bany` and `ball`.
    pub has_wave_branches: bool,
    /// `and.b`, `or.b`, `xor.b` and `not.b` can write a predicate.
    pub has_bitwise_predicates: bool,
    /// `(nopN)` on cat2 and cat3.
    pub has_nop_flag: bool,
    pub has_relative_cat2: bool,
    /// `c<a0.x + 0>` goes wrong as the third source of cat3.
    pub misreads_relative_src3: bool,
    /// Mesa repeats `bary.f` here. Older drivers did so on a3xx too, so the checks accept it everywhere.
    pub has_repeated_bary: bool,
    pub has_ldc: bool,
    pub has_bindless: bool,
    /// A few const words are common to all stages, for the push constants.
    pub has_shared_push_consts: bool,
    pub has_shfl: bool,
    /// `(eq)`, which stops helper fibers.
    pub has_helper_stop: bool,
    pub has_tex_prefetch: bool,
    pub has_tessellation: bool,
    pub has_geometry: bool,
    /// Outside fragment and compute shaders, `samgq` is issued as `samgp0` to `samgp3`.
    pub needs_split_samgq: bool,
    /// A fence on workgroup memory needs `.l`.
    pub needs_local_fence: bool,

    pub has_scalar_alu: bool,
    pub has_isam_v: bool,
    pub has_ssbo_imm_offsets: bool,
    pub has_getfiberid: bool,
    /// `brcst.active` and `getlast`.
    pub has_cluster_broadcast: bool,
    pub has_sad: bool,
    pub has_dp2acc: bool,
    pub has_dp4acc: bool,
    pub has_16bit_storage: bool,
    pub has_movs: bool,
    /// `(neg)` on `sel.b16` and `sel.b32`.
    pub has_sel_neg: bool,
    /// A vertex shader hands its outputs to a control shader with `stl`, not `stlw`.
    pub has_tess_in_workgroup_memory: bool,
    pub needs_nops_after_prede: bool,
    /// The second of a `predt`/`predf` pair is followed by nops.
    pub needs_nops_between_arms: bool,

    pub has_early_preamble: bool,
    /// An early preamble sets `a1.x` with `mova1.u`, which `(ss)` awaits.
    pub needs_uniform_mova: bool,
    pub has_alias_tex: bool,
    /// `stsc`: the preamble loads the push constants.
    pub has_stsc: bool,
    pub has_ccinv: bool,
    /// `up0`.
    pub has_scalar_predicates: bool,
    /// `ldg.a` and `stg.a` add plain bytes, with no shifts.
    pub has_byte_indexed_global: bool,
    /// With `a1.x`, a bindless sample names its texture in the instruction and its sampler in `a1.x`.
    pub has_sampler_in_a1: bool,
    pub has_64bit_atomics: bool,
    pub has_ray_intersection: bool,
    pub has_alias_rt: bool,
    /// A half register can be moved straight to a half shared one.
    pub has_half_shared_moves: bool,
    pub has_8bit_storage: bool,
    /// `dp4acc` can take two signed vectors, and saturates when unsigned.
    pub has_signed_dp4acc: bool,
    /// Driver consts are UBOs that the preamble loads, and no `@const` table is uploaded.
    pub loads_consts_by_preamble: bool,

    /// A shader that reads the shading rate must list the sample mask as an input.
    pub needs_sample_mask_with_shading_rate: bool,
    pub needs_doubled_stsc: bool,
    /// A compute shader ends with `lock`, `unlock`.
    pub needs_closing_lock: bool,
    /// `(jp)` does nothing on `end`, so it goes on a `nop` before it.
    pub needs_jp_before_end: bool,
}

impl Gpu {
    pub const A306: Gpu = Gpu {
        name: "a306",
        generation: Generation::A3xx,
        model: &MachineModel::A6XX,
        register_file: 96,
        merged_regs: false,
        wave_size: 8,
        has_double_waves: true,
        max_waves: 16,
        wave_granularity: 2,
        prefers_double_compute_wave: false,
        branch_stack: 64,
        branch_stack_pool: 256,
        workgroup_memory_bytes: 32 * 1024,
        max_variable_workgroup_fibers: 1024,
        descriptor_sets: 0,
        predicates: 1,
        pointer_bits: 32,
        half_bools: false,
        graphics_consts: 512,
        compute_consts: 512,
        safe_consts: 256,
        const_upload_unit: 8,
        constlen_unit: 1,
        min_vertex_constlen: 0,
        min_fragment_constlen: 0,
        compute_consts_share_memory: false,
        code_alignment: 4,
        alu_delay: 3,
        non_alu_delay: 6,
        mad_src3_late: 2,
        reads_every_third_source_late: false,
        flat_varyings: FlatVaryings::Bary,
        storage: Storage::None,
        has_fixed_varying_locations: false,
        has_vertex_id_with_base: false,
        rounds_array_layers: true,
        counts_one_short: true,
        fetches_by_base_level: true,
        images_share_slots: true,
        gl_ssbo_size_unit: 4,
        vulkan_ssbo_size_unit: 4,
        has_global_memory: false,
        has_subgroups: false,
        has_workgroup_id_registers: false,
        driver_params_avoid_c0: false,
        needs_varying_release: true,
        has_isamm: false,
        needs_sampler_workarounds: false,
        has_clip_distances: false,
        has_single_sample_barycentrics: false,
        has_converting_alu: true,
        has_compute: false,
        has_shared_regs: false,
        has_swz: false,
        has_16bit_alu: false,
        has_private_memory: false,
        has_shift_logic: false,
        has_full_cbits: true,
        has_preamble: false,
        binning_shares_inputs: false,
        has_predication: false,
        has_two_predicate_branches: false,
        has_wave_branches: false,
        has_bitwise_predicates: false,
        has_nop_flag: false,
        has_relative_cat2: false,
        misreads_relative_src3: true,
        has_repeated_bary: false,
        has_ldc: false,
        has_bindless: false,
        has_shared_push_consts: false,
        has_shfl: false,
        has_lod_clamp: false,
        has_sparse_residency: false,
        has_instance_id_with_base: false,
        has_helper_stop: false,
        has_tex_prefetch: false,
        has_tessellation: false,
        has_geometry: false,
        needs_split_samgq: false,
        needs_local_fence: true,
        has_scalar_alu: false,
        has_isam_v: false,
        has_ssbo_imm_offsets: false,
        has_getfiberid: false,
        has_cluster_broadcast: false,
        has_sad: false,
        has_dp2acc: false,
        has_dp4acc: false,
        has_16bit_storage: false,
        has_movs: false,
        has_sel_neg: false,
        has_tess_in_workgroup_memory: false,
        needs_nops_after_prede: false,
        needs_nops_between_arms: false,
        has_early_preamble: false,
        needs_uniform_mova: false,
        has_alias_tex: false,
        has_stsc: false,
        has_ccinv: false,
        has_scalar_predicates: false,
        has_byte_indexed_global: false,
        has_sampler_in_a1: false,
        has_64bit_atomics: false,
        has_ray_intersection: false,
        has_alias_rt: false,
        has_half_shared_moves: false,
        has_8bit_storage: false,
        has_signed_dp4acc: false,
        loads_consts_by_preamble: false,
        needs_sample_mask_with_shading_rate: false,
        needs_doubled_stsc: false,
        needs_closing_lock: false,
        needs_jp_before_end: false,
    };

    pub const A330: Gpu = Gpu { name: "a330", ..Gpu::A306 };

    pub const A420: Gpu = Gpu {
        name: "a420",
        generation: Generation::A4xx,
        register_file: 48,
        wave_size: 32,
        const_upload_unit: 4,
        constlen_unit: 4,
        code_alignment: 16,
        flat_varyings: FlatVaryings::Ldlv,
        storage: Storage::ByAddress,
        rounds_array_layers: false,
        counts_one_short: false,
        fetches_by_base_level: false,
        has_isamm: true,
        needs_sampler_workarounds: true,
        has_converting_alu: false,
        has_compute: true,
        ..Gpu::A306
    };

    pub const A530: Gpu = Gpu {
        name: "a530",
        needs_sampler_workarounds: false,
        generation: Generation::A5xx,
        pointer_bits: 64,
        half_bools: true,
        storage: Storage::ByOffset,
        has_converting_alu: true,
        has_shared_regs: true,
        has_half_shared_moves: true,
        has_workgroup_id_registers: true,
        needs_varying_release: false,
        gl_ssbo_size_unit: 1,
        vulkan_ssbo_size_unit: 1,
        has_swz: true,
        has_16bit_alu: true,
        has_private_memory: true,
        has_shift_logic: true,
        has_full_cbits: false,
        needs_jp_before_end: true,
        ..Gpu::A420
    };

    pub const A618: Gpu = Gpu { name: "a618", ..Gpu::A630 };

    pub const A630: Gpu = Gpu {
        name: "a630",
        has_clip_distances: true,
        has_single_sample_barycentrics: true,
        generation: Generation::A6xx,
        register_file: 96,
        merged_regs: true,
        wave_size: 64,
        prefers_double_compute_wave: true,
        descriptor_sets: 5,
        predicates: 4,
        compute_consts: 256,
        safe_consts: 100,
        min_vertex_constlen: 8,
        flat_varyings: FlatVaryings::FlatB,
        storage: Storage::ByDescriptor,
        has_fixed_varying_locations: true,
        has_vertex_id_with_base: true,
        has_preamble: true,
        binning_shares_inputs: true,
        has_predication: true,
        has_two_predicate_branches: true,
        has_wave_branches: true,
        has_bitwise_predicates: true,
        has_nop_flag: true,
        has_relative_cat2: true,
        misreads_relative_src3: false,
        has_repeated_bary: true,
        has_half_shared_moves: false,
        has_shared_push_consts: true,
        has_ldc: true,
        has_bindless: true,
        images_share_slots: false,
        gl_ssbo_size_unit: 4,
        vulkan_ssbo_size_unit: 4,
        has_global_memory: true,
        has_subgroups: true,
        driver_params_avoid_c0: true,
        has_shfl: true,
        has_lod_clamp: true,
        has_sparse_residency: true,
        has_instance_id_with_base: true,
        has_helper_stop: true,
        has_tex_prefetch: true,
        has_tessellation: true,
        has_geometry: true,
        needs_split_samgq: true,
        needs_local_fence: false,
        needs_jp_before_end: false,
        ..Gpu::A530
    };

    pub const A610: Gpu = Gpu {
        name: "a610",
        register_file: 48,
        has_double_waves: false,
        wave_granularity: 1,
        workgroup_memory_bytes: 16 * 1024,
        has_tex_prefetch: false,
        ..Gpu::A630
    };

    pub const A608: Gpu = Gpu { name: "a608", register_file: 32, ..Gpu::A610 };

    pub const A650: Gpu = Gpu {
        name: "a650",
        register_file: 64,
        has_scalar_alu: true,
        has_early_preamble: true,
        has_dp2acc: true,
        has_16bit_storage: true,
        vulkan_ssbo_size_unit: 2,
        has_tess_in_workgroup_memory: true,
        needs_nops_after_prede: true,
        ..Gpu::A630
    };

    pub const A660: Gpu = Gpu {
        name: "a660",
        has_early_preamble: false,
        has_isam_v: true,
        has_ssbo_imm_offsets: true,
        has_getfiberid: true,
        has_cluster_broadcast: true,
        has_sad: true,
        has_dp4acc: true,
        has_movs: true,
        has_sel_neg: true,
        needs_nops_between_arms: true,
        ..Gpu::A650
    };

    pub const A730: Gpu = Gpu {
        name: "a730",
        generation: Generation::A7xx,
        register_file: 96,
        descriptor_sets: 8,
        compute_consts: 512,
        min_fragment_constlen: 4,
        compute_consts_share_memory: true,
        alu_delay: 2,
        non_alu_delay: 5,
        mad_src3_late: 1,
        reads_every_third_source_late: true,
        has_early_preamble: true,
        needs_uniform_mova: true,
        has_shared_push_consts: false,
        has_half_shared_moves: true,
        has_8bit_storage: true,
        has_alias_tex: true,
        has_stsc: true,
        has_ccinv: true,
        has_scalar_predicates: true,
        has_byte_indexed_global: true,
        has_sampler_in_a1: true,
        needs_sample_mask_with_shading_rate: true,
        needs_closing_lock: true,
        ..Gpu::A660
    };

    pub const A740: Gpu = Gpu {
        name: "a740",
        has_64bit_atomics: true,
        has_ray_intersection: true,
        needs_doubled_stsc: true,
        needs_closing_lock: false,
        ..Gpu::A730
    };

    pub const A750: Gpu = Gpu {
        name: "a750",
        min_fragment_constlen: 0,
        has_alias_rt: true,
        has_signed_dp4acc: true,
        loads_consts_by_preamble: true,
        needs_sample_mask_with_shading_rate: false,
        needs_doubled_stsc: false,
        ..Gpu::A740
    };

    /// One GPU for each design of the shader core, oldest first. [`Gpu::CHIPS`] has every name.
    pub const ALL: &'static [Gpu] = &[
        Gpu::A306,
        Gpu::A330,
        Gpu::A420,
        Gpu::A530,
        Gpu::A618,
        Gpu::A630,
        Gpu::A610,
        Gpu::A608,
        Gpu::A650,
        Gpu::A660,
        Gpu::A730,
        Gpu::A740,
        Gpu::A750,
    ];

    /// No reader of an ALU result needs more delay slots than this.
    pub fn longest_delay(&self) -> u32 {
        self.alu_delay.max(self.non_alu_delay)
    }

    /// The fibers of a single or a double wave.
    pub fn wave_fibers(&self, is_double: bool) -> u32 {
        self.wave_size << u32::from(is_double)
    }

    /// A workgroup may fill every wave slot, with the widest waves.
    pub fn max_workgroup_fibers(&self) -> u32 {
        self.max_waves * self.wave_fibers(self.has_double_waves)
    }

    /// The oldest GPU with a capability, for telling the user where a feature starts.
    pub fn first_with(capability: impl Fn(&Gpu) -> bool) -> Option<&'static Gpu> {
        Gpu::ALL.iter().find(|gpu| capability(gpu))
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
