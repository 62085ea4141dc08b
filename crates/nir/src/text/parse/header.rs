//! The `key: text` lines that open a shader.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Parser;
use super::scanner::{Result, Scanner};
use crate::diagnostic::{quote, suggestion};
use crate::text::Line;
use crate::*;

/// The keys that Mesa is known to print, besides those with a field in [`ShaderInfo`].
const KNOWN_KEYS: &str = "name label source_sha1 source_blake3 internal stage next_stage prev_stage inputs outputs \
    uniforms ubos num_ubos num_ssbos num_abos num_images num_textures ray_queries ptr_size \
    inputs_read outputs_written outputs_read system_values_read dual_slot_inputs perspective_varyings \
    linear_varyings inputs_read_16bit outputs_written_16bit outputs_read_16bit inputs_read_indirectly \
    outputs_accessed_indirectly outputs_read_indirectly outputs_written_indirectly patch_inputs_read \
    patch_outputs_written patch_outputs_read patch_inputs_read_indirectly patch_outputs_accessed_indirectly \
    patch_outputs_read_indirectly patch_outputs_written_indirectly textures_used textures_used_by_txf \
    samplers_used images_used image_buffers msaa_images float_controls_execution_mode subgroup_size \
    api_subgroup_size min_subgroup_size max_subgroup_size uses_wide_subgroup_intrinsics xfb_stride \
    num_inlinable_uniforms inlinable_uniform_dw_offsets clip_distance_array_size cull_distance_array_size \
    uses_texture_gather uses_resource_info_query uses_fddx_fddy divergence_analysis_run bit_sizes_float \
    bit_sizes_int first_ubo_is_default_ubo separate_shader has_transform_feedback_varyings flrp_lowered \
    io_lowered writes_memory layer_viewport_relative uses_control_barrier uses_memory_barrier uses_bindless \
    shared_memory_explicit_layout zero_initialize_shared_memory use_legacy_math_rules derivative_group \
    known_interpolation_qualifiers window_space_position needs_edge_flag double_inputs blit_sgprs_amd \
    primitive_mode tcs_vertices_out spacing ccw point_mode tcs_cross_invocation_inputs_read \
    tcs_cross_invocation_outputs_read tcs_cross_invocation_outputs_written tcs_same_invocation_inputs_read \
    output_primitive input_primitive vertices_out vertices_in invocations uses_end_primitive active_stream_mask \
    uses_discard uses_demote uses_fbfetch_output color_is_dual_source require_full_quads quad_derivatives \
    needs_quad_helper_invocations needs_all_helper_invocations needs_coarse_quad_helper_invocations \
    needs_full_quad_helper_invocations uses_sample_qualifier uses_sample_shading early_fragment_tests \
    inner_coverage post_depth_coverage pixel_center_integer origin_upper_left untyped_color_outputs depth_layout \
    color0_interp color1_interp advanced_blend_modes workgroup_size_hint user_data_components_amd states_layouts";

fn is_known(key: &str) -> bool {
    static KEYS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| KNOWN_KEYS.split(' ').collect());
    KEYS.contains(key)
}

/// What gives away the stage of a shader without a header, the most telling first.
const STAGE_CLUES: &[(Stage, &[&str])] = &[
    (
        Stage::Fragment,
        &["FRAG_RESULT", "gl_Frag", "barycentric", "frag_coord", "discard", "terminate", "demote"],
    ),
    (Stage::Geometry, &["emit_vertex"]),
    (Stage::TessCtrl, &["per_vertex_output"]),
    (Stage::TessEval, &["tess_coord", "TESS_COORD"]),
    (Stage::Vertex, &["VERT_ATTRIB", "gl_Position", "VARYING_SLOT_POS", "vertex_id", "instance_id"]),
    (Stage::Compute, &["workgroup", "work_group", "invocation_i", "INVOCATION_I", "_shared"]),
    (Stage::Fragment, &["store_output", "shader_out"]),
    (Stage::Compute, &["ssbo", "image_store", "store_global"]),
];

/// The stage that a `shader:` line names, or else the name.
pub fn stated_stage(text: &str) -> Option<std::result::Result<Stage, &str>> {
    Some(match text.trim().strip_prefix("shader:")?.trim() {
        "MESA_SHADER_KERNEL" => Ok(Stage::Compute),
        name => Stage::from_nir_name(name)
            .or(Stage::ALL.into_iter().find(|stage| stage.name() == name))
            .ok_or(name),
    })
}

pub fn guess_stage(lines: &[Line]) -> Stage {
    let mentioned = |clue: &&str| lines.iter().any(|line| line.text.contains(clue));
    STAGE_CLUES.iter().find(|row| row.1.iter().any(mentioned)).map_or(Stage::Fragment, |row| row.0)
}

impl<'a> Parser<'a> {
    /// Settles the stage first, as the meaning of slot numbers depends on it.
    pub(super) fn stage(&mut self, start: Origin) {
        match self.lines.iter().find_map(|line| Some((line.origin, stated_stage(line.text)?))) {
            Some((_, Ok(stage))) => self.shader.info.stage = stage,
            Some((origin, Err(name))) => {
                let hint = suggestion(name, Stage::ALL.map(Stage::nir_name));
                self.give_up(Diagnostic::new(origin, format!("ir3 has no stage {}{hint}", quote(name))));
            }
            None => {
                let stage = guess_stage(self.lines);
                self.shader.info.stage = stage;
                self.warn(
                    start,
                    format!("there is no `shader:` line, so this is assumed to be a {stage} shader"),
                );
            }
        }
    }

    pub(super) fn header_line(&mut self, line: Scanner<'a>) -> Result<()> {
        let is_key =
            |key: &str| key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_- .".contains(&byte));
        let Some((key, text)) = line.rest().split_once(':').filter(|parts| is_key(parts.0)) else {
            return Err(line.expected("a header line, `decl_var`, `decl_function` or `impl`"));
        };
        let (key, text) = (key.replace([' ', '-'], "_"), text.trim());
        let size =
            || text.parse::<u32>().map_err(|_| line.error(format!("`{key}` must be a number of bytes")));
        let info = &mut self.shader.info;
        match key.as_str() {
            "shader" => {}
            "workgroup_size" | "local_size" => {
                let sizes = text.trim_end_matches("(variable)");
                let mut counts = sizes.split(',').map(|count| count.trim().parse());
                for size in &mut info.workgroup_size {
                    *size = counts
                        .next()
                        .unwrap_or(Ok(1))
                        .map_err(|_| line.error("expected sizes such as `8, 8, 1`"))?;
                }
                info.workgroup_size_is_variable = sizes.len() != text.len();
                if info.stage == Stage::Compute
                    && !info.workgroup_size_is_variable
                    && info.workgroup_invocations() == 0
                {
                    return Err(line.error("a workgroup has at least one invocation each way"));
                }
            }
            "shared" | "shared_size" => info.shared_size = info.shared_size.max(size()?),
            "scratch" => info.scratch_size = size()?,
            "constants" => info.constant_data_size = size()?,
            _ if info.as_written.lines().len() == limits::HEADER_LINES => {
                self.give_up(
                    line.error(format!("the header passes the limit of {} lines", limits::HEADER_LINES)),
                );
            }
            _ => {
                info.as_written.set(&key, text.replace(char::is_control, " ").trim());
                if !is_known(&key) {
                    self.warn(
                        line.origin(),
                        format!("the header line {} is not known, and has no effect", quote(&key)),
                    );
                }
            }
        }
        Ok(())
    }
}
