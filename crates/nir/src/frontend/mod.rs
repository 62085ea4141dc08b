//! Brings any pasted shader to the form that ir3 is given: one function of scalar arithmetic, whose inputs,
//! outputs and resources are reached by intrinsics, and whose only variables are indexed local arrays.
//!
//! A shader that is in this form already keeps its code.

mod calls;
mod copies;
mod descriptors;
mod io;
mod layout;
mod memory;
mod returns;
mod shapes;
mod subgroups;
mod system;
mod temporaries;
mod textures;
mod units;

pub use descriptors::Bindings;
pub use shapes::{resolve_texture_shapes, texture_name};

use crate::diagnostic::quote;
use crate::passes::*;
use crate::*;

/// How many levels of loops are unrolled.
const UNROLL_ROUNDS: usize = 4;
/// The most instructions in an `if` that is flattened.
const FLATTEN_LIMIT: usize = 8;
/// The invocations of a workgroup whose size the text leaves open.
const ASSUMED_WORKGROUP: u32 = 64;

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// The little that ir3's input form has of the GPU.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// Whether the hardware rounds an array texture's layer; otherwise the NIR adds 0.5 to it.
    pub rounds_layers: bool,
    /// Whether there is an instruction to shuffle by a uniform distance.
    pub has_uniform_shuffle: bool,
    /// Whether there is a dot product of bytes, and whether both sides can be signed.
    pub has_byte_dot: bool,
    pub has_signed_byte_dot: bool,
    /// `get_ssbo_size` gives bytes shifted right by this: under GL, and under Vulkan.
    pub ssbo_size_shifts: [u32; 2],
}

/// What [`prepare`] had to decide.
#[derive(Clone, Debug, Default)]
pub struct Prepared {
    /// What the text did not say, and what was taken for it.
    pub assumptions: Vec<Diagnostic>,
    pub bindings: Bindings,
}

impl Prepared {
    fn assume(&mut self, origin: Origin, message: String) {
        crate::diagnostic::note(&mut self.assumptions, origin, message);
    }
}

pub fn prepare(shader: &mut Shader, target: &Target) -> Result<Prepared> {
    require_known_operations(shader)?;
    let mut prepared = Prepared::default();
    if shader.info.stage == Stage::Compute && shader.info.workgroup_invocations() == 0 {
        shader.info.workgroup_size = [ASSUMED_WORKGROUP, 1, 1];
        let message =
            format!("the workgroup's size is variable, and a run takes it to be {ASSUMED_WORKGROUP}");
        prepared.assume(Origin::default(), message);
    }
    let func = shader.entry();
    let is_front_end = func.values().any(|value| is_front_end(&func[value]));
    if is_front_end
        || func.preamble.is_some()
        || func.values().any(|value| needs_lowering(shader, &func[value]))
    {
        lower_storage(shader, &mut prepared)?;
        textures::lower(shader, target, is_front_end, &mut prepared)?;
        descriptors::lower(shader, &mut prepared);
        memory::lower(shader, &mut prepared)?;
        descriptors::note_assumptions(shader, &mut prepared);
        units::lower_uniform_loads(shader, &mut prepared);
        subgroups::lower(shader, target);
        system::lower_derived(shader);
        if is_front_end {
            units::reduce_angles(shader.entry_mut());
        }
        finish(shader)?;
    }
    shader.keep_only_entry_point();
    io::cover_constant_offsets(shader.entry_mut());
    expand_byte_dot_products(shader.entry_mut(), |op| match op {
        AluOp::Sdot4x8Iadd | AluOp::Sdot4x8IaddSat => !target.has_signed_byte_dot,
        _ => !target.has_byte_dot,
    });
    units::convert_ssbo_sizes(shader, target, is_front_end, &mut prepared);
    Ok(prepared)
}

/// Whether only a shader that no driver has lowered yet has such an instruction.
fn is_front_end(inst: &Inst) -> bool {
    match &inst.kind {
        InstKind::Call(_) => true,
        InstKind::Deref(deref) => !Modes::TEMPORARY.contains(deref.modes),
        InstKind::Intrinsic(intrinsic) => intrinsic.op() == IntrinsicOp::VulkanResourceIndex,
        _ => false,
    }
}

fn needs_lowering(shader: &Shader, inst: &Inst) -> bool {
    use IntrinsicOp::*;
    match &inst.kind {
        InstKind::Jump(jump) => matches!(jump, Jump::Return | Jump::Halt),
        InstKind::Deref(deref) => !temporaries::is_flat(shader, deref),
        InstKind::Tex(tex) => textures::needs_lowering(tex, shader.info.stage),
        InstKind::Intrinsic(intrinsic) => match intrinsic.op() {
            DeclReg => intrinsic.num_array_elems() == 0,
            CopyDeref | LoadUniform | LoadParam | DerefAtomic | DerefAtomicSwap => true,
            op => system::is_derived(op) || subgroups::needs_lowering(op) || has_register_modifier(intrinsic),
        },
        _ => false,
    }
}

/// Leaves one function, with its private values in SSA form and its inputs and outputs as intrinsics.
fn lower_storage(shader: &mut Shader, prepared: &mut Prepared) -> Result {
    copies::lower_initializers(shader, prepared)?;
    calls::inline(shader)?;
    copies::remove_casts(shader.entry_mut());
    io::shadow_with_temporaries(shader);
    copies::split(shader)?;
    copies::lower_component_derefs(shader);
    lower_register_modifiers(shader.entry_mut());
    for round in 0..=UNROLL_ROUNDS {
        let func = scalar_ssa(shader);
        if flatten_ifs(func, FLATTEN_LIMIT) {
            optimize(func);
        }
        if round == UNROLL_ROUNDS || !unroll_loops(func) {
            break;
        }
        optimize(func);
    }
    io::expand_compact_indices(shader);
    io::lower(shader, prepared)
}

/// Turns what variables it can into values, and cleans up.
fn scalar_ssa(shader: &mut Shader) -> &mut Function {
    temporaries::lower(shader);
    let func = shader.entry_mut();
    promote_registers(func);
    expand_alu(func);
    scalarize_phis(func);
    optimize(func);
    func
}

fn finish(shader: &mut Shader) -> Result {
    let func = scalar_ssa(shader);
    shrink_loads(func);
    func.compact();
    shader.info.has_divergence = false;
    let func = shader.entry();
    for inst in func.insts.values() {
        let mut is_lowered = inst.as_deref().is_none_or(|deref| temporaries::is_flat(shader, deref));
        if !inst
            .as_intrinsic()
            .is_some_and(|access| matches!(access.op(), IntrinsicOp::LoadDeref | IntrinsicOp::StoreDeref))
        {
            inst.for_each_src(|src| {
                is_lowered &= func[src].as_deref().is_none() || inst.as_deref().is_some()
            });
        }
        if !is_lowered {
            return Err(Diagnostic::new(
                inst.origin,
                format!("this use of a pointer by {} is not supported", quote(inst.name())),
            ));
        }
    }
    validate(shader).map_err(|mut errors| errors.swap_remove(0))
}

/// [`Function::rewrite`] for a pass that can refuse an instruction, and says why.
fn try_rewrite(
    func: &mut Function,
    mut visit: impl FnMut(&mut Builder, Value) -> std::result::Result<Rewrite, String>,
) -> Result {
    let mut outcome = Ok(());
    func.rewrite(|b, value| match outcome.is_ok().then(|| visit(b, value)) {
        Some(Ok(rewrite)) => rewrite,
        Some(Err(why)) => {
            outcome = Err(Diagnostic::new(b[value].origin, why));
            Rewrite::Keep
        }
        None => Rewrite::Keep,
    });
    outcome
}

fn too_many_instructions() -> String {
    format!("expanding this passes the limit of {} instructions", limits::INSTRUCTIONS)
}

/// An index of any size as a word.
fn word_index(b: &mut Builder, index: Value) -> Value {
    match b.constant_int(index) {
        Some(constant) => b.imm_int(constant, 32),
        None => b.i2i(index, 32),
    }
}

/// `sum + index * stride`, folded where it is constant.
fn add_scaled(b: &mut Builder, sum: Value, index: Value, stride: u32) -> Value {
    let index = word_index(b, index);
    let scaled = b.imul_imm(index, stride.into());
    match b.constant_int(sum) {
        Some(constant) => b.iadd_imm(scaled, constant),
        None => b.iadd(sum, scaled),
    }
}
