//! What a GPU can do, as named capabilities.

mod chips;
mod rows;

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
    A8xx,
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
    /// Compute and fragment waves are launched in pairs, which part at any branch and rejoin at a `(jp)`.
    pub pairs_waves: bool,
    pub max_waves: u32,
    /// Waves are handed out in multiples of this.
    pub wave_granularity: u32,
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
    /// Arithmetic on halves does not flush them to zero.
    pub keeps_half_denormals: bool,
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
    /// `(last)` on a source.
    pub has_last_use: bool,
    /// The preamble can warm the descriptor cache, by accesses without a result.
    pub has_descriptor_prefetch: bool,
    pub has_64bit_atomics: bool,
    /// The bytes that one unit of the offset of a 64-bit SSBO atomic stands for.
    pub wide_atomic_offset_unit: u32,
    /// `img_bindless`: weighted samples, box filters and block matching.
    pub has_image_processing: bool,
    /// A shading rate has its width and height in Vulkan's order, not the other way round.
    pub has_vulkan_shading_rates: bool,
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
    /// An integer `cov` from a normal register to a narrower shared one saturates, where others cut.
    pub saturates_narrowing_to_shared: bool,
    /// An early preamble must have waited for its loads to shared registers before it comes to `shpe`.
    pub needs_sy_before_early_shpe: bool,
}

impl Gpu {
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

impl Generation {
    pub fn name(self) -> &'static str {
        ["a3xx", "a4xx", "a5xx", "a6xx", "a7xx", "a8xx"][self as usize]
    }
}
